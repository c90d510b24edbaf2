package clean

// Counting every n-gram of nine sizes exactly would take longer than tokenizing, and most documents are far from
// every threshold. So each measure has an upper bound, from one pass over hashes that never compares or probes. Only a
// document whose bound is over the threshold is counted exactly. A collision of hashes can only raise a bound, so
// no decision depends on the hashes.
//
// datatrove compares n-grams as strings, and joins the words of some with nothing between them, so "a bc" repeats
// "ab c". The hash is therefore of the bytes, wherever words end: the sum of byte[i] × base^i, modulo 2^32. With the running
// sum and base^-i at the start of each word, the hash of any run of words is one subtraction and one multiplication.

import (
	"math/bits"
	"slices"

	"github.com/corpuspack/corpuspack/internal/view"
)

const (
	base        = 0x9E3779B3
	baseInverse = 0x3513DD7B // modulo 2^32
	// spread mixes a hash into 64 bits, of which the high ones depend on all of it.
	spread = 0xD6E8FEB86659FD93
)

// A wordHash has the hash of a word, and the base to the power of plus and minus its length.
type wordHash struct{ sum, power, inverse uint32 }

// hashWord passes over spaces, which a special case may have inside a token, since some n-grams are joined by spaces.
func hashWord(text string) wordHash {
	h := wordHash{0, 1, 1}
	for i := range len(text) {
		if text[i] != ' ' {
			h = wordHash{h.sum + (uint32(text[i])+1)*h.power, h.power * base, h.inverse * baseInverse}
		}
	}
	return h
}

// A boundary is the start of a word or the end of the last, with the hash and the characters of all the words before it.
type boundary struct{ sum, inverse, chars uint32 }

func hashBetween(start, end *boundary) uint64 {
	return uint64((end.sum-start.sum)*start.inverse) * spread
}

// ngrams measures the repetition in one document's words.
type ngrams struct {
	words      words
	boundaries []boundary

	seen    []uint64
	buckets []int
	joined  []byte
	starts  []uint32 // in joined
}

func (g *ngrams) reset(ws words) {
	boundaries := slices.Grow(g.boundaries[:0], len(ws.tokens)+1)[:len(ws.tokens)+1]
	at, power, count := boundary{inverse: 1}, uint32(1), 0
	for _, token := range ws.tokens {
		w := &ws.described[token]
		boundaries[count] = at
		count += int(min(w.chars, 1))
		at = boundary{at.sum + w.hash.sum*power, at.inverse * w.hash.inverse, at.chars + w.chars}
		power *= w.hash.power
	}
	boundaries[count] = at
	g.words, g.boundaries = ws, boundaries[:count+1]
}

// count returns the number of words.
func (g *ngrams) count() int { return len(g.boundaries) - 1 }

// topChars returns the characters in all occurrences of the commonest n-gram, with spaces between its words. There must be n words.
func (g *ngrams) topChars(c *counter, n int) int {
	starts := g.join(c, " ")
	for i := range len(starts) - n {
		c.add(int(starts[i]), int(starts[i+n])-len(" "))
	}
	text, count := c.commonest()
	return length(text) * count
}

// topCharsBound is at least topChars. It adds up the n-grams' characters by hash, in a few buckets, and takes the fullest.
func (g *ngrams) topCharsBound(n int) (bound int) {
	const bucketBits = 8
	g.buckets = slices.Grow(g.buckets[:0], 1<<bucketBits)
	buckets := (*[1 << bucketBits]int)(g.buckets[:1<<bucketBits])
	clear(buckets[:])
	ends := g.boundaries[n:]
	starts := g.boundaries[:len(ends)]
	for i := range ends {
		start, end := &starts[i], &ends[i]
		bucket := &buckets[hashBetween(start, end)>>(64-bucketBits)]
		*bucket += int(end.chars-start.chars) + n - 1
		bound = max(bound, *bucket)
	}
	return bound
}

// repeatedChars returns the characters of the n-grams that have come before, with nothing between their words. After
// each of those, it goes on from its end, and does not remember the n-grams that start inside it.
func (g *ngrams) repeatedChars(c *counter, n int) (chars int) {
	starts := g.join(c, "")
	for i := 0; i+n < len(starts); {
		if c.add(int(starts[i]), int(starts[i+n])) {
			chars += int(g.boundaries[i+n].chars - g.boundaries[i].chars)
			i += n
		} else {
			i++
		}
	}
	return chars
}

// repeatedCharsBound is at least repeatedChars. It counts the characters that are in any n-gram that a Bloom filter may have seen before.
func (g *ngrams) repeatedCharsBound(n int) (bound int) {
	ends := g.boundaries[n:]
	starts := g.boundaries[:len(ends)]
	// An n-gram has three bits in one element, and an element has two n-grams at most, on average.
	indexBits := bits.Len(uint(len(ends) / 2))
	g.seen = slices.Grow(g.seen[:0], 1<<indexBits)[:1<<indexBits]
	clear(g.seen)
	seen, counted := g.seen, uint32(0)
	for i := range ends {
		start, end := &starts[i], &ends[i]
		hash := hashBetween(start, end)
		element := &seen[hash>>32*uint64(len(seen))>>32]
		mask := uint64(1)<<(hash>>20&63) | 1<<(hash>>26&63) | 1<<(hash>>32&63)
		if *element&mask == mask {
			bound += int(end.chars - max(start.chars, counted))
			counted = end.chars
		}
		*element |= mask
	}
	return bound
}

// join starts a counter on the words, each followed by a separator. It returns where each word starts, and where the text ends.
func (g *ngrams) join(c *counter, separator string) []uint32 {
	joined := slices.Grow(g.joined[:0], int(g.boundaries[g.count()].chars)+g.count()*len(separator))
	starts := append(slices.Grow(g.starts[:0], len(g.boundaries)), 0)
	for text := range g.words.texts() {
		joined = append(append(joined, text...), separator...)
		starts = append(starts, uint32(len(joined)))
	}
	g.joined, g.starts = joined, starts
	c.reset(view.String(joined), len(starts))
	return starts
}
