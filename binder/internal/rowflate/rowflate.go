// Package rowflate compresses a DocBin's rows as DEFLATE (RFC 1951).
//
// A general compressor spends its time hashing bytes to rediscover that a row
// of 16 is either a word seen lately or eight random bytes and eight zeros. This
// one is told the words. It never builds the rows, looks for repeats by word
// number, and fits one pair of Huffman codes to the result, which is several
// times faster and a little smaller. Rows of other attributes are matched a whole cell at a time.
package rowflate

import (
	"slices"

	"github.com/corpuspack/corpuspack/document"
)

const (
	cellBytes   = 8 // one id
	windowCells = 32768 / cellBytes
	windowRows  = windowCells / 2
	// maxMatchRows leaves room, within DEFLATE's 258 bytes, for the cell before them.
	maxMatchRows = 15
	pairBits     = 13
)

// An op is a step of the output. It is either a cell spelled out, as literal
// and an index, or a match, as its distance and length in cells.
type op uint32

const (
	literal    op = 1 << 31
	lengthBits    = 5
)

func match(distance, cells int) op { return op(distance<<lengthBits | cells) }

func (o op) split() (distance, cells int) { return int(o >> lengthBits), int(o & (1<<lengthBits - 1)) }

// A Compressor holds scratch, and serves one goroutine at a time. The zero value is ready.
type Compressor struct {
	ops []op
	// The row at which each word, and each pair of words by hash, was last seen.
	lastWord []int32
	lastPair [1 << pairBits]int32
	sums     []cellSums
	out      []byte

	// For CompressCells: the cell at which each run, by length and hash, was last seen.
	lastRun  *[len(runLengths)][1 << runBits]int32
	prefixes []uint64
}

// Compress takes rows of ORTH and NORM. It returns blocks that are not final and end on a byte, valid until the
// next call, and the Adler-32 of the rows. The result depends only on the tokens.
func (c *Compressor) Compress(t *document.Tokens) (blocks []byte, adler uint32) {
	c.findMatches(t.Words, t.Norms, t.Lexemes.Len())
	c.out = appendBlock(c.out[:0], c.ops, t.Lexemes.ID)
	return c.out, c.checksum(t)
}

func (c *Compressor) findMatches(words, norms []uint32, lexemes int) {
	const never = -windowRows - 1
	c.lastWord = slices.Grow(c.lastWord[:0], lexemes)[:lexemes]
	for _, table := range [][]int32{c.lastWord, c.lastPair[:]} {
		for i := range table {
			table[i] = never
		}
	}
	ops := c.ops[:0]
	zerosOwed := false // the previous row's empty norm is not written yet
	for row := 0; row < len(words); {
		from, rows := c.remember(words, row), 0
		if row-from <= windowRows {
			for limit := min(maxMatchRows, len(words)-row); rows < limit && words[from+rows] == words[row+rows] && norms[from+rows] == norms[row+rows]; {
				rows++
			}
		}
		cells := 2 * rows
		if zerosOwed && rows > 0 && from > 0 && norms[from-1] == 0 {
			cells++ // the match can start a cell early
		} else if zerosOwed {
			ops = append(ops, zeros(norms, row-1))
		}

		if rows == 0 {
			ops = append(ops, literal|op(words[row]))
			if zerosOwed = norms[row] == 0; !zerosOwed {
				ops = append(ops, literal|op(norms[row]))
			}
			row++
			continue
		}
		ops, zerosOwed = append(ops, match(2*(row-from), cells)), false
		for end := row + rows; row+1 < end; {
			row++
			c.remember(words, row)
		}
		row++
	}
	if zerosOwed {
		ops = append(ops, zeros(norms, len(words)-1))
	}
	c.ops = ops
}

// remember notes a row, and returns the earlier one that is likeliest to start a long match.
func (c *Compressor) remember(words []uint32, row int) int {
	word, next := words[row], words[min(row+1, len(words)-1)]
	pair := &c.lastPair[(word*0x9E3779B1+next)*0x85EBCA6B>>(32-pairBits)]
	byWord, byPair := int(c.lastWord[word]), int(*pair)
	c.lastWord[word], *pair = int32(row), int32(row)
	if row-byPair <= windowRows && words[byPair] == word && words[byPair+1] == next {
		return byPair
	}
	return byWord
}

// zeros returns the op for a row's empty norm.
func zeros(norms []uint32, row int) op {
	if row > 0 && norms[row-1] == 0 {
		return match(2, 1)
	}
	return literal // lexeme 0 has the id 0
}

// cellSums are what a cell adds to the two halves of Adler-32.
type cellSums struct{ bytes, running uint16 }

func (c *Compressor) checksum(t *document.Tokens) uint32 {
	c.sums = c.sums[:0]
	for i := range uint32(t.Lexemes.Len()) {
		var sums cellSums
		for id, n := t.Lexemes.ID(i), 0; n < cellBytes; id, n = id>>8, n+1 {
			sums.bytes += uint16(id & 0xFF)
			sums.running += sums.bytes
		}
		c.sums = append(c.sums, sums)
	}
	const modulus, rowsBeforeOverflow = 65521, 1 << 20
	low, high := uint64(1), uint64(0)
	for row, index := range t.Words {
		word, norm := c.sums[index], c.sums[t.Norms[row]]
		high += 2*cellBytes*low + cellBytes*uint64(word.bytes) + uint64(word.running) + uint64(norm.running)
		low += uint64(word.bytes) + uint64(norm.bytes)
		if row%rowsBeforeOverflow == 0 {
			low, high = low%modulus, high%modulus
		}
	}
	return uint32(high%modulus<<16 | low%modulus)
}
