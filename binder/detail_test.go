package binder_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/testing/doctest"
)

// describeLess describes as much of a document as a detail has.
func describeLess(doc document.Doc, detail document.Detail) string {
	described := fmt.Sprintf("%q", doc.Record())
	if detail == document.WordsOnly {
		for _, token := range doc.Tokens() {
			described += fmt.Sprintf(" %q %v", token.Text, token.Space)
		}
	}
	return described
}

func TestLessDetailGivesTheSameRecordsAndWords(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 50 {
		batch := doctest.Random(random, 10, document.AttrSet(random.Uint32())&document.AllAttrs)
		file := must(must(binder.Bind(batch)).MarshalBinary())
		for _, detail := range []document.Detail{document.TextOnly, document.WordsOnly} {
			var got, want []string
			for doc, err := range document.Each(binder.ReadDetail(bytes.NewReader(file), int64(len(file)), "", detail)) {
				got = append(got, describeLess(must(doc, err), detail))
			}
			for doc := range batch.Docs() {
				want = append(want, describeLess(doc, detail))
			}
			if !slices.Equal(got, want) {
				t.Fatalf("with detail %d, got\n%s\nwant\n%s", detail, got, want)
			}
		}
	}
}

func TestIDsOfEveryLengthComeBackWithoutUserData(t *testing.T) {
	var docs []plainDoc
	for length := range 300 {
		docs = append(docs, doc(strings.Repeat("i", length), "", document.Token{Text: "a"}))
	}
	file := fileOf(docs...)
	i := 0
	for got, err := range document.Each(binder.Read(bytes.NewReader(file), int64(len(file)), "name")) {
		if must(got, err).ID() != docs[i].ID || got.Extras().OwnUserData {
			t.Errorf("an id of %d bytes came back as %q, with %+v", i, got.ID(), got.Extras())
		}
		i++
	}
	if i != len(docs) {
		t.Errorf("got %d documents of %d", i, len(docs))
	}
}

// The reader's cache holds 131,072 strings, and its batches 250,000 tokens.
func TestWordsThatLeaveTheCacheComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	docs := make([]plainDoc, 30_000)
	for i := range docs {
		tokens := make([]document.Token, 20)
		for j := range tokens {
			tokens[j] = document.Token{Text: fmt.Sprint(random.IntN(200_000))}
		}
		docs[i] = doc("a", "", tokens...)
	}
	same := func(a, b plainDoc) bool { return a.Record == b.Record && slices.Equal(a.Tokens, b.Tokens) }
	if !slices.EqualFunc(must(read(fileOf(docs...))), docs, same) {
		t.Error("the documents differ")
	}
}
