package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// DefaultShardSize is how much text a shard holds at most, unless a size is given.
const DefaultShardSize = 32_000_000

// MergeOptions describe a merge.
type MergeOptions struct {
	// Inputs are anything that [Open] takes. They are merged in this order, repeats included.
	Inputs []string
	// Output is one shard if it ends in .spacy or .pack, and otherwise a folder.
	Output string
	// Format names that of a folder's shards. The default is that of the first input.
	Format string
	// ShardSize is the most text in a shard of a folder, unless one document is longer. The default is [DefaultShardSize].
	ShardSize int64
	// Force replaces an earlier output.
	Force bool
}

// Validate reports what is wrong with the options themselves. It looks at no file.
func (o MergeOptions) Validate() error {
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

func (o MergeOptions) toFile() bool { return layout.IsStandalone(o.Output) }

// A MergeResult describes a finished merge.
type MergeResult struct {
	// Manifest is the folder's. For one file it is not stored, and its TextBytes may be too low.
	Manifest *Manifest
	// Copied counts the input's shards that did not have to be compressed anew.
	Copied int
	// AlreadyDone means that the folder held this very merge, and nothing was written.
	AlreadyDone bool
	// Warnings say what is odd about the inputs, or was not carried over.
	Warnings []string
}

// A merge is one call of [Merge].
type merge struct {
	MergeOptions
	sources  []*source
	unlock   func()
	run      Run
	format   format.Format
	encoding format.EncodeOptions
	attrs    document.AttrSet

	// sharesVectors means that the output is one file, whose vector files are there already.
	sharesVectors bool
	// oldVectors are the paths of those that an earlier merge has put beside that file.
	oldVectors []string
}

// Merge joins shards into one file, or into a folder of shards of a given size, with
// the vector files beside them. Shards of ours that need no cutting or converting are
// copied without being decompressed. Memory follows the strings of one output shard.
// What can be seen from the start of each file is refused before anything is written.
func Merge(ctx context.Context, o MergeOptions) (*MergeResult, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	m := &merge{MergeOptions: o}
	defer func() {
		if m.unlock != nil {
			m.unlock()
		}
	}()
	m.ShardSize = cmp.Or(o.ShardSize, DefaultShardSize)
	if o.toFile() {
		m.ShardSize = math.MaxInt64
	}
	warnings, err := m.survey(ctx)
	if err != nil {
		return nil, err
	}
	if finished, err := m.begin(ctx); finished != nil || err != nil {
		return &MergeResult{Manifest: finished, AlreadyDone: true}, err
	}
	ctx = m.run.Fence(ctx)
	if m.format.Info().NeedsCodebook {
		if err := m.chooseCodebook(ctx); err != nil {
			return nil, err
		}
	}
	shards, copied, err := m.writeShards(ctx)
	if err != nil {
		return nil, err
	}
	manifest := newManifest(m.settings(), m.inputs(), shards)
	manifest.Format = m.format.Info().Name
	manifest.setAttrs(m.attrs.Columns())
	manifest.Vectors = m.vectorInfo()
	if !m.toFile() {
		err = manifest.commit(ctx, m.Output)
	}
	return &MergeResult{Manifest: manifest, Copied: copied, Warnings: warnings}, err
}

// begin readies the output. It returns a manifest if that is this merge, finished.
func (m *merge) begin(ctx context.Context) (*Manifest, error) {
	output := storage.Identity(m.Output)
	for _, s := range m.sources {
		if storage.Within(storage.Identity(s.Path), output) {
			return nil, fmt.Errorf("%s: this input is the output, or is in it; choose another --output", s.Path)
		}
	}
	if m.toFile() {
		return nil, m.checkOutputFile(ctx)
	}
	// A file that cannot be read at all must not cost an earlier output.
	if m.Force {
		for _, err := range m.sources[0].Batches(ctx) {
			if err != nil {
				return nil, err
			}
			break
		}
	}
	var err error
	if m.unlock, err = Lock(ctx, m.Output); err != nil {
		return nil, err
	}
	begun, err := Begin(ctx, m.Output, Job{Settings: m.settings(), Inputs: m.inputs(), Reads: m.reads(), Force: m.Force})
	if err != nil {
		return nil, err
	}
	m.run = begun.Run
	return begun.Finished, nil
}

// reads returns the paths of the sources, and of the files that go with them.
func (m *merge) reads() (paths []string) {
	for _, s := range m.sources {
		paths = append(paths, s.Paths()...)
	}
	return paths
}

// settings has what all the inputs say alike of their tokens and vectors.
func (m *merge) settings() Settings {
	s := Settings{map[string]any{layout.CommandOption: "merge", "format": m.format.Info().Name, "shard-size": m.ShardSize}, map[string]string{}}
	for _, key := range []string{"tokenizer", "language", "vectors", "vectors-fallback", "token-rows", "max-rows"} {
		if value, alike := agreed(m.sources, func(from *Manifest) string { return valueOf(from.Options, key) }); alike && value != notGiven {
			s.Options[key] = m.sources[0].Manifest.Options[key]
		}
	}
	for _, key := range []string{"rules", "vectors"} {
		if value, alike := agreed(m.sources, func(from *Manifest) string { return from.Fingerprints[key] }); alike && value != "" {
			s.Fingerprints[key] = value
		}
	}
	return s
}

// agreed returns what the manifests of all the sources say, if each has one and they say the same.
func agreed(sources []*source, say func(*Manifest) string) (value string, alike bool) {
	for i, s := range sources {
		if s.Manifest == nil || i > 0 && say(s.Manifest) != value {
			return "", false
		}
		value = say(s.Manifest)
	}
	return value, true
}

func (m *merge) inputs() (inputs []Input) {
	for _, s := range m.sources {
		inputs = append(inputs, s.input)
	}
	return inputs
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
