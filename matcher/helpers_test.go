package matcher

import (
	"fmt"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/tokenizer"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func english(t *testing.T) *tokenizer.Rules {
	t.Helper()
	return must(tokenizer.Load("en"))
}

func compileWith(t *testing.T, file string, o Options) *Matcher {
	t.Helper()
	patterns, err := Parse([]byte(file))
	if err != nil {
		t.Fatalf("%v\n%.1000s", err, file)
	}
	return must(patterns.Compile(o))
}

// compile labels the patterns A, B and so on.
func compile(t *testing.T, patterns ...string) *Matcher {
	t.Helper()
	var file strings.Builder
	for i, pattern := range patterns {
		fmt.Fprintf(&file, `{"label": "%c", "pattern": %s}`+"\n", 'A'+i, pattern)
	}
	return compileWith(t, file.String(), Options{Rules: english(t)})
}

// spaced returns a document for each text, whose tokens are its words.
func spaced(texts ...string) *document.Batch {
	b := document.NewBuilder()
	for _, text := range texts {
		for word := range strings.FieldsSeq(text) {
			b.Add(document.Token{Text: word, Space: true})
		}
		b.End("doc", "", document.Extras{})
	}
	return b.Batch()
}

func allMatches(t *testing.T, m *Matcher, batch *document.Batch) (all []Match) {
	t.Helper()
	for match, err := range m.Matches(batch) {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, match)
	}
	return all
}

// entitiesIn returns those of a batch, with their labels.
func entitiesIn(batch *document.Batch) (all []Match) {
	for n := range batch.Len() {
		for doc, i := batch.Doc(n), 0; i < doc.Len(); i++ {
			switch doc.Number(document.EntIOB, i) {
			case document.IOBBegin:
				all = append(all, Match{n, i, i + 1, doc.Value(document.EntType, i), doc.Value(document.EntID, i)})
			case document.IOBInside:
				all[len(all)-1].End++
			}
		}
	}
	return all
}

func describe(matches []Match) string {
	var parts []string
	for _, m := range matches {
		parts = append(parts, fmt.Sprintf("%s%s %d:%d", m.Label, m.ID, m.Start, m.End))
	}
	return strings.Join(parts, ", ")
}
