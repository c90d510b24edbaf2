package transforms_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/transforms"
)

func init() {
	for _, fn := range []any{printTokens, withoutMarkup, printVector} {
		beam.RegisterFunction(fn)
	}
}

func printTokens(doc document.Doc) {
	var texts []string
	for _, token := range doc.Tokens() {
		texts = append(texts, token.Text)
	}
	fmt.Println(strings.Join(texts, "|"))
}

// Any PCollection of strings can be tokenized.
func ExampleFromRecords() {
	p, s := beam.NewPipelineWithRoot()
	texts := beam.Create(s, "Don't stop.", "It's 5km (or so).")
	docs := transforms.ToDocs(s, transforms.Tokenize(s, "en", transforms.FromRecords(s, texts)))
	beam.ParDo0(s, printTokens, docs)
	if _, err := beam.Run(context.Background(), "direct", p); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Do|n't|stop|.
	// It|'s|5|km|(|or|so|)|.
}

func withoutMarkup(doc document.Doc) document.Record {
	record := doc.Record()
	record.Text = strings.NewReplacer("<b>", "", "</b>", "").Replace(record.Text)
	return record
}

func printVector(doc document.Doc) {
	fmt.Printf("%s: %d tokens, %.2f\n", doc.ID(), doc.Len(), doc.Vector()[:2])
}

// A step of your own, on one document at a time, goes between ToDocs and FromRecords.
func ExampleToDocs() {
	p, s := beam.NewPipelineWithRoot()
	batches := transforms.FromRecords(s, beam.Create(s, document.Record{ID: "first", Text: "<b>the</b> and"}))
	batches = transforms.FromRecords(s, beam.ParDo(s, withoutMarkup, transforms.ToDocs(s, batches)))
	batches = transforms.Tokenize(s, "en", batches)
	batches = transforms.AttachVectors(s, transforms.VectorOptions{Path: "../testdata/vectors.txt"}, batches)
	beam.ParDo0(s, printVector, transforms.ToDocs(s, batches))
	if _, err := beam.Run(context.Background(), "direct", p); err != nil {
		log.Fatal(err)
	}
	// Output: first: 2 tokens, [0.07 -0.25]
}
