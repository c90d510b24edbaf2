// Package dataset is an output folder: its shards, and the manifest that lists
// them. The manifest is written last, so a folder that has one is complete.
//
// [Open] reads a folder. [Prepare], [WriteShard] and [Commit] make one.
// docs/formats.md specifies the layout.
package dataset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/corpuspack/corpuspack/internal/storage"
)

const (
	manifestName    = "manifest.json"
	manifestVersion = 1
	formatDocBin    = "docbin"
)

// A Manifest describes a finished folder.
type Manifest struct {
	Version int    `json:"version"`
	Format  string `json:"format"`
	Settings
	Documents int64   `json:"documents"`
	Tokens    int64   `json:"tokens"`
	TextBytes int64   `json:"text_bytes"`
	Skipped   int64   `json:"skipped"`
	Inputs    []Input `json:"inputs"`
	Shards    []Shard `json:"shards"` // in input order
}

// Settings are all that shapes a job's output, apart from its input.
type Settings struct {
	Options      map[string]any    `json:"options"`
	Fingerprints map[string]string `json:"fingerprints"`
}

// An Input is a file that the job read. A stream has no size or time.
type Input struct {
	Name     string    `json:"name"`
	Bytes    int64     `json:"bytes"`
	Modified time.Time `json:"modified,omitzero"`
	Splits   [2]int    `json:"splits"` // the first and the last
}

// A Shard is one file of documents.
type Shard struct {
	Name      string `json:"name"`
	Documents int64  `json:"documents"`
	Tokens    int64  `json:"tokens"`
	TextBytes int64  `json:"text_bytes"`
	Bytes     int64  `json:"bytes"`
	Checksum  string `json:"checksum"`
}

var (
	shardName  = regexp.MustCompile(`^part-\d{8,}-\d{5,}\.spacy$`)
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func formatChecksum(crc uint32) string { return fmt.Sprintf("crc32c:%08x", crc) }

// NewManifest returns the manifest of a folder with these shards.
func NewManifest(settings Settings, inputs []Input, shards []Shard) *Manifest {
	m := &Manifest{Version: manifestVersion, Format: formatDocBin, Settings: settings, Inputs: inputs, Shards: shards}
	for _, shard := range shards {
		m.Documents += shard.Documents
		m.Tokens += shard.Tokens
		m.TextBytes += shard.TextBytes
	}
	return m
}

var errForeignManifest = errors.New("this is not a corpuspack manifest, or it is damaged")

// ReadManifest reads a folder's manifest. If it has none, the error is fs.ErrNotExist.
func ReadManifest(ctx context.Context, folder string) (*Manifest, error) {
	path := storage.Join(folder, manifestName)
	file, _, err := storage.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	var m Manifest
	err = json.Unmarshal(data, &m)
	if m.Version > manifestVersion && m.Shards != nil {
		return nil, fmt.Errorf("%s: the folder has version %d, and this build reads version %d; use a newer corpuspack", path, m.Version, manifestVersion)
	}
	if err == nil {
		err = m.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w (%w); restore it or move it away", path, errForeignManifest, err)
	}
	return &m, nil
}

func (m *Manifest) check() error {
	if m.Version != manifestVersion || m.Format != formatDocBin {
		return fmt.Errorf("it has version %d and format %q", m.Version, m.Format)
	}
	if sum := NewManifest(m.Settings, nil, m.Shards).Documents; sum != m.Documents {
		return fmt.Errorf("it counts %d documents, and its shards %d", m.Documents, sum)
	}
	for _, shard := range m.Shards {
		if !shardName.MatchString(shard.Name) {
			return fmt.Errorf("%q is not the name of a shard", shard.Name)
		}
	}
	return nil
}

// Difference says how a job with these settings and inputs would differ from the
// one that made the manifest, or returns "" if it would not.
func (m *Manifest) Difference(settings Settings, inputs []Input) string {
	if difference := firstDifference("the option", m.Options, settings.Options); difference != "" {
		return difference
	}
	if difference := firstDifference("the fingerprint of the", m.Fingerprints, settings.Fingerprints); difference != "" {
		return difference
	}
	for i, now := range inputs {
		switch {
		case i == len(m.Inputs):
			return fmt.Sprintf("the input %s is new", now.Name)
		case m.Inputs[i].Name != now.Name:
			return fmt.Sprintf("input %d was %s, and is now %s", i+1, m.Inputs[i].Name, now.Name)
		case now.Modified.IsZero():
			return fmt.Sprintf("the input %s is a stream, which may hold anything now", now.Name)
		case m.Inputs[i].Bytes != now.Bytes || !m.Inputs[i].Modified.Equal(now.Modified):
			return fmt.Sprintf("the input %s has changed", now.Name)
		}
	}
	if len(m.Inputs) > len(inputs) {
		return fmt.Sprintf("the input %s is gone", m.Inputs[len(inputs)].Name)
	}
	return ""
}

// firstDifference compares values as JSON, which is the form that a manifest keeps.
func firstDifference[V any](what string, before, now map[string]V) string {
	for _, key := range slices.Sorted(maps.Keys(now)) {
		was, _ := json.Marshal(before[key])
		is, _ := json.Marshal(now[key])
		if string(was) != string(is) {
			return fmt.Sprintf("%s %s was %s, and is now %s", what, key, was, is)
		}
	}
	return ""
}
