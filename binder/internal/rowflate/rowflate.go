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
	// maxMatchCells is within DEFLATE's 258 bytes.
	maxMatchCells = 31
	pairBits      = 13
)

// A Compressor holds scratch, and serves one goroutine at a time. The zero value is ready.
type Compressor struct {
	block
	// The row at which each word, and each pair of words by hash, was last seen.
	lastWord  []int32
	lastPair  [1 << pairBits]seenPair
	distances []uint16
	sums      []cellSums

	// For CompressCells: the cell at which each run, by length and hash, was last seen.
	lastRun  *[len(runLengths)][1 << runBits]int32
	prefixes []uint64
}

type seenPair struct {
	hash uint32
	row  int32
}

// Compress takes rows of ORTH and NORM. It returns blocks that are not final and end on a byte, valid until the
// next call, and the Adler-32 of the rows. The result depends only on the tokens.
func (c *Compressor) Compress(t *document.Tokens) (blocks []byte, adler uint32) {
	c.ops, c.literals = c.ops[:0], c.literals[:0]
	for i := range uint32(t.Lexemes.Len()) {
		c.literals = append(c.literals, t.Lexemes.ID(i))
	}
	c.findRepeats(t.Words)
	c.chooseOps(t.Words, t.Norms)
	return c.encode(), c.checksum(t)
}

// Whether a word has been seen lately cannot be guessed, so the loops below choose by arithmetic and not by branching.

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func pick(one, then, otherwise int) int { return otherwise ^ (then^otherwise)&-one }

// findRepeats gives each row the distance to the earlier one that is likeliest to start a long match, or 0.
func (c *Compressor) findRepeats(words []uint32) {
	// Rows count from beyond the window, so that zero is too long ago.
	const firstRow = windowRows + 1
	c.lastWord, c.lastPair = append(c.lastWord[:0], make([]int32, len(c.literals))...), [len(c.lastPair)]seenPair{}
	c.distances = slices.Grow(c.distances[:0], len(words))[:len(words)]
	lastWord, lastPair, distances := c.lastWord, &c.lastPair, c.distances[:len(words)]
	for i, word := range words {
		row, hash := int32(firstRow+i), (word*0x9E3779B1+words[min(i+1, len(words)-1)])*0x85EBCA6B
		pair := &lastPair[hash>>(32-pairBits)]
		byWord, byPair := int(row-lastWord[word]), int(row-pair.row)
		distance := pick(oneIf(pair.hash == hash)&oneIf(byPair <= windowRows), byPair, byWord)
		distances[i] = uint16(distance & -oneIf(distance <= windowRows))
		lastWord[word], *pair = row, seenPair{hash, row}
	}
}

// chooseOps takes each match as far as it goes. After a literal word its empty norm
// is owed, and the next match starts a cell early to cover it.
func (c *Compressor) chooseOps(words, norms []uint32) {
	const mostPerRow = 6
	ops := slices.Grow(c.ops, mostPerRow*(len(words)+1))
	ops, norms = ops[:cap(ops)], norms[:len(words)]
	// The last op is a match of so many cells from so many rows back, or if that is 0, a literal.
	count, back, cells, owed := 0, 0, 0, 0
	for row, word := range words {
		norm, distance := norms[row], int(c.distances[row])
		goesOn := oneIf((words[row-back]^word)|(norms[row-back]^norm) == 0) & oneIf(back != 0) & oneIf(cells < maxMatchCells-1)
		back = pick(goesOn, back, distance)
		from := row - back
		// A row is rare if it is at the start, if a norm is in the way, or if the pair's hash has lied.
		if from < 2 || ((words[from]^word)|norms[from]|norms[from-1]|norms[row-2]|norm)&uint32(goesOn-1) != 0 {
			if owed == 1 {
				count, owed = len(appendZeros(ops[:count], norms, row-1)), 0
			}
			if back == 0 || words[from] != word || norms[from] != norm {
				back, owed, count = 0, oneIf(norm == 0), len(appendLiteral(ops[:count], word))
				if norm != 0 {
					count = len(appendLiteral(ops[:count], norm))
				}
				continue
			}
		}
		isLiteral := oneIf(back == 0)
		ops[count], ops[count+1] = lengthOp(1), distanceOp(2) // the zeros, which only a literal keeps
		count += 2 * (owed&isLiteral - goesOn)
		cells = pick(goesOn, cells, owed) + 2
		literal := int(literalOp(word))
		ops[count], ops[count+1] = op(pick(isLiteral, literal, int(lengthOp(cells)))), op(pick(isLiteral, literal+1, int(distanceOp(2*back))))
		count, owed = count+2, isLiteral
	}
	if c.ops = ops[:count]; owed == 1 {
		c.ops = appendZeros(c.ops, norms, len(words)-1)
	}
}

// appendZeros writes a row's empty norm.
func appendZeros(ops []op, norms []uint32, row int) []op {
	if row > 0 && norms[row-1] == 0 {
		return appendMatch(ops, 2, 1)
	}
	return appendLiteral(ops, 0) // lexeme 0 has the id 0
}

// cellSums are what a cell adds to the two halves of Adler-32.
type cellSums struct{ bytes, running uint16 }

func (c *Compressor) checksum(t *document.Tokens) uint32 {
	c.sums = c.sums[:0]
	for _, id := range c.literals {
		var sums cellSums
		for n := 0; n < cellBytes; id, n = id>>8, n+1 {
			sums.bytes += uint16(id & 0xFF)
			sums.running += sums.bytes
		}
		c.sums = append(c.sums, sums)
	}
	const modulus, rowsBeforeOverflow = 65521, 1 << 20
	low, high := uint64(1), uint64(0)
	for first, sums := 0, c.sums; first < len(t.Words); first += rowsBeforeOverflow {
		words := t.Words[first:min(first+rowsBeforeOverflow, len(t.Words))]
		for row, norm := range t.Norms[first:][:len(words)] {
			word, norm := sums[words[row]], sums[norm]
			high += 2*cellBytes*low + cellBytes*uint64(word.bytes) + uint64(word.running) + uint64(norm.running)
			low += uint64(word.bytes) + uint64(norm.bytes)
		}
		low, high = low%modulus, high%modulus
	}
	return uint32(high<<16 | low)
}
