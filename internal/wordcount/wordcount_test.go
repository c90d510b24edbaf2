package wordcount

import (
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/testing/doctest"
	"github.com/corpuspack/corpuspack/vocab"
)

// rank deals the batches out to three tallies, the last batch first.
func rank(t *testing.T, batches []*document.Batch, memory int) (words []Word) {
	counter := NewCounter()
	defer counter.Close()
	counter.memory = memory
	tallies := []*Tally{counter.NewTally(), counter.NewTally(), counter.NewTally()}
	var err error
	for i, batch := range slices.Backward(batches) {
		err = errors.Join(err, tallies[i%len(tallies)].Add(batch, int64(i)<<32))
	}
	for _, tally := range tallies {
		err = errors.Join(err, tally.Flush())
	}
	ranking, rankErr := counter.Rank(t.Context())
	if err = errors.Join(err, rankErr); err != nil {
		t.Fatal(err)
	}
	defer ranking.Close()
	for word, err := range ranking.All() {
		if err != nil {
			t.Fatal(err)
		}
		words = append(words, word)
	}
	if ranking.Types != int64(len(words)) {
		t.Errorf("%d words count as %d types", len(words), ranking.Types)
	}
	return words
}

func TestCountsAreExactInAnyMemory(t *testing.T) {
	random, counted := rand.New(rand.NewPCG(1, 2)), map[string]Word{}
	var batches []*document.Batch
	for i := range 30 {
		batch, place := doctest.Random(random, 10, document.AllAttrs), int64(i)<<32
		for doc := range batch.Docs() {
			seen := map[string]bool{}
			for _, token := range doc.Tokens() {
				word := cmp.Or(counted[token.Text], Word{Text: token.Text, First: place})
				word.Tokens++
				if !seen[token.Text] {
					word.Documents++
				}
				counted[token.Text], seen[token.Text] = word, true
				place++
			}
		}
		batches = append(batches, batch)
	}
	want := slices.SortedFunc(maps.Values(counted), func(a, b Word) int {
		return cmp.Or(cmp.Compare(b.Tokens, a.Tokens), strings.Compare(a.Text, b.Text))
	})
	for _, memory := range []int{0, 5000, defaultMemory} {
		if got := rank(t, batches, memory); !slices.Equal(got, want) {
			t.Errorf("in %d bytes, %d words came out as %d, or with other counts", memory, len(want), len(got))
		}
	}
}

// A pack spells out a rare word each time, so its batches' tables repeat words.
func TestAWordThatATableRepeatsIsOneWord(t *testing.T) {
	table := vocab.NewLexemes(2)
	words := []uint32{table.Append(vocab.NewLexeme("a")), table.Append(vocab.NewLexeme("a"))}
	batch := document.NewBatch(document.Record{Text: "aa"}).WithTokens(&document.Tokens{Lexemes: table, Ends: []uint32{2}, Words: words})
	if got := rank(t, []*document.Batch{batch}, defaultMemory); !slices.Equal(got, []Word{{"a", 2, 1, 0}}) {
		t.Errorf("got %v", got)
	}
}
