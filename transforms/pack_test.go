package transforms_test

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/passert"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/tokenizer"
	"github.com/corpuspack/corpuspack/transforms"
)

func init() {
	beam.RegisterFunction(keepEarly)
	beam.RegisterFunction(docBinSummary)
	graphTests["counts merge exactly, and pieces in order"] = testPackGraphs
}

func keepEarly(doc document.Doc) bool { return !keepLate(doc) }

func docBinSummary(file []byte) (string, error) {
	var texts []string
	for batch, err := range binder.Read(bytes.NewReader(file), int64(len(file)), "") {
		if err != nil {
			return "", err
		}
		for doc := range batch.Docs() {
			texts = append(texts, doc.Text())
		}
	}
	return fmt.Sprint(len(texts), ": ", texts[0], " to ", texts[len(texts)-1]), nil
}

// withoutBeam makes the codebook and the pack of all the plan's documents as one batch.
func withoutBeam(t *testing.T, h harness) (codebook, pack []byte) {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	all := document.NewBatch()
	for batch, err := range h.plan.Batches(t.Context()) {
		check(err)
		for doc := range batch.Docs() {
			all.Append(doc.Record())
		}
	}
	rules, err := tokenizer.Load("en")
	check(err)
	all, err = tokenizer.New(rules).TokenizeBatch(all)
	check(err)
	counts, err := huffman.CountBatch(all)
	check(err)
	packer, err := huffman.NewPacker(counts.Codebook())
	check(err)
	pack, err = packer.PackBatch(all)
	check(err)
	return counts.Codebook(), pack
}

func testPackGraphs(t *testing.T, h harness) {
	wantCodebook, wantPack := withoutBeam(t, h)
	folder := t.TempDir()
	p, s := beam.NewPipelineWithRoot()
	batches := transforms.Tokenize(s, "en", transforms.Read(s, h.plan))
	halves := beam.Flatten(s, transforms.Count(s, filter(keepLate)(s, batches)), transforms.Count(s, filter(keepEarly)(s, batches)))
	transforms.WriteCodebook(s, folder, transforms.MergeCounts(s, halves))
	if _, err := beam.Run(t.Context(), h.runner, p); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(dataset.CodebookPath(folder)); !bytes.Equal(got, wantCodebook) {
		t.Fatalf("the codebook differs from one counted at once (%v)", err)
	}

	p, s = beam.NewPipelineWithRoot()
	backwards := reversed(s, transforms.Tokenize(s, "en", transforms.Read(s, h.plan)))
	passert.Equals(s, transforms.MergeBytes(s, transforms.Pack(s, dataset.CodebookPath(folder), backwards)), wantPack)
	passert.Equals(s, beam.ParDo(s, docBinSummary, transforms.MergeBytes(s, transforms.Bind(s, backwards))), "3000: early can't 0 to late can't 1499")
	if _, err := beam.Run(t.Context(), h.runner, p); err != nil {
		t.Errorf("%.1000v", err)
	}
}
