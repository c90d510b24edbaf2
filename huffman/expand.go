package huffman

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/view"
)

// decodedWords are a record's words as either version's coding gives them. They can become its text, or its tokens, or both.
type decodedWords struct {
	// symbols are of places in the dictionary.
	symbols    []uint32
	finalSpace bool
	// The words that the record spells are end to end here. They take the places after the dictionary's.
	spelled     []byte
	spelledEnds []uint32

	// wanted are the cells that the symbols will be expanded by first, which decoding prefetches. It may be nil.
	wanted []cell
}

func (w *decodedWords) reset(wanted []cell) {
	w.wanted = wanted
	w.symbols, w.spelled, w.spelledEnds = w.symbols[:0], w.spelled[:0], append(w.spelledEnds[:0], 0)
}

func (w *decodedWords) spelledCount() uint32 { return uint32(len(w.spelledEnds) - 1) }

func (w *decodedWords) spelledWord(n uint32) []byte {
	return w.spelled[w.spelledEnds[n]:w.spelledEnds[n+1]]
}

// endSpelled takes what has been appended to w.spelled as the next word, and reports whether it can be one.
func (w *decodedWords) endSpelled() bool {
	w.spelledEnds = append(w.spelledEnds, uint32(len(w.spelled)))
	word := w.spelledWord(w.spelledCount() - 1)
	return len(word) > 0 && utf8.Valid(word)
}

// A block of symbols is expanded into a fixed room, of which it can fill half. A place there can then be masked, which is faster than checking it.
const blockSymbols, blockBytes = 128, 1 << 12

type room [blockBytes + 1 + len(cell{})]byte

// text writes the text over a buffer. It fails if that takes more than limit bytes, or if a symbol stands for nothing.
func (w *decodedWords) text(out []byte, d *dictionary, limit int) (_ []byte, ok bool) {
	x, out := d.texts(), out[:0]
	for symbols := w.symbols; len(symbols) > 0; {
		block := symbols[:min(len(symbols), blockSymbols)]
		out = slices.Grow(out, len(room{}))
		size, done := copyShortTexts((*room)(out[len(out):cap(out)]), block, x.cells)
		out = out[:len(out)+size]
		if symbols = symbols[done:]; done < len(block) {
			out = append(out, ' ')[:len(out)+int(symbols[0]%2)]
			if place := symbols[0] / 2; place < d.firstSpelled() {
				out = append(out, x.longAt(place)...)
			} else if n := place - d.firstSpelled(); n < w.spelledCount() {
				out = append(out, w.spelledWord(n)...)
			} else {
				return out, false
			}
			symbols = symbols[1:]
		}
		if len(out) > limit {
			return out, false
		}
	}
	if w.finalSpace {
		out = append(out, ' ')
	}
	return out, len(out) <= limit
}

// copyShortTexts writes the symbols' texts, until it meets one that is spelled or too long for a cell.
// It calls nothing, so that its variables stay in registers.
func copyShortTexts(to *room, symbols []uint32, cells []cell) (bytes, done int) {
	for i, symbol := range symbols {
		place := uint(symbol / 2)
		if place >= uint(len(cells)) || cells[place][15] == isLong {
			return bytes, i
		}
		c, start := &cells[place], bytes&(blockBytes-1)+int(symbol%2)
		length := int(c[15])
		to[bytes&(blockBytes-1)] = ' '
		*(*cell)(to[start : start+len(c)]) = *c
		bytes = start + length
	}
	return bytes, len(symbols)
}

// appendTokens appends the symbols of the words, in which the spelled ones are numbered from firstSpelled.
// It fails if there are more than limit, or if a symbol stands for nothing.
func (w *decodedWords) appendTokens(out []uint32, d *dictionary, firstSpelled uint32, limit int) (_ []uint32, ok bool) {
	x := d.tokens()
	limit += len(out)
	for symbols := w.symbols; len(symbols) > 0 && len(out) <= limit; {
		block := symbols[:min(len(symbols), blockSymbols)]
		out = slices.Grow(out, len(room{})/4+1)
		size, done := copyShortTokens((*room)(view.Bytes(out[len(out):cap(out)])), block, x.cells)
		out = out[:len(out)+size/4]
		if symbols = symbols[done:]; done < len(block) {
			first := len(out)
			if place := symbols[0] / 2; place < d.firstSpelled() {
				out = append(out, x.longAt(place)...)
			} else if n := place - d.firstSpelled(); n < w.spelledCount() {
				out = append(out, symbolOf(firstSpelled+n, false))
			} else {
				return out, false
			}
			out[first] += symbols[0] % 2
			symbols = symbols[1:]
		}
	}
	return out, len(out) <= limit
}

// copyShortTokens is [copyShortTexts] for tokens.
func copyShortTokens(to *room, symbols []uint32, cells []cell) (bytes, done int) {
	for i, symbol := range symbols {
		place := uint(symbol / 2)
		if place >= uint(len(cells)) || cells[place][15] == isLong {
			return bytes, i
		}
		c, start := &cells[place], bytes&(blockBytes-1)
		bytes = start + 4*int(c[15])
		binary.LittleEndian.PutUint64(to[start:start+8], binary.LittleEndian.Uint64(c[:])+uint64(symbol%2))
		binary.LittleEndian.PutUint64(to[start+8:start+16], binary.LittleEndian.Uint64(c[8:])<<8>>8)
	}
	return bytes, len(symbols)
}
