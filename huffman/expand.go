package huffman

import (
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

	actions [blockSymbols]action
	// wanted are the cells that will be needed first.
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

// blockSymbols are decoded, and expanded, together.
const blockSymbols = 256

// text writes the text over a buffer. It fails if that takes more than limit bytes, or if a symbol stands for nothing.
func (w *decodedWords) text(out []byte, d *dictionary, limit int) (_ []byte, ok bool) {
	x, out := d.texts(), out[:0]
	for symbols := w.symbols; len(symbols) > 0; {
		block, done := symbols[:min(len(symbols), blockSymbols)], 0
		out, done = appendShortTexts(slices.Grow(out, len(block)*(1+len(cell{}))), block, x.cells)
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

// appendShortTexts stops at a symbol that is spelled or long, and needs room for a space and a cell of each.
// It calls nothing, so that its variables stay in registers.
func appendShortTexts(out []byte, symbols []uint32, cells []cell) (_ []byte, done int) {
	size, room := len(out), out[:cap(out)]
	for i, symbol := range symbols {
		if int(symbol/2) >= len(cells) || cells[symbol/2][15] == isLong {
			return out[:size], i
		}
		c, to := &cells[symbol/2], (*[17]byte)(room[size:size+17])
		to[0] = ' '
		size += int(symbol%2) + int(c[15])
		*(*cell)(to[symbol%2:]) = *c
	}
	return out[:size], len(symbols)
}

// appendTokens appends the symbols of the words, in which the spelled ones are numbered from firstSpelled.
// It fails if there are more than limit, or if a symbol stands for nothing.
func (w *decodedWords) appendTokens(out []uint32, d *dictionary, firstSpelled uint32, limit int) (_ []uint32, ok bool) {
	x := d.tokens()
	limit += len(out)
	for symbols := w.symbols; len(symbols) > 0 && len(out) <= limit; {
		block, done := symbols[:min(len(symbols), blockSymbols)], 0
		out, done = appendShortTokens(slices.Grow(out, len(block)*cellTokens), block, x.cells)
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

// appendShortTokens is [appendShortTexts] for tokens.
func appendShortTokens(out, symbols []uint32, cells []cell) (_ []uint32, done int) {
	size, room := 4*len(out), view.Bytes(out[:cap(out)])
	for i, symbol := range symbols {
		if int(symbol/2) >= len(cells) || cells[symbol/2][15] == isLong {
			return out[:size/4], i
		}
		c, to := &cells[symbol/2], (*cell)(room[size:size+16])
		size += 4 * int(c[15])
		*to = *c
		to[0], to[15] = to[0]+uint8(symbol%2), 0
	}
	return out[:size/4], len(symbols)
}
