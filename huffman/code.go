package huffman

import (
	"math/bits"
	"slices"
)

const (
	maxCodeLength = 24
	// escape is the symbol by which a context's code defers to the global one.
	escape = 1<<26 - 1
)

// A codeword is a symbol's bits, above their number in the low byte. Zero is no codeword.
type codeword uint32

func (c codeword) bits() uint32 { return uint32(c >> 8) }

func (c codeword) length() uint { return uint(c & 0xFF) }

type coded struct {
	symbol   uint32
	codeword codeword
}

// A code is a canonical prefix code, in the order of its symbols.
type code []coded

// assign gives codewords to a code that has only their lengths: shorter ones
// first, and then by symbol. It reports whether they fill the code exactly, or are one bit.
func (c code) assign() bool {
	var next [maxCodeLength + 2]uint64
	for _, x := range c {
		if x.codeword < 1 || x.codeword > maxCodeLength {
			return false
		}
		next[x.codeword+1]++
	}
	for length := 1; length < len(next); length++ {
		next[length] = (next[length-1] + next[length]) << 1
	}
	filled := next[maxCodeLength+1] >> 1
	for i, x := range c {
		c[i].codeword |= codeword(next[x.codeword] << 8)
		next[x.codeword]++
	}
	return filled == 1<<maxCodeLength || len(c) == 1 && c[0].codeword == 1
}

// A decodeTable holds the tables of many codes. The next few bits of the input
// pick an entry, which is a symbol and its length, or a link to a table for the
// bits after those.
type decodeTable []tableEntry

// A tableEntry is a symbol or a table's offset, then the link flag, then five bits for a length.
type tableEntry uint32

const (
	linkFlag tableEntry = 32
	// Wider tables repeat their entries, and lose more to the processor's cache than they save in steps.
	maxTableBits = 6
)

// add builds the tables of a code, and returns a link to the first.
func (t *decodeTable) add(c code) tableEntry {
	// With the bits at the top, a canonical code sorts by length, and codewords that begin alike are neighbours.
	sorted := make([]uint64, len(c))
	for i, x := range c {
		sorted[i] = uint64(x.codeword.bits())<<(64-x.codeword.length()) | uint64(x.symbol)<<6 | uint64(x.codeword.length())
	}
	slices.Sort(sorted)
	link := t.addLevel(sorted, 0)
	if len(c) == 1 {
		(*t)[len(*t)-1] = (*t)[len(*t)-2] // a lone symbol gets both values of its bit, so that any input decodes
	}
	return link
}

// addLevel builds the table for codewords whose first bits have been read. It
// has at most two entries for each, so that a skewed code cannot fill memory.
func (t *decodeTable) addLevel(sorted []uint64, read uint) tableEntry {
	longest := uint(sorted[len(sorted)-1] & 31)
	width := min(longest-read, uint(bits.Len(uint(len(sorted)))), maxTableBits)
	offset := len(*t)
	*t = append(*t, make([]tableEntry, 1<<width)...)
	slot := func(x uint64) int { return offset + int(x<<read>>(64-width)) }
	for len(sorted) > 0 {
		first, taken := slot(sorted[0]), 1
		if rest := uint(sorted[0]&31) - read; rest <= width {
			for i := range 1 << (width - rest) {
				(*t)[first+i] = tableEntry(sorted[0])&^31 | tableEntry(rest)
			}
		} else {
			for taken < len(sorted) && slot(sorted[taken]) == first {
				taken++
			}
			link := t.addLevel(sorted[:taken], read+width)
			(*t)[first] = link
		}
		sorted = sorted[taken:]
	}
	return tableEntry(offset)<<6 | linkFlag | tableEntry(width)
}

// decode returns the symbol that the window starts with, and its length.
func (t decodeTable) decode(entry tableEntry, window uint64) (symbol uint32, length uint) {
	for {
		width := uint(entry & 31)
		entry = t[uint64(entry>>6)+window>>(-width&63)]
		if entry&linkFlag == 0 {
			return uint32(entry >> 6), length + uint(entry&31)
		}
		window, length = window<<width, length+width
	}
}
