// Package merge joins shards of any formats into one file, or into a folder of shards of a given size.
package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/corpuspack/corpuspack/dataset/internal/resume"
	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// DefaultShardSize is how much text a shard holds at most, unless a size is given.
const DefaultShardSize = 32_000_000

// Options has the fields of dataset.MergeOptions, which describes them.
type Options struct {
	Inputs         []string
	Output, Format string
	ShardSize      int64
	Force          bool
}

// Validate reports what is wrong with the options themselves. It looks at no file.
func (o Options) Validate() error {
	endings := format.OneOf(format.StandaloneExtensions())
	switch _, unknown := format.Lookup(o.Format); {
	case len(o.Inputs) == 0 || slices.Contains(o.Inputs, ""):
		return errors.New("there is nothing to merge; name shards or folders")
	case o.Output == "" || o.Output == storage.Stdin:
		return fmt.Errorf("--output must name a folder, or a file that ends in %s", endings)
	case slices.Contains([]string{".conllu", ".jsonl", ".json", ".txt"}, filepath.Ext(o.Output)):
		return fmt.Errorf("%s would be a folder of shards; end its name in %s for one file, or use cat --as to print text", o.Output, endings)
	case o.Format != "" && unknown != nil:
		return fmt.Errorf("--format %w", unknown)
	case o.Format != "" && o.toFile() && o.Format != format.InfoOfPath(o.Output).Name:
		return fmt.Errorf("%s is named as a file of another format than %s; leave out --format, or give --output a folder", o.Output, o.Format)
	case o.ShardSize != 0 && o.toFile():
		return fmt.Errorf("%s is one file, and --shard-size is for many; give --output a folder", o.Output)
	case o.ShardSize != 0:
		return layout.CheckShardSize(o.ShardSize)
	}
	return nil
}

func (o Options) toFile() bool { return layout.IsStandalone(o.Output) }

// Result has the fields of dataset.MergeResult, which describes them.
type Result struct {
	Manifest    *manifest.Manifest
	Copied      int
	AlreadyDone bool
	Warnings    []string
}

// A merge is one call of [Run].
type merge struct {
	Options
	sources  []*source
	unlock   func()
	runID    string
	format   format.Format
	encoding format.EncodeOptions
	attrs    document.AttrSet

	// sharesVectors means that the output is one file, whose vector files are there already.
	sharesVectors bool
	// oldVectors are the paths of those that an earlier merge has put beside that file.
	oldVectors []string
}

// Run merges, as dataset.Merge describes.
func Run(ctx context.Context, o Options) (*Result, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	m := &merge{Options: o}
	defer func() {
		if m.unlock != nil {
			m.unlock()
		}
	}()
	m.ShardSize = cmp.Or(o.ShardSize, DefaultShardSize)
	if o.toFile() {
		m.ShardSize = math.MaxInt64
	}
	warnings, err := m.readSources(ctx)
	if err != nil {
		return nil, err
	}
	if finished, err := m.begin(ctx); err != nil {
		return nil, err
	} else if finished != nil {
		return &Result{Manifest: finished, AlreadyDone: true}, nil
	}
	ctx = resume.Fence(ctx, m.Output, m.runID)
	if m.format.Info().NeedsCodebook {
		if err := m.chooseCodebook(ctx); err != nil {
			return nil, err
		}
	}
	shards, copied, err := m.writeShards(ctx)
	if err != nil {
		return nil, err
	}
	merged := manifest.New(m.settings(), m.inputs(), shards)
	merged.Format = m.format.Info().Name
	merged.SetAttrs(m.attrs.Columns())
	merged.Vectors = m.vectorInfo()
	if !m.toFile() {
		err = resume.Finish(ctx, m.Output, merged)
	}
	return &Result{Manifest: merged, Copied: copied, Warnings: warnings}, err
}

// begin readies the output. If the folder holds this same merge finished, it returns its manifest.
func (m *merge) begin(ctx context.Context) (*manifest.Manifest, error) {
	output := storage.Identity(m.Output)
	for _, s := range m.sources {
		if storage.Within(storage.Identity(s.Path), output) {
			return nil, fmt.Errorf("%s: this input is the output, or is in it; choose another --output", s.Path)
		}
	}
	if m.toFile() {
		return nil, m.checkOutputFile(ctx)
	}
	// Read one batch before --force removes an earlier output, in case the input cannot be read at all.
	if m.Force {
		for _, err := range m.sources[0].Batches(ctx) {
			if err != nil {
				return nil, err
			}
			break
		}
	}
	var err error
	if m.unlock, err = resume.Lock(ctx, m.Output); err != nil {
		return nil, err
	}
	begun, err := resume.Begin(ctx, m.Output, resume.Job{Settings: m.settings(), Inputs: m.inputs(), Reads: m.reads(), Force: m.Force})
	if err != nil {
		return nil, err
	}
	m.runID = begun.RunID
	return begun.Finished, nil
}

// reads returns the paths of the sources, and of the files that go with them.
func (m *merge) reads() (paths []string) {
	for _, s := range m.sources {
		paths = append(paths, s.Paths()...)
	}
	return paths
}

// checkFits refuses one file that would be too large, as far as the inputs' headers tell.
func (m *merge) checkFits() error {
	var tokens, storedBytes int64
	for _, s := range m.sources {
		tokens += s.header.Tokens
		if s.format == m.format {
			storedBytes += s.input.Bytes
		}
	}
	if err := format.MergerOf(m.format).CheckFits(m.attrs, tokens, storedBytes); err != nil && m.toFile() {
		return fmt.Errorf("%s: %w; give --output a folder, which gets shards of --shard-size", m.Output, err)
	}
	return nil
}
