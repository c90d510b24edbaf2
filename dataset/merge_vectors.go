package dataset

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/npy"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// storedVectors are the files beside a shard, without their headers.
type storedVectors struct {
	layout            document.VectorLayout // its Rows are 0 if no manifest gives them
	documents, tokens int64
	files             map[string]*io.SectionReader // by ending
	idBytes           int64                        // that have been copied
}

// findVectors checks the files beside a shard, and returns nil if there are none.
func findVectors(ctx context.Context, shard ShardFile) (*storedVectors, error) {
	v := &storedVectors{files: map[string]*io.SectionReader{}}
	for _, ending := range layout.VectorEndings {
		file, err := shard.openBeside(ctx, ending)
		if err != nil {
			return nil, err
		} else if file != nil {
			v.files[ending] = file
		}
	}
	if len(v.files) == 0 {
		return nil, nil
	}
	if shard.Manifest != nil && shard.Manifest.Vectors != nil {
		v.layout = shard.Manifest.Vectors.VectorLayout
	}
	v.layout.TokenRows = v.files[layout.RowsEnding] != nil || v.files[layout.OffsetsEnding] != nil
	for _, ending := range v.endings() {
		if err := v.check(ending); err != nil {
			return nil, fmt.Errorf("%s: %w; restore it, or move the files beside %s away", layout.Beside(shard.Path, ending), err, shard.Path)
		}
	}
	return v, nil
}

// openBeside returns nil for a file that the shard does not have.
func (f ShardFile) openBeside(ctx context.Context, ending string) (*io.SectionReader, error) {
	if f.Listed != nil {
		i := slices.IndexFunc(f.Listed.Files, func(file File) bool { return file.Name == layout.Beside(f.Listed.Name, ending) })
		if i < 0 {
			return nil, nil
		}
		return openListed(ctx, storage.Parent(f.Path), f.Listed.Files[i])
	}
	file, err := storage.Ranges(ctx, layout.Beside(f.Path, ending))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return file, err
}

func (v *storedVectors) endings() []string {
	switch {
	case v.hasOnlyRows():
		return []string{layout.RowsEnding, layout.OffsetsEnding, layout.IDsEnding}
	case v.layout.TokenRows:
		return layout.VectorEndings
	default:
		return layout.VectorEndings[:2]
	}
}

// hasOnlyRows reports whether the token rows are those of a vocabulary.
func (v *storedVectors) hasOnlyRows() bool {
	return v != nil && v.layout.TokenRows && v.files[layout.MeansEnding] == nil && v.layout.Width == 0
}

// check compares a file with those before it, and takes off its header.
func (v *storedVectors) check(ending string) error {
	file := v.files[ending]
	if file == nil {
		return errors.New("the file is missing")
	}
	if ending == layout.IDsEnding {
		if size, err := copyLines(io.Discard, layout.Buffered(file, 0, file.Size()), v.documents); err != nil || size != file.Size() {
			return fmt.Errorf("it does not have a line for each of the %d vectors", v.documents)
		}
		return nil
	}
	found, err := npy.ReadHeader(file)
	if err != nil {
		return err
	}
	switch ending {
	case layout.MeansEnding:
		v.documents, v.layout.Width = found.Rows, int(found.Width)
	case layout.RowsEnding:
		v.tokens = found.Rows
	case layout.OffsetsEnding:
		if v.hasOnlyRows() {
			v.documents = found.Rows - 1
		}
	}
	start, _ := file.Seek(0, io.SeekCurrent)
	want, rowBytes := layout.ArrayHeader(ending, v.documents, v.tokens, v.layout.Width)
	if found != want || rowBytes == 0 || (file.Size()-start)%rowBytes != 0 || (file.Size()-start)/rowBytes != want.Rows {
		return errors.New("it is cut short, or is not the array that corpuspack writes")
	}
	v.files[ending] = io.NewSectionReader(file, start, file.Size()-start)
	return nil
}

func checkSameVectors(a, b *source) error {
	describe := func(s *source) string {
		switch v := s.vectors; {
		case v == nil:
			return "no vectors"
		case v.layout.TokenRows:
			return fmt.Sprintf("vectors of %d dimensions and token rows", v.layout.Width)
		default:
			return fmt.Sprintf("vectors of %d dimensions", v.layout.Width)
		}
	}
	const remedy = "run them as the --input of one job, with or without --vectors"
	if describe(a) != describe(b) {
		return fmt.Errorf("%s has %s beside it, and %s has %s; %s", a.Path, describe(a), b.Path, describe(b), remedy)
	}
	table := func(m *Manifest) string { return m.Fingerprints["vectors"] + valueOf(m.Options, "vectors-fallback") }
	if a.vectors != nil && a.knowsTable() && b.knowsTable() && table(a.Manifest) != table(b.Manifest) {
		return fmt.Errorf("the vectors beside %s and %s are from different tables, or have different fallbacks; %s", a.Path, b.Path, remedy)
	}
	return nil
}

// uncheckedVectors warns if they might be from different tables.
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

// checkCounts fails unless there are no vectors, or some for so much of a shard, and if that is all of it, for no more.
func (v *storedVectors) checkCounts(shard string, taken format.Counts, all bool) error {
	if v == nil {
		return nil
	}
	fits := func(have, need int64) bool { return have == need || have > need && !all }
	if !fits(v.documents, taken.Documents) || v.layout.TokenRows && !fits(v.tokens, taken.Tokens) {
		return fmt.Errorf("%s: the vectors beside it are for other documents, of which they have %d; restore them, or move them away", shard, v.documents)
	}
	return nil
}

// vectorInfo has the coverage only where the input is one whole folder, since word types cannot be added up.
func (m *merge) vectorInfo() *VectorInfo {
	first := m.sources[0]
	if first.vectors == nil || m.sharesVectors {
		return nil
	}
	shape := first.vectors.layout
	if slices.ContainsFunc(m.sources, func(s *source) bool { return s.vectors.layout.Rows != shape.Rows }) {
		shape.Rows = 0 // it is not known for them all
	}
	info := newVectorInfo(shape)
	if from := first.Manifest; len(m.Inputs) == 1 && from != nil && from.Vectors != nil && len(from.Shards) == len(m.sources) {
		info.Coverage = from.Vectors.Coverage
	}
	return info
}

// A stretch is consecutive documents of a source.
type stretch struct {
	source         *source
	before, counts format.Counts
}

func appendStretch(stretches []stretch, next stretch) []stretch {
	if last := len(stretches) - 1; last >= 0 && stretches[last].source == next.source {
		stretches[last].counts.Add(next.counts)
		return stretches
	}
	return append(stretches, next)
}

// copyVectors commits the files that go beside a shard which is made of these stretches.
func copyVectors(ctx context.Context, path string, counts format.Counts, stretches []stretch) (files []File, err error) {
	first := stretches[0].source.vectors
	if first == nil {
		return nil, nil
	}
	for _, s := range stretches {
		s.before.Add(s.counts)
		if err := s.source.vectors.checkCounts(s.source.Path, s.before, false); err != nil {
			return nil, err
		}
	}
	for _, ending := range first.endings() {
		file, err := layout.CommitFile(ctx, layout.Beside(path, ending), func(w io.Writer) error {
			return copyStretches(w, ending, counts, stretches)
		})
		if err != nil {
			return nil, err
		}
		files = append(files, File(file))
	}
	return files, nil
}

func copyStretches(w io.Writer, ending string, counts format.Counts, stretches []stretch) (err error) {
	header, rowBytes := layout.ArrayHeader(ending, counts.Documents, counts.Tokens, stretches[0].source.vectors.layout.Width)
	switch ending {
	case layout.MeansEnding, layout.RowsEnding:
		_, err = w.Write(header.Bytes())
	case layout.OffsetsEnding:
		_, err = w.Write(binary.LittleEndian.AppendUint64(header.Bytes(), 0))
	}
	var tokens int64
	for i := 0; i < len(stretches) && err == nil; i++ {
		s, v := stretches[i], stretches[i].source.vectors
		rows := func(first, count int64) *bufio.Reader {
			return layout.Buffered(v.files[ending], first*rowBytes, count*rowBytes)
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
			size, err = copyLines(w, layout.Buffered(v.files[ending], v.idBytes, v.files[ending].Size()-v.idBytes), s.counts.Documents)
			v.idBytes += size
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

func copyLines(w io.Writer, lines *bufio.Reader, count int64) (size int64, err error) {
	for ; count > 0 && err == nil; count-- {
		var line []byte
		if line, err = lines.ReadBytes('\n'); err == nil {
			_, err = w.Write(line)
		}
		size += int64(len(line))
	}
	return size, err
}
