package wordcount

import (
	"cmp"
	"math"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// A Tally counts batches for a [Counter], and serves one goroutine at a time.
type Tally struct {
	counter *Counter
	strings *vocab.StringStore
	counts  []count // by index in strings
	bytes   int
	inBatch []batchCount // by index in the batch's table
}

type count struct {
	tokens, documents, first int64
	inBatch                  uint32 // the first index that has the word in the present batch, or 0
}

// A batchCount is small, so that those of a batch's words stay in the processor's cache.
type batchCount struct{ tokens, documents, first, lastDocument uint32 }

// NewTally returns an empty tally.
func (c *Counter) NewTally() *Tally { return &Tally{counter: c, strings: vocab.NewStringStore()} }

// Add counts a tokenized batch. Its tokens have consecutive places, from the one given.
func (t *Tally) Add(batch *document.Batch, place int64) error {
	tokens := batch.Tokens()
	indexes := t.strings.AddAll(tokens.Lexemes)
	for index := len(t.counts); index < t.strings.Lexemes().Len(); index++ {
		t.counts = append(t.counts, count{first: math.MaxInt64})
		t.bytes += bytesPerWord + 2*len(t.strings.Lexemes().Text(uint32(index)))
	}
	t.countBatch(tokens, t.firstIndexes(indexes))
	for i, found := range t.inBatch {
		c := &t.counts[indexes[i]]
		c.inBatch = 0
		if found.tokens > 0 {
			c.tokens += int64(found.tokens)
			c.documents += int64(found.documents)
			c.first = min(c.first, place+int64(found.first))
		}
	}
	if t.bytes > t.counter.memory {
		return t.Flush()
	}
	return nil
}

// firstIndexes maps each index of a batch's table to the first with the same word, since a table may repeat one.
func (t *Tally) firstIndexes(indexes []uint32) []uint32 {
	first := make([]uint32, len(indexes))
	for i, index := range indexes {
		c := &t.counts[index]
		c.inBatch = cmp.Or(c.inBatch, uint32(i))
		first[i] = c.inBatch
	}
	return first
}

// countBatch counts a batch's words into inBatch. It goes backwards, so that the last place it stores for a word is the
// earliest.
func (t *Tally) countBatch(tokens *document.Tokens, firstIndexes []uint32) {
	counts := slices.Grow(t.inBatch[:0], len(firstIndexes))[:len(firstIndexes)]
	clear(counts)
	for doc := len(tokens.Ends); doc > 0; doc-- {
		start, end := tokens.Bounds(doc - 1)
		for i := end - 1; i >= start; i-- {
			c := &counts[firstIndexes[tokens.Words[i]]]
			documents := c.documents
			if c.lastDocument != uint32(doc) {
				documents++
			}
			*c = batchCount{c.tokens + 1, documents, uint32(i), uint32(doc)}
		}
	}
	t.inBatch = counts
}

// Flush hands the counts to the counter, and empties the tally.
func (t *Tally) Flush() error {
	words := make([]Word, 0, len(t.counts))
	for i, c := range t.counts {
		if c.tokens > 0 { // norms and labels are among the strings too
			words = append(words, Word{t.strings.Lexemes().Text(uint32(i)), c.tokens, c.documents, c.first})
		}
	}
	t.strings, t.counts, t.bytes = vocab.NewStringStore(), t.counts[:0], 0
	return t.counter.AddAll(words)
}
