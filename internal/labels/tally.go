package labels

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/match"
)

// Top returns the labels that have the highest score, if that is above 0.
func Top(cats []document.Cat) (top []string) {
	highest := 0.0
	for _, cat := range cats {
		if cat.Score > highest {
			top, highest = top[:0], cat.Score
		}
		if cat.Score == highest && highest > 0 && !slices.Contains(top, cat.Label) {
			top = append(top, cat.Label)
		}
	}
	return top
}

// Count enters a document's top labels in a tally whose maps are its own.
func Count(t *document.LabelTally, top []string) {
	t.Documents++
	if len(top) == 0 {
		t.Uncategorized++
		return
	}
	for i, label := range top {
		t.Cats[label]++
		if i > 0 {
			t.Tied[label]++
		}
	}
	t.Add(document.LabelTally{Runs: 1, First: top[0], Last: top[0]})
}

// NewTally returns an empty tally for [Count].
func NewTally() document.LabelTally {
	return document.LabelTally{Cats: map[string]int64{}, Tied: map[string]int64{}, Entities: map[string]int64{}, Spans: map[string]int64{}}
}

func tally(all []document.Labels, hasCats bool) document.LabelTally {
	t := NewTally()
	for _, labels := range all {
		for _, e := range labels.Entities {
			t.Entities[e.Label]++
		}
		for _, e := range labels.Spans {
			t.Spans[e.Label]++
		}
		if labels.LacksField {
			t.LackingField++
		}
		if hasCats {
			Count(&t, Top(labels.Cats))
		}
	}
	return t
}

// countWhitespace enters the entities whose first or last token is white space, which spacy debug data calls invalid.
func countWhitespace(t *document.LabelTally, batch *document.Batch, ranges [][]tokenRange) {
	tokens := batch.Tokens()
	isSpace := func(i int) bool {
		return strings.TrimLeftFunc(tokens.Lexemes.Text(tokens.Words[i]), match.IsSpace) == ""
	}
	for doc, found := range batch.Labels() {
		start, _ := tokens.Bounds(doc)
		for n, r := range ranges[doc] {
			if !isSpace(start+r.first) && !isSpace(start+r.end-1) {
				continue
			}
			t.Whitespace++
			if t.FirstWhitespace == nil {
				place, e := found.Place, found.Entities[n]
				place.Cause = fmt.Sprintf("the span %s is %.60q", describe(e), between(batch.Doc(doc).Text(), e.Start, e.End))
				t.FirstWhitespace = &place
			}
		}
	}
}

// ByCount returns the labels by falling count, and then by their bytes.
func ByCount(counts map[string]int64) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), strings.Compare(a, b))
	})
}
