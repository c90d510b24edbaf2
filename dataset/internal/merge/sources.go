package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A source is a shard that is to be merged.
type source struct {
	read.ShardFile
	input    manifest.Input
	format   format.Format
	header   format.Header
	codebook string         // the fingerprint, if it has one
	counts   *format.Counts // nil if only reading it would tell
	vectors  *read.Vectors  // nil if it has none
	idBytes  int64          // how much of its list of ids has been copied
}

// readSources reads the start of every input, chooses the output's format, and refuses what cannot be merged.
func (m *merge) readSources(ctx context.Context) (warnings []string, err error) {
	if warnings, err = m.findSources(ctx); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(m.sources, (*source).hasText)
	if at < 0 {
		return nil, fmt.Errorf("%s: no documents were found, or only empty ones; check the input", m.Inputs[0])
	}
	first := m.sources[at]
	if err := m.chooseFormat(first); err != nil {
		return nil, err
	}
	for i := 0; i < len(m.sources) && m.format.Info().HasLabelColumns; i++ {
		kinds, err := m.sources[i].LabelKinds(ctx)
		if m.encoding.Labels = m.encoding.Labels.Union(kinds); err != nil {
			return nil, err
		}
	}
	if err := m.checkAlike(first); err != nil {
		return nil, err
	}
	if named := format.InfoOfPath(m.Output).Name; named != "" && !m.toFile() {
		warnings = append(warnings, fmt.Sprintf("%s is a folder of %s shards, and not one file; --format chooses their format", m.Output, m.format.Info().Name))
	}
	if i := slices.IndexFunc(m.sources, func(s *source) bool { return len(s.header.Unread) > 0 }); i >= 0 {
		warnings = append(warnings, layout.UnreadWarning(m.sources[i].Path, m.sources[i].header.Unread))
	}
	return slices.Concat(warnings, m.uncheckedVectors(), m.differentLabels()), m.checkFits()
}

// findSources adds the shards of every input, and warns of what their folders have that the merge does not carry over.
func (m *merge) findSources(ctx context.Context) (warnings []string, _ error) {
	manifests := map[string]*manifest.Manifest{} // by folder
	var deduplicated []string
	for _, path := range m.Inputs {
		d, err := read.Find(ctx, path)
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, d.Warnings...)
		if d.Manifest != nil && d.Manifest.Skipped > 0 {
			warnings = append(warnings, fmt.Sprintf("%s lists %d of that job's records as skipped; keep it, since the merge does not", storage.Join(path, layout.SkippedName), d.Manifest.Skipped))
		}
		if d.Manifest != nil && d.Manifest.Drops != nil {
			warnings = append(warnings, fmt.Sprintf("%s lists %d of that job's documents as dropped; keep it, since the merge does not", storage.Join(path, layout.DroppedName), d.Manifest.Drops.Total()))
		}
		if d.Manifest != nil && d.Manifest.Options[layout.DedupOption] != nil {
			deduplicated = append(deduplicated, path)
		}
		for _, file := range d.Shards {
			s, err := m.newSource(ctx, file, manifests)
			if err != nil {
				return nil, err
			}
			m.sources = append(m.sources, s)
		}
	}
	if len(deduplicated) > 0 && len(m.Inputs) > 1 {
		warnings = append(warnings, fmt.Sprintf("%s was made with --dedup, and a merge does not look for copies across its inputs; to drop those, run them as the --input of one job, with --dedup", deduplicated[0]))
	}
	return warnings, nil
}

// checkAlike fails unless all the sources have tokens or none has, and they have the same attributes and vectors.
func (m *merge) checkAlike(first *source) error {
	withKnownTable := m.sources[max(slices.IndexFunc(m.sources, (*source).knowsTable), 0)]
	for _, s := range m.sources {
		if s.header.Tokenized != first.header.Tokenized && (s.hasText() || !s.header.Tokenized) {
			return fmt.Errorf("only one of %s and %s has tokens; to make them alike, run their folders as the --input of one job", first.Path, s.Path)
		}
		if s.hasText() && s.header.Attrs != m.attrs {
			return fmt.Errorf("%s has the attributes %s, and %s has %s; to give them the same, run them as the --input of one job, with --attrs if you want fewer", first.Path, m.attrs, s.Path, s.header.Attrs)
		}
		if err := checkSameVectors(withKnownTable, s); err != nil {
			return err
		}
	}
	return nil
}

// hasText is false for a source whose documents are all empty, which goes with any attributes.
func (s *source) hasText() bool {
	return s.header.Tokens > 0 || s.counts != nil && s.counts.TextBytes > 0
}

// chooseFormat takes the format that the options ask for, or else that of the first source with text. The columns are that source's.
func (m *merge) chooseFormat(first *source) (err error) {
	name := cmp.Or(m.Format, first.format.Info().Name)
	if m.toFile() {
		name = format.InfoOfPath(m.Output).Name
	}
	m.attrs, m.encoding.Tokens = first.header.Attrs, first.header.Tokenized
	if m.format, err = format.Lookup(name); err == nil && m.format.Info().NeedsTokens && !m.encoding.Tokens {
		return fmt.Errorf("%s has no tokens, which the format %s needs; run its folder as the --input of a job, with --format %[2]s", first.Path, name)
	}
	return err
}

// differentLabels warns of the first two sources whose manifests list different categories.
func (m *merge) differentLabels() (warnings []string) {
	var first *source
	for _, s := range m.sources {
		switch {
		case s.labels() == layout.NotGiven:
		case first == nil:
			first = s
		case s.labels() != first.labels():
			return []string{fmt.Sprintf("%s has the labels %.200s, and %s has %.200s, so their documents have scores for different ones; to give them the same, run them as the --input of one job, with --cats-key",
				first.Path, first.labels(), s.Path, s.labels())}
		}
	}
	return nil
}

// labels returns the categories in the source's manifest, as a JSON list.
func (s *source) labels() string {
	if s.Manifest == nil {
		return layout.NotGiven
	}
	return layout.OptionText(s.Manifest.Options, layout.LabelsOption)
}

func (m *merge) newSource(ctx context.Context, file read.ShardFile, manifests map[string]*manifest.Manifest) (*source, error) {
	info, err := storage.Stat(ctx, file.Path)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, layout.RestoreFile)
	}
	if file.Listed == nil {
		file.FindListing(ctx, info.Size, manifests)
	}
	s := &source{ShardFile: file, input: manifest.Input{Name: strings.ToValidUTF8(file.Name, "\ufffd"), Bytes: info.Size, Modified: info.Modified}}
	err = file.With(ctx, read.StartOnly, func(opened *read.OpenedShard) (err error) {
		if opened.Indexed != nil {
			s.counts = new(opened.Indexed.Counts())
		} else if file.Listed != nil {
			s.counts = new(read.CountsOf(*file.Listed))
		}
		s.format = opened.Format
		s.header, err = opened.Header()
		s.codebook, s.header.Codebook = s.header.Codebook.Fingerprint(), nil // each source might hold another in memory
		return err
	})
	if err == nil {
		s.vectors, err = read.FindVectors(ctx, file)
	}
	if s.vectors.HasOnlyRows() {
		err = file.WithPath(errors.New("its token rows are those of a vocabulary, which a merge cannot keep; run it as the --input of a job, with --token-rows if you want them"))
	}
	return s, err
}
