package dataset

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

const manifestVersion = 1

// SkippedName is the file that lists what a job has skipped, as JSON Lines of [document.Skip].
const SkippedName = layout.SkippedName

// Two of the formats of shards.
const (
	DocBin = format.DocBin
	Pack   = format.Pack
)

// A Manifest describes a finished folder. Its JSON is the folder's manifest.json.
type Manifest struct {
	Version int    `json:"version"`
	Format  string `json:"format"` // as --format names it
	Settings
	// Attrs are the columns of the shards, and Dropped those of the input that had values and were left out.
	Attrs     []string `json:"attrs,omitempty"`
	Dropped   []string `json:"dropped,omitempty"`
	Documents int64    `json:"documents"`
	Tokens    int64    `json:"tokens"`
	TextBytes int64    `json:"text_bytes"`
	Losses
	// Drops counts the documents that steps have left out on request. [Dataset.Drops] lists them.
	Drops document.DropCounts `json:"drops,omitempty"`
	// Labels counts the categories and entities that the job stored.
	Labels  document.LabelTally `json:"labels,omitzero"`
	Vectors *VectorInfo         `json:"vectors,omitempty"`
	// Vocabulary has the words of token rows that have no vectors.
	Vocabulary *File `json:"vocabulary,omitempty"`
	// Parts stand in place of shards, in a folder with a held-out set.
	Parts  []Part  `json:"parts,omitempty"`
	Inputs []Input `json:"inputs"`
	Shards []Shard `json:"shards"` // in input order

	provisional bool // that of a [Job] that is under way
}

// A storedManifest has what only the manifest of an unfinished job keeps.
type storedManifest struct {
	*Manifest
	Provisional bool `json:"provisional,omitempty"`
}

// NextSplit returns the first number that the folder's splits have not used.
func (m *Manifest) NextSplit() (next int) {
	for _, input := range m.Inputs {
		next = max(next, input.Splits[1]+1)
	}
	return next
}

// attrNames returns attributes as a manifest lists them.
func attrNames(attrs []document.Attr) (names []string) {
	for _, attr := range attrs {
		names = append(names, attr.String())
	}
	return names
}

func parseNames(names []string) document.AttrSet {
	set, _ := document.ParseAttrs(strings.Join(names, ",")) // none is ORTH alone
	return set
}

// Language returns the code of the language whose rules made the tokens, or "" if that is not known.
func (m *Manifest) Language() string {
	language, _ := m.Options["language"].(string)
	name, _ := m.Options["tokenizer"].(string)
	return cmp.Or(language, name)
}

// HasTokens reports whether the folder's shards have tokens. Some formats store them only on request.
func (m *Manifest) HasTokens() bool {
	f, err := format.Lookup(m.Format)
	return m.Tokens > 0 || err != nil || f.Info().NeedsTokens
}

// setAttrs lists the shards' columns, once the counts and the format are known.
func (m *Manifest) setAttrs(columns []document.Attr) {
	if m.HasTokens() {
		m.Attrs = attrNames(columns)
	}
}

// hasCodebook reports whether the folder itself holds a codebook.
func (m *Manifest) hasCodebook() bool { return format.InfoOf(m.Format).NeedsCodebook && m.Parts == nil }

// formatInfo describes the format that a job asks for. It is the zero value if the job names none.
func (s Settings) formatInfo() format.Info {
	name, _ := s.Options["format"].(string)
	return format.InfoOf(name)
}

// Columns returns the attributes of the folder's shards.
func (m *Manifest) Columns() document.AttrSet { return parseNames(m.Attrs) }

// Settings are all that shapes a job's output, apart from its input. A job with other settings does not resume it.
type Settings struct {
	// Options have values that JSON can hold. The main job names them as the command's flags.
	Options map[string]any `json:"options"`
	// Fingerprints tell apart the rules, tables and codebooks that were used.
	Fingerprints map[string]string `json:"fingerprints"`
}

// An Input is a file that the job read. A stream has no size or time.
type Input struct {
	Name     string    `json:"name"`
	Bytes    int64     `json:"bytes"`
	Modified time.Time `json:"modified,omitzero"`
	Splits   [2]int    `json:"splits"` // the first and the last
}

func (i Input) isStream() bool { return i.Modified.IsZero() }

// A Shard is one file of documents.
type Shard struct {
	Name      string `json:"name"`
	Documents int64  `json:"documents"`
	Tokens    int64  `json:"tokens"`
	TextBytes int64  `json:"text_bytes"`
	Bytes     int64  `json:"bytes"`
	Checksum  string `json:"checksum"`
	Files     []File `json:"files,omitempty"`
}

// A File lies beside a shard, and has vectors or ids for its documents.
type File struct {
	Name     string `json:"name"`
	Bytes    int64  `json:"bytes"`
	Checksum string `json:"checksum"`
}

// allFiles returns the shard itself, and then the files beside it.
func (s Shard) allFiles() []File { return append([]File{{s.Name, s.Bytes, s.Checksum}}, s.Files...) }

// CountsOf returns the counts in a shard's entry.
func CountsOf(s Shard) format.Counts {
	return format.Counts{Documents: s.Documents, Tokens: s.Tokens, TextBytes: s.TextBytes}
}

// ShardOf returns an entry that has only counts.
func ShardOf(c format.Counts) Shard {
	return Shard{Documents: c.Documents, Tokens: c.Tokens, TextBytes: c.TextBytes}
}

// newManifest returns the manifest of a folder with these shards.
func newManifest(settings Settings, inputs []Input, shards []Shard) *Manifest {
	m := &Manifest{Version: manifestVersion, Format: DocBin, Settings: settings, Inputs: inputs, Shards: shards}
	for _, shard := range shards {
		m.Format = cmp.Or(format.InfoOfPath(shard.Name).Name, m.Format)
		m.Documents += shard.Documents
		m.Tokens += shard.Tokens
		m.TextBytes += shard.TextBytes
	}
	return m
}

// ReadManifest reads a folder's manifest. If it has none, the error is fs.ErrNotExist.
func ReadManifest(ctx context.Context, folder string) (*Manifest, error) {
	return readManifest(ctx, storage.Join(folder, layout.ManifestName))
}

// ReadUnfinished reads what [Begin] has recorded of a job: a manifest without shards. If none is under way, the error is fs.ErrNotExist.
func ReadUnfinished(ctx context.Context, folder string) (*Manifest, error) {
	return readManifest(ctx, storage.Join(folder, layout.BegunName))
}

var (
	errNotManifest     = errors.New("this is not a corpuspack manifest, or it is damaged")
	errDamagedManifest = errors.New("the manifest is damaged")
)

func readManifest(ctx context.Context, path string) (*Manifest, error) {
	data, err := storage.ReadFile(ctx, path)
	if err != nil {
		return nil, err
	}
	var m Manifest
	stored := storedManifest{Manifest: &m}
	err = json.Unmarshal(data, &stored)
	m.provisional = stored.Provisional
	if m.Version > manifestVersion && m.Shards != nil {
		return nil, fmt.Errorf("%s: the folder has version %d, and this build reads version %d; use a newer corpuspack", path, m.Version, manifestVersion)
	}
	if err == nil {
		err = m.check()
	}
	switch {
	case err == nil:
		return &m, nil
	case m.isOurs():
		return nil, fmt.Errorf("%s: %w: %w; restore it, or remove the folder and run the job again", path, errDamagedManifest, err)
	default:
		return nil, fmt.Errorf("%s: %w (%w); restore it or move it away", path, errNotManifest, err)
	}
}
