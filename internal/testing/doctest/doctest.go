// Package doctest makes and compares annotated documents, for tests.
package doctest

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

var oddStrings = []string{"the", "The", "root", "X", "日本", "\n", "a|b=c", "\x00word", "\x00lower", strings.Repeat("Long", 70)}

// Random returns up to so many documents, with these attributes and every kind of extra.
func Random(random *rand.Rand, most int, attrs document.AttrSet) *document.Batch {
	text := func() string {
		if random.IntN(4) == 0 {
			return fmt.Sprint("W", random.IntN(500))
		}
		return oddStrings[random.IntN(1+random.IntN(len(oddStrings)))]
	}
	b := document.NewBuilder()
	for range random.IntN(most + 1) {
		length := random.IntN(1 << random.IntN(8))
		for i := range length {
			b.Add(document.Token{Text: text(), Norm: []string{"", text()}[random.IntN(2)], Space: random.IntN(3) > 0})
			numbers := map[document.Attr]int{document.Head: random.IntN(length) - i, document.EntIOB: random.IntN(4), document.SentStart: random.IntN(3) - 1}
			for attr := range (attrs &^ document.TokenizerAttrs).All() {
				if attr.IsNumber() {
					b.SetNumber(attr, numbers[attr])
				} else if random.IntN(4) > 0 {
					b.Set(attr, text())
				}
			}
		}
		id := fmt.Sprint("doc-", random.IntN(1000))
		x := randomExtras(random, length, text)
		meta := []string{"", `{"again":"and again and again and again"}`}[random.IntN(2)]
		if x.OwnUserData {
			id, meta = "own", ""
		}
		b.End(id, meta, x)
	}
	batch, _ := b.Batch().WithAttrs(attrs)
	return batch
}

func randomExtras(random *rand.Rand, length int, text func() string) (x document.Extras) {
	if random.IntN(3) == 0 {
		x.Cats = "\x81\xa4good\xcb\x3f\xff\x00\x00\x00\x00\x00\x00"
	}
	if random.IntN(3) == 0 {
		x.OwnUserData = true
		x.UserData = "\x82\x91\xa3._.\xc4\x01\xff\xa2id\xa3own"
	}
	for group := range random.IntN(4) / 2 * 2 {
		g := document.SpanGroup{Keys: []string{fmt.Sprint("key", group), text()}[:1+group], Name: fmt.Sprint(group), Attrs: []string{"", "\x81\x01\x02"}[group]}
		for range random.IntN(4) {
			start := random.IntN(length + 1)
			g.Spans = append(g.Spans, document.Span{
				Start: int32(start), End: int32(start + random.IntN(length+1-start)), StartChar: random.Int32(), EndChar: random.Int32(),
				Label: vocab.NewLexeme(fmt.Sprint("SPAN", random.IntN(2))), ID: vocab.Lexeme{ID: uint64(random.IntN(2)) << 60},
			})
		}
		x.SpanGroups = append(x.SpanGroups, g)
	}
	return x
}

// Describe spells out all that a document has, so that two can be compared.
func Describe(doc document.Doc) string {
	var all strings.Builder
	fmt.Fprintf(&all, "%q %q %q %#v", doc.ID(), doc.Text(), doc.Meta(), doc.Extras())
	for i, token := range doc.Tokens() {
		fmt.Fprintf(&all, "\n%q %t", token.Text, token.Space)
		for attr := range document.AllAttrs.All() {
			if value := doc.Value(attr, i); value != "" {
				fmt.Fprintf(&all, " %v=%q", attr, value)
			} else if number := doc.Number(attr, i); number != 0 {
				fmt.Fprintf(&all, " %v=%d", attr, number)
			}
		}
	}
	return all.String()
}

// DescribeBatches describes each document of each batch.
func DescribeBatches(batches ...*document.Batch) (all []string) {
	for _, batch := range batches {
		for doc := range batch.Docs() {
			all = append(all, Describe(doc))
		}
	}
	return all
}

// DescribeAll describes the documents up to the first error.
func DescribeAll(docs iter.Seq2[document.Doc, error]) (all []string, err error) {
	for doc, err := range docs {
		if err != nil {
			return all, err
		}
		all = append(all, Describe(doc))
	}
	return all, nil
}
