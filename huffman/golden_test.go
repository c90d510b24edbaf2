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

func TestVersion1OfExtrasAndACarriedCodebookOpens(t *testing.T) {
	file, want := must(huffman.Load(must(os.ReadFile("testdata/v1-standalone.pack")))), doctest.StoredInVersion1()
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
		file[4]++
		return file
	}
	_, packErr := huffman.Load(later("testdata/annotated.pack"))
	_, codebookErr := huffman.NewPacker(later("testdata/annotated.codebook"))
	for kind, err := range map[string]error{"pack": packErr, "codebook": codebookErr} {
		if err == nil || !strings.Contains(err.Error(), kind+" has version 2 and this build reads version 1") || !strings.Contains(err.Error(), "newer corpuspack") {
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
}
