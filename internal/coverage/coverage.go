// Package coverage counts how much of a corpus has rows in a table of vectors.
package coverage

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vectors"
)

const (
	// maxTracked bounds the word types and the unknown words that a Tally remembers.
	maxTracked = 1 << 20
	// A longer word is never listed among the commonest.
	maxListedBytes = 100
	listedWords    = 20
)

// A Tally works out [vectors.Coverage] in bounded memory. The zero value is empty. Its
// fields are exported only so that it can be encoded.
type Tally struct {
	Tokens, KnownTokens, KnownInLower, UnknownSpace int64
	// Hashes holds the smallest hashes of the types, ascending, which are a fair
	// sample of them. The lowest bit says whether the type is known.
	Hashes  []uint64
	Unknown map[string]int64
}

// NewTally counts a batch, which must have vectors.
func NewTally(batch *document.Batch) *Tally {
	tokens, matches := batch.Tokens(), batch.Vectors().Words
	counts := make([]uint32, len(matches))
	for _, word := range tokens.Words {
		counts[word]++
	}
	t := &Tally{Tokens: int64(len(tokens.Words)), Hashes: make([]uint64, 0, len(counts)), Unknown: map[string]int64{}}
	for i, count := range counts {
		if count == 0 {
			continue
		}
		word := tokens.Lexemes.Text(uint32(i))
		hash := mix(tokens.Lexemes.ID(uint32(i))) &^ 1
		if matches[i].Known {
			t.KnownTokens += int64(count)
			hash |= 1
		} else if strings.TrimSpace(word) == "" {
			t.UnknownSpace += int64(count)
		} else if len(word) <= maxListedBytes {
			t.Unknown[strings.Clone(word)] += int64(count)
		}
		if matches[i].KnownInLower {
			t.KnownInLower += int64(count)
		}
		t.Hashes = append(t.Hashes, hash)
	}
	slices.Sort(t.Hashes)
	t.Hashes = slices.Compact(t.Hashes)
	t.Hashes = t.Hashes[:min(len(t.Hashes), maxTracked)]
	return t
}

// Add adds another tally, which it leaves as it is. The same tallies in the same order give the same result.
func (t *Tally) Add(other *Tally) {
	t.Tokens += other.Tokens
	t.KnownTokens += other.KnownTokens
	t.KnownInLower += other.KnownInLower
	t.UnknownSpace += other.UnknownSpace
	t.Hashes = smallestOf(t.Hashes, other.Hashes)
	if t.Unknown == nil {
		t.Unknown = map[string]int64{}
	}
	for word, count := range other.Unknown {
		t.Unknown[word] += count
	}
	if len(t.Unknown) > maxTracked {
		kept := t.commonest(maxTracked / 4)
		clear(t.Unknown)
		for _, w := range kept {
			t.Unknown[w.Word] = w.Count
		}
	}
}

// smallestOf returns the start of the union of two ascending lists.
func smallestOf(a, b []uint64) []uint64 {
	union := make([]uint64, 0, min(len(a)+len(b), maxTracked))
	for _, hash := range b {
		smaller := 0
		for smaller < len(a) && a[smaller] < hash {
			smaller++
		}
		union = append(union, a[:smaller]...)
		a = a[smaller:]
		if len(union) >= maxTracked {
			break
		}
		if len(a) == 0 || a[0] != hash {
			union = append(union, hash)
		}
	}
	union = append(union, a...)
	return union[:min(len(union), maxTracked)]
}

func (t *Tally) commonest(n int) []vectors.WordCount {
	// Sorting the counts alone is fast, and rules out most words.
	counts, words := slices.Sorted(maps.Values(t.Unknown)), []vectors.WordCount{}
	for word, count := range t.Unknown {
		if count >= counts[max(len(counts)-n, 0)] {
			words = append(words, vectors.WordCount{Word: word, Count: count})
		}
	}
	slices.SortFunc(words, func(a, b vectors.WordCount) int {
		if a.Count != b.Count {
			return cmp.Compare(b.Count, a.Count)
		}
		return strings.Compare(a.Word, b.Word)
	})
	return slices.Clone(words[:min(n, len(words))])
}

// Coverage returns the figures.
func (t *Tally) Coverage() vectors.Coverage {
	c := vectors.Coverage{
		Tokens: t.Tokens, KnownTokens: t.KnownTokens, KnownInLower: t.KnownInLower, UnknownSpace: t.UnknownSpace,
		Types: int64(len(t.Hashes)), Unknown: t.commonest(listedWords),
	}
	for _, hash := range t.Hashes {
		c.KnownTypes += int64(hash & 1)
	}
	c.Estimated = len(t.Hashes) == maxTracked
	if c.Estimated {
		scale := math.MaxUint64 / float64(t.Hashes[maxTracked-1])
		c.Types = int64(float64(c.Types) * scale)
		c.KnownTypes = int64(float64(c.KnownTypes) * scale)
	}
	return c
}

// mix spreads ids evenly, since those of spaCy's symbols are consecutive.
func mix(id uint64) uint64 { return id * 0x9E3779B97F4A7C15 }
