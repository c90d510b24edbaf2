package dataset

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/doctest"
)

func TestWordCountsAreExactInAnyMemory(t *testing.T) {
	random, counted := rand.New(rand.NewPCG(1, 2)), map[string]WordCount{}
	var batches []*document.Batch
	for range 30 {
		batch := doctest.Random(random, 10, document.AllAttrs)
		for doc := range batch.Docs() {
			seen := map[string]int64{}
			for _, token := range doc.Tokens() {
				seen[token.Text]++
			}
			for word, tokens := range seen {
				counted[word] = WordCount{word, counted[word].Tokens + tokens, counted[word].Documents + 1}
			}
		}
		batches = append(batches, batch)
	}
	want := slices.SortedFunc(maps.Values(counted), func(a, b WordCount) int {
		return cmp.Or(cmp.Compare(b.Tokens, a.Tokens), strings.Compare(a.Text, b.Text))
	})
	for _, memory := range []int{0, 5000, wordsMemory} {
		counts, err := countWords(t.Context(), func(yield func(*document.Batch, error) bool) {
			for _, batch := range batches {
				if !yield(batch, nil) {
					return
				}
			}
		}, memory)
		if err != nil {
			t.Fatal(err)
		}
		var got []WordCount
		for count, readErr := range counts.All() {
			got, err = append(got, count), cmp.Or(err, readErr)
		}
		if counts.Close(); err != nil || !slices.Equal(got, want) || counts.Types != int64(len(want)) {
			t.Errorf("in %d bytes, %d words came out as %d (%v)", memory, len(want), len(got), err)
		}
	}
}
