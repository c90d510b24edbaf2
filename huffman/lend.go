package huffman

import (
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// lentTokens is the size of a batch that is lent. Its columns then stay in the processor's cache.
const lentTokens = 16 << 10

// maxLentBytes bounds the spelled words that a table gathers before it is replaced.
const maxLentBytes = 2 << 20

// lentColumns are what a buffer needs in order to lend its own columns as a batch.
type lentColumns struct {
	// table is the dictionary, and then the words that any batch so far has spelled. It is nil in a buffer that does not lend.
	table *vocab.Lexemes
	norms []uint32 // all 0

	focus   *focusTable // nil unless tokens may be left out
	entries []uint8     // those of the focus, and then those of the current document's spelled words
	spelled []uint32    // the indexes of those words in the table, or 0
}

// wordBuffer returns an empty buffer that lends its batches, which is to be put back in p.wordBuffers.
func (p *Packer) wordBuffer() *Buffer {
	b := p.wordBuffers.Get().(*Buffer)
	b.empty()
	b.detail = document.WordsOnly
	if words := p.dictionary.words; b.lent.table == nil || b.lent.table.TextBytes() > len(words.texts)+maxLentBytes {
		b.lent.table = words.lexemes()
	}
	return b
}

// lend gives the documents that are gathered to yield, and then empties the buffer.
func (b *Buffer) lend(yield func(*document.Batch, error) bool) bool {
	defer b.empty()
	b.lent.norms = slices.Grow(b.lent.norms[:0], len(b.words))[:len(b.words)]
	t := &document.Tokens{Lexemes: b.lent.table, Ends: b.ends, Words: b.words, Norms: b.lent.norms, Spaces: b.spaces, OmitNorms: true}
	return yield(b.batch.WithTokens(t), nil)
}
