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
	"iter"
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

// A cursor goes through a document's words.
type cursor struct {
	at    boundary
	power uint32 // the inverse of at.inverse
}

var firstWord = cursor{boundary{inverse: 1}, 1}

// advance appends the start of each word among some tokens, and the end of the last.
func (c *cursor) advance(dst []boundary, tokens []uint32, described []word) []boundary {
	at, power, count := c.at, c.power, len(dst)
	dst = slices.Grow(dst, len(tokens)+1)[:count+len(tokens)+1]
	for _, token := range tokens {
		w := &described[token]
		dst[count] = at
		count += int(min(w.chars, 1))
		at = boundary{at.sum + w.hash.sum*power, at.inverse * w.hash.inverse, at.chars + w.chars}
		power *= w.hash.power
	}
	dst[count], c.at, c.power = at, at, power
	return dst[:count+1]
}

// windowTokens bounds the boundaries that are held at once.
const windowTokens = 1 << 16

// ngrams measures the repetition in one document's words.
type ngrams struct {
	words        words
	count, chars int // of the words
	// window is the most tokens whose boundaries are kept. Those of a longer document are made again for each pass.
	window     int
	boundaries []boundary

	seen   []uint64
	joined []byte
	starts []uint32 // in joined
}

func (g *ngrams) reset(ws words, window int) {
	g.words, g.window, g.count, g.chars = ws, window, 0, 0
	c := firstWord
	for tokens := range slices.Chunk(ws.tokens, window) {
		g.boundaries = c.advance(g.boundaries[:0], tokens, ws.described)
		g.count, g.chars = g.count+len(g.boundaries)-1, int(c.at.chars)
	}
}

// all yields the starts and the ends of every n-gram, in order and in one or more runs. There must be n words.
func (g *ngrams) all(n int) iter.Seq2[[]boundary, []boundary] {
	return func(yield func(starts, ends []boundary) bool) {
		if len(g.words.tokens) <= g.window {
			yield(g.boundaries[:len(g.boundaries)-n], g.boundaries[n:])
			return
		}
		c, open := firstWord, g.boundaries[:0] // the starts of the n-grams that have not ended yet
		for tokens := range slices.Chunk(g.words.tokens, g.window) {
			b := c.advance(open, tokens, g.words.described)
			ended := max(len(b)-n, 0)
			if ended > 0 && !yield(b[:ended], b[n:]) {
				return
			}
			open = append(b[:0], b[ended:len(b)-1]...)
		}
	}
}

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
func (g *ngrams) topCharsBound(n int) int {
	var totals buckets
	for starts, ends := range g.all(n) {
		totals.add(starts, ends, n-1)
	}
	return slices.Max(totals[:])
}

type buckets [256]int

func (b *buckets) add(starts, ends []boundary, spaces int) {
	for i := range ends {
		start, end := &starts[i], &ends[i]
		b[hashBetween(start, end)>>56] += int(end.chars-start.chars) + spaces
	}
}

// repeatedChars returns the characters of the n-grams that have come before, with nothing between their words. After
// each of those, it goes on from its end, and does not remember the n-grams that start inside it.
func (g *ngrams) repeatedChars(c *counter, n int) (chars int) {
	starts := g.join(c, "")
	for i := 0; i+n < len(starts); {
		if c.add(int(starts[i]), int(starts[i+n])) {
			chars += length(c.text[starts[i]:starts[i+n]])
			i += n
		} else {
			i++
		}
	}
	return chars
}

// repeatedCharsBound is at least repeatedChars, since it remembers every n-gram and passes over none.
func (g *ngrams) repeatedCharsBound(n int) int {
	size := g.count/2 + 1
	g.seen = slices.Grow(g.seen[:0], size)[:size]
	clear(g.seen)
	cover := coverage{seen: g.seen}
	for starts, ends := range g.all(n) {
		cover.add(starts, ends)
	}
	return int(cover.chars)
}

// coverage counts the characters that are in any n-gram that may have been seen before.
type coverage struct {
	seen           []uint64 // a Bloom filter, in which an n-gram has three bits of one element
	chars, counted uint32   // counted is where the last such n-gram has ended
}

func (c *coverage) add(starts, ends []boundary) {
	seen := c.seen
	for i := range ends {
		start, end := &starts[i], &ends[i]
		hash := hashBetween(start, end)
		element := &seen[hash>>32*uint64(len(seen))>>32]
		mask := uint64(1)<<(hash>>20&63) | 1<<(hash>>26&63) | 1<<(hash>>32&63)
		if *element&mask == mask {
			c.chars += end.chars - max(start.chars, c.counted)
			c.counted = end.chars
		}
		*element |= mask
	}
}

// join starts a counter on the words, each followed by a separator. It returns where each word starts, and where the text ends.
func (g *ngrams) join(c *counter, separator string) []uint32 {
	joined := slices.Grow(g.joined[:0], g.chars+g.count*len(separator))
	starts := append(slices.Grow(g.starts[:0], g.count+1), 0)
	for text := range g.words.texts() {
		joined = append(append(joined, text...), separator...)
		starts = append(starts, uint32(len(joined)))
	}
	g.joined, g.starts = joined, starts
	c.reset(view.String(joined), len(starts))
	return starts
}
