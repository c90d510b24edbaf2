package huffman_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/testing/doctest"
)

// The files in testdata are never written again: every later build has to open them as they are.

func TestEachVersionOfExtrasAndACarriedCodebookOpens(t *testing.T) {
	for _, name := range []string{"v1-standalone.pack", "v2-standalone.pack"} {
		t.Run(name, func(t *testing.T) { checkStandalone(t, name) })
	}
}

func checkStandalone(t *testing.T, name string) {
	file, want := must(huffman.Load(must(os.ReadFile("testdata/"+name)))), doctest.StoredInVersion1()
	p := must(huffman.NewPacker(file.Codebook()))
	if got := must(doctest.DescribeAll(document.Each(file.Batches(p)))); !slices.Equal(got, doctest.DescribeBatches(want)) || file.Attrs() != want.Tokens().Attrs() {
		t.Errorf("got %v and\n%s", file.Attrs(), got)
	}
	for n := range want.Len() {
		if got := must(file.Find(p, want.Doc(n).ID())); !slices.Equal(got, []int{n}) {
			t.Errorf("document %d is found at %v", n, got)
		}
	}
	must(0, file.Verify(p))
}

func TestALaterVersionIsRefused(t *testing.T) {
	later := func(name string) []byte {
		file := must(os.ReadFile(name))
		file[4] = 3
		return file
	}
	_, packErr := huffman.Load(later("testdata/annotated.pack"))
	_, codebookErr := huffman.NewPacker(later("testdata/annotated.codebook"))
	for kind, err := range map[string]error{"pack": packErr, "codebook": codebookErr} {
		if err == nil || !strings.Contains(err.Error(), kind+" has version 3 and this build reads versions 1 to 2") || !strings.Contains(err.Error(), "newer corpuspack") {
			t.Errorf("%s: got %v", kind, err)
		}
	}
}

func TestVersion1OfEveryAttributeOpens(t *testing.T) {
	p := must(huffman.NewPacker(must(os.ReadFile("testdata/annotated.codebook"))))
	pack := must(os.ReadFile("testdata/annotated.pack"))
	if got := fmt.Sprintln(must(readAll(p, pack))); got != string(must(os.ReadFile("testdata/annotated.txt"))) {
		t.Errorf("got %s", got)
	}
	must(0, must(huffman.Load(pack)).Verify(p))
	if again := must(p.PackBatch(batchOf(must(readAll(p, pack))...))); string(again[56:]) != string(pack[56:]) || again[4] != 1 {
		t.Error("its codebook no longer packs the same documents to the same records")
	}
}
