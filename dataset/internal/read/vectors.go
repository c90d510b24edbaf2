package read

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/npy"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// Vectors are the files beside a shard, without their headers.
type Vectors struct {
	Layout            document.VectorLayout // its Rows are 0 if no manifest gives them
	documents, tokens int64
	Files             map[string]*io.SectionReader // by ending
}

// FindVectors checks the files beside a shard, and returns nil if there are none.
func FindVectors(ctx context.Context, shard ShardFile) (*Vectors, error) {
	v := &Vectors{Files: map[string]*io.SectionReader{}}
	for _, ending := range layout.VectorEndings {
		file, err := shard.openBeside(ctx, ending)
		if err != nil {
			return nil, err
		} else if file != nil {
			v.Files[ending] = file
		}
	}
	if len(v.Files) == 0 {
		return nil, nil
	}
	if shard.Manifest != nil && shard.Manifest.Vectors != nil {
		v.Layout = shard.Manifest.Vectors.VectorLayout
	}
	v.Layout.TokenRows = v.Files[layout.RowsEnding] != nil || v.Files[layout.OffsetsEnding] != nil
	for _, ending := range v.Endings() {
		if err := v.check(ending); err != nil {
			return nil, fmt.Errorf("%s: %w; restore it, or move the files beside %s away", layout.Beside(shard.Path, ending), err, shard.Path)
		}
	}
	return v, nil
}

// openBeside returns nil for a file that the shard does not have.
func (f ShardFile) openBeside(ctx context.Context, ending string) (*io.SectionReader, error) {
	if f.Listed != nil {
		i := slices.IndexFunc(f.Listed.Files, func(file manifest.File) bool { return file.Name == layout.Beside(f.Listed.Name, ending) })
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

// Endings returns the endings of the files that a shard with such vectors must have.
func (v *Vectors) Endings() []string {
	switch {
	case v.HasOnlyRows():
		return []string{layout.RowsEnding, layout.OffsetsEnding, layout.IDsEnding}
	case v.Layout.TokenRows:
		return layout.VectorEndings
	default:
		return layout.VectorEndings[:2]
	}
}

// HasOnlyRows reports whether the token rows are those of a vocabulary.
func (v *Vectors) HasOnlyRows() bool {
	return v != nil && v.Layout.TokenRows && v.Files[layout.MeansEnding] == nil && v.Layout.Width == 0
}

// check compares a file with those before it, and takes off its header.
func (v *Vectors) check(ending string) error {
	file := v.Files[ending]
	if file == nil {
		return errors.New("the file is missing")
	}
	if ending == layout.IDsEnding {
		if size, err := CopyLines(io.Discard, layout.Buffered(file, 0, file.Size()), v.documents); err != nil || size != file.Size() {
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
		v.documents, v.Layout.Width = found.Rows, int(found.Width)
	case layout.RowsEnding:
		v.tokens = found.Rows
	case layout.OffsetsEnding:
		if v.HasOnlyRows() {
			v.documents = found.Rows - 1
		}
	}
	start, _ := file.Seek(0, io.SeekCurrent)
	want, rowBytes := layout.ArrayHeader(ending, v.documents, v.tokens, v.Layout.Width)
	if found != want || rowBytes == 0 || (file.Size()-start)%rowBytes != 0 || (file.Size()-start)/rowBytes != want.Rows {
		return errors.New("it is cut short, or is not the array that corpuspack writes")
	}
	v.Files[ending] = io.NewSectionReader(file, start, file.Size()-start)
	return nil
}

// SameTable reports whether two jobs have made their vectors from one table, and with the same fallback.
func SameTable(a, b manifest.Settings) bool {
	const fallback = "vectors-fallback"
	return a.Fingerprints["vectors"] == b.Fingerprints["vectors"] && layout.OptionText(a.Options, fallback) == layout.OptionText(b.Options, fallback)
}

// CheckAgainst counts a shard's documents and tokens, and fails unless the vectors are for exactly as many. Nil passes.
func (v *Vectors) CheckAgainst(ctx context.Context, shard ShardFile) error {
	counts, err := shard.Count(ctx)
	if err != nil {
		return err
	}
	return v.CheckCounts(shard.Path, counts, true)
}

// CheckCounts fails if there are fewer vectors than the documents and tokens taken from a shard.
// If all of the shard has been taken, it also fails if there are more. Nil passes.
func (v *Vectors) CheckCounts(shard string, taken format.Counts, all bool) error {
	if v == nil {
		return nil
	}
	fits := func(have, need int64) bool { return have == need || have > need && !all }
	if !fits(v.documents, taken.Documents) || v.Layout.TokenRows && !fits(v.tokens, taken.Tokens) {
		return fmt.Errorf("%s: the vectors beside it are for other documents, of which they have %d; restore them, or move them away", shard, v.documents)
	}
	return nil
}
