package wordcount

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// batchesOf makes a batch of every three documents. Its table repeats words, as a pack's does.
func batchesOf(docs [][]string) Batches {
	return func(yield func(*document.Batch, error) bool) {
		for some := range slices.Chunk(docs, 3) {
			tokens := &document.Tokens{Lexemes: vocab.NewLexemes(0)}
			for _, words := range some {
				for _, word := range words {
					tokens.Words = append(tokens.Words, tokens.Lexemes.Append(vocab.NewLexeme(word)))
				}
				tokens.Ends = append(tokens.Ends, uint32(len(tokens.Words)))
			}
			if !yield(document.NewBatch(make([]document.Record, len(some))...).WithTokens(tokens), nil) {
				return
			}
		}
	}
}

// plainNGrams counts in maps.
func plainNGrams(docs [][]string, n int) []NGram {
	words, found, tokens := map[string]float64{}, map[string]NGram{}, 0.0
	for _, doc := range docs {
		seen := map[string]bool{}
		for i, word := range doc {
			words[word]++
			if tokens++; i+n <= len(doc) {
				key := fmt.Sprintf("%q", doc[i:i+n])
				ngram := found[key]
				ngram.Words = doc[i : i+n]
				if ngram.Count++; !seen[key] {
					ngram.Documents++
				}
				found[key], seen[key] = ngram, true
			}
		}
	}
	ngrams := slices.SortedFunc(maps.Values(found), func(a, b NGram) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), slices.Compare(a.Words, b.Words))
	})
	for i, ngram := range ngrams {
		expected := tokens
		for _, word := range ngram.Words {
			expected *= words[word] / tokens
		}
		ngrams[i].PMI = math.Log2(float64(ngram.Count) / expected)
	}
	return ngrams
}

func sameNGram(a, b NGram) bool {
	return slices.Equal(a.Words, b.Words) && a.Count == b.Count && a.Documents == b.Documents && math.Abs(a.PMI-b.PMI) < 1e-9
}

func TestNGramsAreExactInAnyMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	common := []string{"a", "a b", "b", "ab", " ", "\x00", "a\x00", "\U0010FFFF", strings.Repeat("long", 400)}
	docs := make([][]string, 40)
	for i := range docs {
		for range random.IntN(random.IntN(300) + 1) {
			word := common[random.IntN(random.IntN(len(common))+1)]
			if random.IntN(3) == 0 {
				word = fmt.Sprint("rare", random.IntN(600))
			}
			docs[i] = append(docs[i], word)
		}
	}
	for _, n := range []int{2, 3, MaxN} {
		all := plainNGrams(docs, n)
		for _, job := range []ngramJob{{n, math.MaxInt64, 0}, {n, math.MaxInt64, 3000}, {n, math.MaxInt64, 1 << 20}, {n, 1, 3000}, {n, 7, 3000}, {n, 400, 1 << 20}} {
			var got []NGram
			err := job.run(t.Context(), batchesOf(docs), func(ngram NGram, _ error) bool {
				ngram.Words = slices.Clone(ngram.Words)
				got = append(got, ngram)
				return true
			})
			if want := all[:min(job.top, int64(len(all)))]; err != nil || !slices.EqualFunc(got, want, sameNGram) {
				t.Errorf("%+v: %d n-grams came out as %d, or with other figures; error: %v", job, len(want), len(got), err)
			}
		}
	}
}

func TestLowerJoinsWordsThatDifferInCase(t *testing.T) {
	var got []NGram
	for ngram, err := range NGrams(t.Context(), Lower(batchesOf([][]string{{"ΟΔΟΣ", "A"}, {"οδος", "a"}, {"a"}})), 2, 5) {
		if got = append(got, ngram); err != nil {
			t.Fatal(err)
		}
	}
	if want := []NGram{{[]string{"οδος", "a"}, 2, 2, math.Log2(5.0 / 3)}}; !slices.EqualFunc(got, want, sameNGram) {
		t.Errorf("got %v, want %v", got, want)
	}
}
