package dataset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A source is a shard that is to be merged.
type source struct {
	ShardFile
	input    Input
	format   format.Format
	header   format.Header
	codebook string         // the fingerprint, if it has one
	counts   *format.Counts // nil if only reading it would tell
	vectors  *storedVectors // nil if it has none
}

// survey reads the start of every input, and refuses what cannot be merged.
func (m *merge) survey(ctx context.Context) (warnings []string, err error) {
	manifests := map[string]*Manifest{} // by folder
	for _, path := range m.Inputs {
		d, err := Open(ctx, path)
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, d.warnings...)
		if d.manifest != nil && d.manifest.Skipped > 0 {
			warnings = append(warnings, fmt.Sprintf("%s lists %d of that job's records as skipped; keep it, since the merge does not", storage.Join(path, SkippedName), d.manifest.Skipped))
		}
		if d.manifest != nil && d.manifest.Drops != nil {
			warnings = append(warnings, fmt.Sprintf("%s lists %d of that job's documents as dropped; keep it, since the merge does not", storage.Join(path, layout.DroppedName), d.manifest.Drops.Total()))
		}
		for _, file := range d.shards {
			s, err := m.newSource(ctx, file, manifests)
			if err != nil {
				return nil, err
			}
			m.sources = append(m.sources, s)
		}
	}
	at := slices.IndexFunc(m.sources, (*source).hasText)
	if at < 0 {
		return nil, fmt.Errorf("%s: no documents were found, or only empty ones; check the input", m.Inputs[0])
	}
	first := m.sources[at]
	known := m.sources[max(slices.IndexFunc(m.sources, (*source).knowsTable), 0)]
	if err := m.chooseFormat(first); err != nil {
		return nil, err
	}
	if named := format.InfoOfPath(m.Output).Name; named != "" && !m.toFile() {
		warnings = append(warnings, fmt.Sprintf("%s is a folder of %s shards, and not one file; --format chooses their format", m.Output, m.format.Info().Name))
	}
	for _, s := range m.sources {
		if s.header.Tokenized != first.header.Tokenized && (s.hasText() || !s.header.Tokenized) {
			return nil, fmt.Errorf("only one of %s and %s has tokens; to make them alike, run their folders as the --input of one job", first.Path, s.Path)
		}
		if s.hasText() && s.header.Attrs != m.attrs {
			return nil, fmt.Errorf("%s has the attributes %s, and %s has %s; to give them the same, run them as the --input of one job, with --attrs if you want fewer", first.Path, m.attrs, s.Path, s.header.Attrs)
		}
		if err := checkSameVectors(known, s); err != nil {
			return nil, err
		}
	}
	if i := slices.IndexFunc(m.sources, func(s *source) bool { return len(s.header.Unread) > 0 }); i >= 0 {
		warnings = append(warnings, layout.UnreadWarning(m.sources[i].Path, m.sources[i].header.Unread))
	}
	return slices.Concat(warnings, m.uncheckedVectors(), m.differentLabels()), m.checkFits()
}

// hasText is false for a source whose documents are all empty, which goes with any attributes.
func (s *source) hasText() bool {
	return s.header.Tokens > 0 || s.counts != nil && s.counts.TextBytes > 0
}

// chooseFormat takes the one that the options ask for, or else that of the first source with text. The columns are that source's.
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
		case s.labels() == notGiven:
		case first == nil:
			first = s
		case s.labels() != first.labels():
			return []string{fmt.Sprintf("%s has the labels %.200s, and %s has %.200s, so their documents have scores for different ones; to give them the same, run them as the --input of one job, with --cats-key",
				first.Path, first.labels(), s.Path, s.labels())}
		}
	}
	return nil
}

// labels returns those of the job that wrote the source, which a manifest lists in order, as JSON.
func (s *source) labels() string {
	if s.Manifest == nil {
		return notGiven
	}
	return valueOf(s.Manifest.Options, layout.LabelsOption)
}

func (m *merge) newSource(ctx context.Context, file ShardFile, manifests map[string]*Manifest) (*source, error) {
	info, err := storage.Stat(ctx, file.Path)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, layout.RestoreFile)
	}
	if file.Listed == nil {
		file.FindListing(ctx, info.Size, manifests)
	}
	s := &source{ShardFile: file, input: Input{Name: strings.ToValidUTF8(file.Name, "\ufffd"), Bytes: info.Size, Modified: info.Modified}}
	err = file.With(ctx, StartOnly, func(opened *OpenedShard) (err error) {
		if opened.Indexed != nil {
			s.counts = new(opened.Indexed.Counts())
		} else if file.Listed != nil {
			s.counts = new(CountsOf(*file.Listed))
		}
		s.format = opened.Format
		s.header, err = opened.Header()
		s.codebook, s.header.Codebook = s.header.Codebook.Fingerprint(), nil // each source might hold another in memory
		return err
	})
	if err == nil {
		s.vectors, err = findVectors(ctx, file)
	}
	if s.vectors.hasOnlyRows() {
		err = fmt.Errorf("%s: %w", file.Path, errOwnRows)
	}
	return s, err
}

// chooseCodebook keeps one that nearly all the input has, so that only the rest is recoded, and otherwise makes one.
func (m *merge) chooseCodebook(ctx context.Context) (err error) {
	const nearlyAll = 0.9
	shares, total := map[string]int64{}, int64(0)
	for _, s := range m.sources {
		shares[s.codebook] += s.header.Tokens
		total += s.header.Tokens
	}
	if i := slices.IndexFunc(m.sources, func(s *source) bool {
		return s.codebook != "" && float64(shares[s.codebook]) >= nearlyAll*float64(total)
	}); i >= 0 {
		var header format.Header
		header, err = m.sources[i].Header(ctx)
		m.encoding.Codebook = header.Codebook
	} else {
		m.encoding.Codebook, err = m.countCodebook(ctx)
	}
	if err != nil || m.toFile() {
		return err
	}
	return WriteCodebook(ctx, m.Output, m.encoding.Codebook.File)
}

// countCodebook counts the starts of sources that are spread over the input.
func (m *merge) countCodebook(ctx context.Context) (*format.Codebook, error) {
	const sampleBytes, places = 24_000_000, 24
	counts, left := huffman.NewCounts(), sampleBytes
	stride := (len(m.sources) + places - 1) / places
	for offset := range stride {
		for i := offset; i < len(m.sources) && left > 0; i += stride {
			share := sampleBytes / min(len(m.sources), places)
			for batch, err := range m.sources[i].Batches(ctx) {
				var counted *huffman.Counts
				if err == nil {
					counted, err = huffman.CountBatch(batch)
				}
				if err != nil {
					return nil, err
				}
				counts.Merge(counted)
				left -= batch.TextBytes()
				if share -= batch.TextBytes(); share <= 0 {
					break
				}
			}
		}
	}
	return format.ParseCodebook(counts.Codebook())
}
