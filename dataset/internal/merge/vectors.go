package merge

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
)

func checkSameVectors(a, b *source) error {
	describe := func(s *source) string {
		switch v := s.vectors; {
		case v == nil:
			return "no vectors"
		case v.Layout.TokenRows:
			return fmt.Sprintf("vectors of %d dimensions and token rows", v.Layout.Width)
		default:
			return fmt.Sprintf("vectors of %d dimensions", v.Layout.Width)
		}
	}
	const remedy = "run them as the --input of one job, with or without --vectors"
	if describe(a) != describe(b) {
		return fmt.Errorf("%s has %s beside it, and %s has %s; %s", a.Path, describe(a), b.Path, describe(b), remedy)
	}
	if a.vectors != nil && a.knowsTable() && b.knowsTable() && !read.SameTable(a.Manifest.Settings, b.Manifest.Settings) {
		return fmt.Errorf("the vectors beside %s and %s are from different tables, or have different fallbacks; %s", a.Path, b.Path, remedy)
	}
	return nil
}

// uncheckedVectors warns if the sources' vectors might be from different tables.
func (m *merge) uncheckedVectors() (warnings []string) {
	i := slices.IndexFunc(m.sources, func(s *source) bool { return s.vectors != nil && !s.knowsTable() })
	if i < 0 || len(m.sources) == 1 {
		return nil
	}
	return []string{fmt.Sprintf("%s: nothing says which table its vectors are from, so they are taken to be from the same as the others", m.sources[i].Path)}
}

func (s *source) knowsTable() bool {
	return s.Manifest != nil && s.Manifest.Fingerprints["vectors"] != ""
}

// vectorInfo describes the output's vectors. It has the coverage only where the input is one whole folder, since word types cannot be added up.
func (m *merge) vectorInfo() *manifest.VectorInfo {
	first := m.sources[0]
	if first.vectors == nil || m.sharesVectors {
		return nil
	}
	shape := first.vectors.Layout
	if slices.ContainsFunc(m.sources, func(s *source) bool { return s.vectors.Layout.Rows != shape.Rows }) {
		shape.Rows = 0 // it is not known for them all
	}
	info := manifest.NewVectorInfo(shape)
	if from := first.Manifest; len(m.Inputs) == 1 && from != nil && from.Vectors != nil && len(from.Shards) == len(m.sources) {
		info.Coverage = from.Vectors.Coverage
	}
	return info
}

// A sourceRange is consecutive documents of a source.
type sourceRange struct {
	source         *source
	before, counts format.Counts
}

func appendRange(ranges []sourceRange, next sourceRange) []sourceRange {
	if last := len(ranges) - 1; last >= 0 && ranges[last].source == next.source {
		ranges[last].counts.Add(next.counts)
		return ranges
	}
	return append(ranges, next)
}

// copyVectors commits the files that go beside a shard which is made of these ranges.
func copyVectors(ctx context.Context, path string, counts format.Counts, ranges []sourceRange) (files []manifest.File, err error) {
	first := ranges[0].source.vectors
	if first == nil {
		return nil, nil
	}
	for _, s := range ranges {
		s.before.Add(s.counts)
		if err := s.source.vectors.CheckCounts(s.source.Path, s.before, false); err != nil {
			return nil, err
		}
	}
	for _, ending := range first.Endings() {
		file, err := layout.CommitFile(ctx, layout.Beside(path, ending), func(w io.Writer) error {
			return copyRanges(w, ending, counts, ranges)
		})
		if err != nil {
			return nil, err
		}
		files = append(files, manifest.File(file))
	}
	return files, nil
}

func copyRanges(w io.Writer, ending string, counts format.Counts, ranges []sourceRange) (err error) {
	header, rowBytes := layout.ArrayHeader(ending, counts.Documents, counts.Tokens, ranges[0].source.vectors.Layout.Width)
	switch ending {
	case layout.MeansEnding, layout.RowsEnding:
		_, err = w.Write(header.Bytes())
	case layout.OffsetsEnding:
		_, err = w.Write(binary.LittleEndian.AppendUint64(header.Bytes(), 0))
	}
	var tokens int64
	for i := 0; i < len(ranges) && err == nil; i++ {
		s, v := ranges[i], ranges[i].source.vectors
		rows := func(first, count int64) *bufio.Reader {
			return layout.Buffered(v.Files[ending], first*rowBytes, count*rowBytes)
		}
		switch ending {
		case layout.MeansEnding:
			_, err = rows(s.before.Documents, s.counts.Documents).WriteTo(w)
		case layout.RowsEnding:
			_, err = rows(s.before.Tokens, s.counts.Tokens).WriteTo(w)
		case layout.OffsetsEnding:
			err = copyOffsets(w, rows(s.before.Documents+1, s.counts.Documents), s.counts.Documents, tokens-s.before.Tokens)
		default:
			var size int64
			size, err = read.CopyLines(w, layout.Buffered(v.Files[ending], s.source.idBytes, v.Files[ending].Size()-s.source.idBytes), s.counts.Documents)
			s.source.idBytes += size
		}
		tokens += s.counts.Tokens
	}
	return err
}

func copyOffsets(w io.Writer, offsets io.Reader, count, shift int64) (err error) {
	for offset := make([]byte, 8); count > 0 && err == nil; count-- {
		if _, err = io.ReadFull(offsets, offset); err == nil {
			binary.LittleEndian.PutUint64(offset, binary.LittleEndian.Uint64(offset)+uint64(shift))
			_, err = w.Write(offset)
		}
	}
	return err
}
