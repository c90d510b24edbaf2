package lookup_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/dataset/internal/lookup"
	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/document"
)

// numberedDocBins returns shards of so many documents each. Document n has the metadata {"n":n}, and the id that idOf gives.
func numberedDocBins(t *testing.T, idOf func(n int) string, sizes ...int) (d *lookup.Index, paths []string) {
	t.Helper()
	folder, n := t.TempDir(), 0
	for shard, size := range sizes {
		b := document.NewBuilder()
		for range size {
			b.Add(document.Token{Text: "a"})
			b.End(idOf(n), fmt.Sprintf(`{"n":%d}`, n), document.Extras{})
			n++
		}
		piece, err := binder.Bind(b.Batch())
		if err != nil {
			t.Fatal(err)
		}
		file, err := piece.MarshalBinary()
		paths = append(paths, filepath.Join(folder, fmt.Sprint(shard, ".spacy")))
		if err = errors.Join(err, os.WriteFile(paths[shard], file, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	found, err := read.Find(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	d = &lookup.Index{Dataset: found}
	t.Cleanup(func() { _ = d.Close() })
	return d, paths
}

func findAll(t *testing.T, d *lookup.Index, id string) (docs []document.Doc, _ error) {
	for doc, err := range d.Find(t.Context(), id) {
		if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
	return docs, nil
}

func checkFinds(t *testing.T, d *lookup.Index, id string, numbers ...int) {
	t.Helper()
	docs, err := findAll(t, d, id)
	if err != nil || len(docs) != len(numbers) {
		t.Fatalf("%s: got %d documents, want %d: %v", id, len(docs), len(numbers), err)
	}
	for i, doc := range docs {
		if doc.Meta() != fmt.Sprintf(`{"n":%d}`, numbers[i]) || doc.Text() != "a" {
			t.Fatalf("%s: got %v in place of document %d", id, doc.Record(), numbers[i])
		}
	}
}

func TestLookUpsInAnyOrderReadADocBinOnlyAFewTimes(t *testing.T) {
	const documents, seed = 18_000, 3
	var common []int
	d, paths := numberedDocBins(t, func(n int) string {
		if n%2 == 1 {
			common = append(common, n)
			return "common"
		}
		return fmt.Sprint("id", n)
	}, documents/2, documents/2)
	checkFinds(t, d, "common", common...)
	checkFinds(t, d, "id0", 0)
	if _, err := d.Get(t.Context(), documents-1); err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		if err := os.Truncate(path, 0); err != nil {
			t.Fatal(err)
		}
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for range 50 {
		n := 2 * random.IntN(documents/2)
		checkFinds(t, d, fmt.Sprint("id", n), n)
	}
	if _, err := findAll(t, d, "absent"); !errors.Is(err, lookup.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestFindKeepsLittleMemory(t *testing.T) {
	const documents = 50_000
	d, _ := numberedDocBins(t, func(n int) string { return fmt.Sprint("id", n) }, documents)
	before := liveBytes()
	checkFinds(t, d, fmt.Sprint("id", documents-1), documents-1)
	if kept := liveBytes() - before; kept > 40*documents {
		t.Errorf("one look-up keeps %d bytes", kept)
	}
}
