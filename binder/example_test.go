package binder_test

import (
	"fmt"
	"log"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
)

func ExampleBinder() {
	builder := document.NewBuilder()
	builder.Add(document.Token{Text: "Geese"})
	builder.Set(document.Lemma, "goose")
	builder.End("birds", "", document.Extras{})

	b, err := binder.New(document.Lemma)
	if err != nil {
		log.Fatal(err)
	}
	if err := b.Add(builder.Batch().Doc(0)); err != nil {
		log.Fatal(err)
	}
	if err := b.Merge(b); err != nil {
		log.Fatal(err)
	}
	for doc, err := range b.Docs() {
		fmt.Println(b.Attrs(), doc.ID(), doc.Text(), doc.Value(document.Lemma, 0), err)
	}
	// Output:
	// [ORTH LEMMA] birds Geese goose <nil>
	// [ORTH LEMMA] birds Geese goose <nil>
}
