// Package rowflate compresses a DocBin's rows as DEFLATE (RFC 1951).
//
// A general compressor spends its time hashing bytes to rediscover that a row
// of 16 is either a word seen lately or eight random bytes and eight zeros. This
// one is told the words. It never builds the rows, looks for repeats by word
// number, and fits one pair of Huffman codes to the result, which is several
// times faster and a little smaller. Rows of other attributes are matched a whole cell at a time.
package rowflate

import (
	"math"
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
	keys      []uint32
	normed    []row // by key, less the number of lexemes
	keysOf    map[row]uint32
	distances []uint16
	starts    []int32
	sums      []rowSums

	// For CompressCells.
	runs     *runTables
	prefixes []uint64
}

type row struct{ word, norm uint32 }

type seenPair struct {
	key, hash uint32
	time      int32
}

// Compress takes rows of ORTH and NORM. It returns blocks that are not final and end on a byte, valid until the
// next call, and the Adler-32 of the rows. The result depends only on the tokens.
func (c *Compressor) Compress(t *document.Tokens) (blocks []byte, adler uint32) {
	c.ops, c.literals = c.ops[:0], c.literals[:0]
	for i := range uint32(t.Lexemes.Len()) {
		c.literals = append(c.literals, t.Lexemes.ID(i))
	}
	c.numberRows(t.Words, t.Norms)
	c.findRepeats()
	c.extendMatches()
	c.chooseOps()
	return c.encode(), c.checksum()
}

// Whether a word has been seen lately cannot be predicted, so the loops below choose by arithmetic and not by branching.

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func pick(one, then, otherwise int) int { return otherwise ^ (then^otherwise)&-one }

// firstRow is the place of the first among the keys. Those before it are no row, and count as having a norm.
const firstRow, noRow = 2, math.MaxUint32

// numberRows gives each distinct row a key: its word, or if it has a norm, a number above all the words.
func (c *Compressor) numberRows(words, norms []uint32) {
	c.keys = append(append(append(c.keys[:0], noRow, noRow), words...), noRow)
	c.normed = c.normed[:0]
	c.keysOf = map[row]uint32{}
	for i, norm := range norms {
		if r := (row{words[i], norm}); norm != 0 {
			if c.keysOf[r] == 0 {
				c.keysOf[r] = uint32(len(c.literals) + len(c.normed))
				c.normed = append(c.normed, r)
			}
			c.keys[firstRow+i] = c.keysOf[r]
		}
	}
}

// findRepeats gives each row the distance to an equal one that is likeliest to start a long match, or 0.
func (c *Compressor) findRepeats() {
	c.lastWord = append(c.lastWord[:0], make([]int32, len(c.literals)+len(c.normed))...)
	c.lastPair = [len(c.lastPair)]seenPair{}
	c.distances = slices.Grow(c.distances[:0], len(c.keys))[:len(c.keys)]
	keys, lastWord, lastPair, distances := c.keys, c.lastWord, &c.lastPair, c.distances[:len(c.keys)]
	for i := firstRow; i < len(keys)-1; i++ {
		// Times start late, so that zero is too long ago.
		key, now := keys[i], int32(windowRows+i)
		hash := (key*0x9E3779B1 + keys[i+1]) * 0x85EBCA6B
		pair, word := &lastPair[hash>>(32-pairBits)], &lastWord[key]
		distance := now - *word
		if byPair := now - pair.time; (pair.key^key)|uint32(windowRows-byPair)>>31|(pair.hash^hash) == 0 {
			distance = byPair
		}
		if distance > windowRows {
			distance = 0
		}
		distances[i] = uint16(distance)
		*word = now
		*pair = seenPair{key, hash, now}
	}
}

// extendMatches takes each match as far as it goes, and lists the rows at which a match or a literal starts.
func (c *Compressor) extendMatches() {
	c.starts = slices.Grow(c.starts[:0], len(c.keys))[:len(c.keys)]
	keys, distances, starts := c.keys, c.distances[:len(c.keys)], c.starts
	var count, back, room int
	for i := firstRow; i < len(keys)-1; i++ {
		goesOn := oneIf(keys[i-back] == keys[i]) & oneIf(room > 0)
		distance := int(distances[i])
		back = pick(goesOn, back, distance)
		room = pick(goesOn, room-1, oneIf(distance != 0)*(maxMatchCells/2-1))
		starts[count], count = int32(i), count+1-goesOn
	}
	c.starts = append(starts[:count], int32(len(keys)-1))
}

// chooseOps turns the matches and literals into ops. It holds back the empty norm after a literal word,
// which is then owed, since a match that follows can start a cell early to cover it.
func (c *Compressor) chooseOps() {
	const mostPerStart = 6
	ops := slices.Grow(c.ops, mostPerStart*len(c.starts))
	ops = ops[:cap(ops)]
	keys, distances := c.keys, c.distances[:len(c.keys)]
	words := uint32(len(c.literals))
	count, owed, at := 0, 0, firstRow
	for _, next := range c.starts[1:] {
		key, back := keys[at], int(distances[at])
		if max(key, keys[at-2], keys[at-back-1]) >= words { // a norm is in the way
			if owed == 1 {
				count, owed = len(c.appendZeros(ops[:count], at-1)), 0
			}
			if back == 0 && key >= words {
				r := c.normed[key-words]
				count = len(appendLiteral(appendLiteral(ops[:count], r.word), r.norm))
				at = int(next)
				continue
			}
		}
		isLiteral := oneIf(back == 0)
		literal := int(literalOp(key))
		out := (*[4]op)(ops[count:])
		out[0], out[1] = lengthOp(1), distanceOp(2) // the zeros, which only a literal keeps
		skip := 2 * (owed & isLiteral & 1)
		out[skip] = op(pick(isLiteral, literal, int(lengthOp(2*(int(next)-at)+owed))))
		out[skip+1] = op(pick(isLiteral, literal+1, int(distanceOp(2*back))))
		count, owed, at = count+skip+2, isLiteral, int(next)
	}
	c.ops = ops[:count]
	if owed == 1 {
		c.ops = c.appendZeros(c.ops, at-1)
	}
}

// appendZeros writes a row's empty norm.
func (c *Compressor) appendZeros(ops []op, at int) []op {
	if c.keys[at-1] < uint32(len(c.literals)) {
		return appendMatch(ops, 2, 1)
	}
	return appendLiteral(ops, 0) // lexeme 0 has the id 0
}
