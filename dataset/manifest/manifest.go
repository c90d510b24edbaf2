// Package manifest defines an output folder's manifest.json, and reads and checks it.
// Package dataset has the same types under the same names. docs/formats.md specifies the file.
package manifest

import (
	"cmp"
	"strings"
	"time"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/vectors"
)

const version = 1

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
	// Drops counts the documents that steps have left out on request.
	Drops document.DropCounts `json:"drops,omitempty"`
	// Labels counts the categories and entities that the job stored.
	Labels  document.LabelTally `json:"labels,omitzero"`
	Vectors *VectorInfo         `json:"vectors,omitempty"`
	// Vocabulary has the words of token rows that have no vectors.
	Vocabulary *File `json:"vocabulary,omitempty"`
	// Signatures are what an append needs in order to find the copies of the folder's documents.
	Signatures []File `json:"signatures,omitempty"`
	// Parts stand in place of shards, in a folder with a held-out set.
	Parts  []Part  `json:"parts,omitempty"`
	Inputs []Input `json:"inputs"`
	Shards []Shard `json:"shards"` // in input order

	// Provisional is set only in an unfinished job. It means that a job with other inputs may replace this one.
	Provisional bool `json:"provisional,omitempty"`
}

// NextSplit returns the first number that the folder's splits have not used.
func (m *Manifest) NextSplit() (next int) {
	for _, input := range m.Inputs {
		next = max(next, input.Splits[1]+1)
	}
	return next
}

// Language returns the code of the language whose rules made the tokens, or "" if no rules are recorded.
// For rules from a path that name no language, it returns their name, which starts with "./".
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

// Columns returns the attributes of the folder's shards.
func (m *Manifest) Columns() document.AttrSet {
	set, _ := document.ParseAttrs(strings.Join(m.Attrs, ",")) // none is ORTH alone
	return set
}

// SetAttrs lists the shards' columns, unless they have no tokens. The format and the counts must be set already.
func (m *Manifest) SetAttrs(columns []document.Attr) {
	m.Attrs = nil
	if m.HasTokens() {
		m.Attrs = strings.Split(document.JoinAttrs(columns), ",")
	}
}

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

// IsStream reports whether the input was standard input or a pipe.
func (i Input) IsStream() bool { return i.Modified.IsZero() }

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

// AllFiles returns the shard itself, and then the files beside it.
func (s Shard) AllFiles() []File { return append([]File{{s.Name, s.Bytes, s.Checksum}}, s.Files...) }

// New returns the manifest of a folder with these shards.
func New(settings Settings, inputs []Input, shards []Shard) *Manifest {
	m := &Manifest{Version: version, Format: format.DocBin, Settings: settings, Inputs: inputs, Shards: shards}
	for _, shard := range shards {
		m.Format = cmp.Or(format.InfoOfPath(shard.Name).Name, m.Format)
		m.Documents += shard.Documents
		m.Tokens += shard.Tokens
		m.TextBytes += shard.TextBytes
	}
	return m
}

// VectorInfo is what a manifest says of a folder's vectors.
type VectorInfo struct {
	document.VectorLayout
	// With token rows, these are the two after the table's last.
	UnknownRow *int              `json:"unknown_row,omitempty"`
	PaddingRow *int              `json:"padding_row,omitempty"`
	Coverage   *vectors.Coverage `json:"coverage,omitempty"`
}

// NewVectorInfo describes vectors of a shape, without their coverage.
func NewVectorInfo(shape document.VectorLayout) *VectorInfo {
	info := &VectorInfo{VectorLayout: shape}
	if shape.TokenRows && shape.Rows > 0 {
		info.UnknownRow = new(shape.Rows)
		info.PaddingRow = new(shape.Rows + 1)
	}
	return info
}

// A ShardRecord says that the batches from First to Last are safely stored.
type ShardRecord struct {
	First, Last document.Position
	Number      int   // within the split of First
	Shard       Shard // zero if they held no documents, and so needed no file
	// Attrs are the shard's columns, and Dropped those that had values and were left out.
	Attrs, Dropped document.AttrSet
	Losses
	Drops  document.DropCounts
	Labels document.LabelTally
}
