package format_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/row"
	"github.com/corpuspack/corpuspack/internal/testing/doctest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Every format in the list has to pass this.
func TestPiecesAreJoinedAndReadBack(t *testing.T) {
	batch, _ := doctest.StoredInVersion1().WithAttrs(document.TokenizerAttrs)
	folder, codebook := t.TempDir(), must(format.ParseCodebook(huffman.NewCounts().Codebook()))
	if err := os.WriteFile(format.CodebookPath(folder), codebook.File, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, f := range format.All {
		t.Run(f.Info().Name, func(t *testing.T) {
			var pieces, parsed []format.Piece
			for _, part := range []*document.Batch{batch.Slice(0, 0), batch.Slice(0, 1), batch.Slice(1, 3)} {
				piece := must(f.Encode(part, format.EncodeOptions{Tokens: true, Labels: row.AllLabels.LabelKinds, Codebook: codebook}))
				pieces, parsed = append(pieces, piece), append(parsed, must(f.Parse(must(format.FileOf(piece)))))
			}
			data := must(format.FileOf(must(f.Join(pieces))))
			if !bytes.Equal(data, must(format.FileOf(must(f.Join(parsed))))) {
				t.Error("pieces that have passed between workers give other bytes")
			}
			file := format.File{SectionReader: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), Data: data}
			file.Path = filepath.Join(folder, "a"+f.Info().Extension)
			reader := must(format.Detect(file.Path, data).Open(t.Context(), file))
			if h := must(reader.Header()); !h.Tokenized || h.Attrs != document.TokenizerAttrs || reader.Verify() != nil {
				t.Errorf("the header is %+v, and verifying gives %v", h, reader.Verify())
			}
			var counts format.Counts
			for read, err := range reader.Batches() {
				for doc := range must(read, err).Docs() {
					if want := batch.Doc(int(counts.Documents)); doc.Record() != want.Record() {
						t.Errorf("got %v, want %v", doc.Record(), want.Record())
					} else if got, want := must(labels.Of(doc)), must(labels.Of(want)); !reflect.DeepEqual(got, want) {
						t.Errorf("got the labels %+v, want %+v", got, want)
					}
					counts.Add(format.Counts{Documents: 1, Tokens: int64(doc.Len()), TextBytes: int64(len(doc.Text()))})
				}
			}
			if counts != format.Count(batch) {
				t.Errorf("got %+v, want %+v", counts, format.Count(batch))
			}
		})
	}
}

func TestAFoldersCodebookIsReadOnceForAllItsShards(t *testing.T) {
	folder, file := t.TempDir(), huffman.NewCounts().Codebook()
	path, fingerprint := format.CodebookPath(folder), huffman.FingerprintOf(file).String()
	find := func(contents []byte, modified int64) error {
		if err := errors.Join(os.WriteFile(path, contents, 0o600), os.Chtimes(path, time.Time{}, time.Unix(modified, 0))); err != nil {
			t.Fatal(err)
		}
		_, err := format.FindCodebook(t.Context(), folder, fingerprint)
		return err
	}
	if err := errors.Join(find(file, 1), find(make([]byte, len(file)), 1)); err != nil {
		t.Errorf("a file of the same size and time was read again: %v", err)
	}
	if find(make([]byte, len(file)), 2) == nil {
		t.Error("a file that has changed was not read again")
	}
}
