package labels

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// An Alignment says what becomes of a span that misses the edges of tokens, as in spaCy's char_span.
type Alignment string

// The alignments. The zero value is Strict.
const (
	Strict   Alignment = "strict"   // it is a fault
	Contract Alignment = "contract" // it takes the tokens that lie wholly in it
	Expand   Alignment = "expand"   // it takes the tokens that it touches
)

// Validate reports an alignment that is not known.
func (a Alignment) Validate() error {
	if !slices.Contains([]Alignment{"", Strict, Contract, Expand}, a) {
		return fmt.Errorf("--align %q is not known; use strict, contract or expand", a)
	}
	return nil
}

// A tokenRange is the tokens from first up to end.
type tokenRange struct{ first, end int }

// tokenEdges has where each token of a document starts and ends, in code points.
type tokenEdges struct{ starts, ends []int }

func (t *tokenEdges) measure(doc document.Doc) {
	t.starts, t.ends = t.starts[:0], t.ends[:0]
	at := 0
	for _, token := range doc.Tokens() {
		t.starts = append(t.starts, at)
		at += utf8.RuneCountInString(token.Text)
		t.ends = append(t.ends, at)
		if token.Space {
			at++
		}
	}
}

// countBelow returns how many of the sorted edges are less than an offset.
func countBelow(edges []int, offset int) int {
	count, _ := slices.BinarySearch(edges, offset)
	return count
}

// align returns the tokens of each entity, which are sorted by their starts.
func (t *tokenEdges) align(doc document.Doc, entities []document.Entity, how Alignment) (ranges []tokenRange, _ error) {
	if len(entities) > 0 {
		t.measure(doc)
	}
	for i, e := range entities {
		r, err := t.find(doc, e, how)
		if err != nil {
			return nil, err
		}
		if i > 0 && r.first < ranges[i-1].end {
			return nil, fmt.Errorf("the spans %s and %s overlap, and a token can be in only one entity; remove one, or read them with --spans-key", describe(entities[i-1]), describe(e))
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}

// group returns spans that may overlap as the group [spanGroupKey].
func (t *tokenEdges) group(doc document.Doc, spans []document.Entity, how Alignment) (document.SpanGroup, error) {
	group := document.SpanGroup{Name: spanGroupKey, Keys: []string{spanGroupKey}}
	if len(spans) > 0 {
		t.measure(doc)
	}
	for _, e := range spans {
		r, err := t.find(doc, e, how)
		if err != nil {
			return group, err
		}
		group.Spans = append(group.Spans, document.Span{
			Start: int32(r.first), End: int32(r.end), StartChar: int32(t.starts[r.first]), EndChar: int32(t.ends[r.end-1]),
			Label: vocab.NewLexeme(e.Label), KBID: vocab.NewLexeme(""), ID: vocab.NewLexeme(""),
		})
	}
	return group, nil
}

// find returns the tokens of a span of the document that was measured last.
func (t *tokenEdges) find(doc document.Doc, e document.Entity, how Alignment) (tokenRange, error) {
	r := tokenRange{countBelow(t.starts, e.Start), countBelow(t.ends, e.End+1)}
	touched := tokenRange{countBelow(t.ends, e.Start+1), countBelow(t.starts, e.End)}
	switch {
	case touched.first >= touched.end:
		return r, fmt.Errorf("the span %s is only a space; correct its offsets", describe(e))
	case how == Expand:
		return touched, nil
	case how != Contract && (r != touched || t.starts[r.first] != e.Start || t.ends[r.end-1] != e.End):
		return r, fmt.Errorf("the span %s is %.60q, and the tokens there are %.60q; correct its offsets, or pass --align expand or contract",
			describe(e), between(doc.Text(), e.Start, e.End), between(doc.Text(), t.starts[touched.first], t.ends[touched.end-1]))
	case r.first >= r.end:
		return r, fmt.Errorf("the span %s is %.60q, which holds no whole token; correct its offsets, or pass --align expand", describe(e), between(doc.Text(), e.Start, e.End))
	}
	return r, nil
}
