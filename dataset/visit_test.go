package dataset_test

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
)

// writeNumbered writes three shards, in which each document's id and first word are its index.
func writeNumbered(t *testing.T, folder string, asPacks bool) (documents int) {
	t.Helper()
	var packer *huffman.Packer
	for shard, size := range []int{30_000, 1, 9000} {
		b := document.NewBuilder()
		for range size {
			b.Add(document.Token{Text: strconv.Itoa(documents)})
			b.End(strconv.Itoa(documents), "", document.Extras{})
			documents++
		}
		batch, path := b.Batch(), filepath.Join(folder, fmt.Sprint("shard", shard))
		if !asPacks {
			piece, bindErr := binder.Bind(batch)
			file, err := os.Create(path + ".spacy")
			if err = errors.Join(bindErr, err); err != nil {
				t.Fatal(err)
			}
			if _, err := piece.WriteTo(file); errors.Join(err, file.Close()) != nil {
				t.Fatal(err)
			}
			continue
		}
		if packer == nil {
			counts, _ := huffman.CountBatch(batch.Slice(0, 100))
			packer, _ = huffman.NewPacker(counts.Codebook())
			_ = os.WriteFile(filepath.Join(folder, "codebook"), counts.Codebook(), 0o600) // reading fails without it
		}
		pack, err := packer.PackBatch(batch)
		if err = errors.Join(err, os.WriteFile(path+".pack", pack, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return documents
}

func TestVisitNumbersTheDocumentsInOrderOnAnyCores(t *testing.T) {
	type seen struct{ inBatch, word int }
	stop := errors.New("stop")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, asPacks := range []bool{false, true} {
		folder := t.TempDir()
		documents := writeNumbered(t, folder, asPacks)
		d, err := dataset.Open(t.Context(), folder)
		if err != nil {
			t.Fatal(err)
		}
		for cores, detail := range map[int]document.Detail{1: document.WordsOnly, 2: document.Everything, 7: document.WordsOnly} {
			runtime.GOMAXPROCS(cores)
			visit := func(batch *document.Batch) iter.Seq2[seen, error] {
				return func(yield func(seen, error) bool) {
					for i := range batch.Len() {
						word, _ := strconv.Atoi(batch.Doc(i).Value(document.Orth, 0))
						if word == documents-1 {
							yield(seen{}, stop)
						} else if word%100 == 0 && !yield(seen{i, word}, nil) {
							return
						}
					}
				}
			}
			next, last := 0, error(nil)
			for found, err := range dataset.Visit(t.Context(), d, dataset.Need{Detail: detail}, visit) {
				if last = err; err != nil {
					continue
				}
				if found.Value.word != next || int(found.First)+found.Value.inBatch != next {
					t.Fatalf("packs %v, %d cores: got %+v, want document %d", asPacks, cores, found, next)
				}
				next += 100
			}
			if next != documents-1 || !errors.Is(last, stop) {
				t.Errorf("packs %v, %d cores: ended before %d with %v", asPacks, cores, next, last)
			}
		}
	}
}
