package huffman

import (
	"slices"
	"unicode/utf8"
)

// decodedWords are a record's words as either version's coding gives them. They can become its text, or its tokens, or both.
type decodedWords struct {
	// symbols are of places in the dictionary.
	symbols    []uint32
	finalSpace bool
	// The words that the record spells are end to end here. They take the places after the dictionary's.
	spelled     []byte
	spelledEnds []uint32
}

func (w *decodedWords) reset() {
	*w = decodedWords{symbols: w.symbols[:0], spelled: w.spelled[:0], spelledEnds: append(w.spelledEnds[:0], 0)}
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

// text writes the text over a buffer. It fails if that takes more than limit bytes, or if a symbol stands for nothing.
func (w *decodedWords) text(buffer []byte, d *dictionary, limit int) (_ []byte, ok bool) {
	x, out, size := d.texts(), buffer[:cap(buffer)], 0
	for symbols := w.symbols; ; symbols = symbols[1:] {
		var done int
		done, size = copyShortTexts(out, size, symbols, x.starts, x.data)
		if symbols = symbols[done:]; len(symbols) == 0 {
			break
		}
		var text []byte
		if place := symbols[0] / 2; place < d.firstSpelled() {
			text = x.at(place)[1:]
		} else if n := place - d.firstSpelled(); n < w.spelledCount() {
			text = w.spelledWord(n)
		}
		if len(text) == 0 || size+len(text) > limit {
			return out, false
		}
		out = slices.Grow(out[:size], 1+len(text)+textStride)
		out = out[:cap(out)]
		out[size] = ' '
		size += int(symbols[0] % 2)
		size += copy(out[size:], text)
	}
	if out = out[:size]; w.finalSpace {
		out = append(out, ' ')
	}
	return out, len(out) <= limit
}

// copyShortTexts stops at a symbol that is spelled or long, or when out is nearly full. It calls nothing, so that its variables stay in registers.
func copyShortTexts(out []byte, size int, symbols, starts []uint32, data []byte) (done, newSize int) {
	for i, symbol := range symbols {
		place := int(symbol / 2)
		if place+1 >= len(starts) || size+textStride > len(out) {
			return i, size
		}
		start := int(starts[place] + 1 - symbol%2)
		length := int(starts[place+1]) - start
		if length > textStride {
			return i, size
		}
		to, from := out[size:size+textStride:size+textStride], data[start:start+textStride:start+textStride]
		*(*[16]byte)(to), *(*[16]byte)(to[16:]) = [16]byte(from), [16]byte(from[16:])
		size += length
	}
	return len(symbols), size
}

// appendTokens appends the symbols of the words, in which the spelled ones are numbered from firstSpelled.
// It fails if there are more than limit, or if a symbol stands for nothing.
func (w *decodedWords) appendTokens(tokens []uint32, d *dictionary, firstSpelled uint32, limit int) (_ []uint32, ok bool) {
	x, size := d.tokens(), len(tokens)
	limit += size
	for symbols := w.symbols; ; symbols = symbols[1:] {
		var done int
		done, size = copyShortTokens(tokens[:cap(tokens)], size, symbols, x.starts, x.data)
		if tokens, symbols = tokens[:size], symbols[done:]; len(symbols) == 0 || size > limit {
			return tokens, size <= limit
		}
		tokens = slices.Grow(tokens, 2*tokenStride)
		if place := symbols[0] / 2; place < d.firstSpelled() {
			tokens = append(tokens, x.at(place)...)
		} else if n := place - d.firstSpelled(); n < w.spelledCount() {
			tokens = append(tokens, symbolOf(firstSpelled+n, false))
		} else {
			return tokens, false
		}
		tokens[size] += symbols[0] % 2
		size = len(tokens)
	}
}

// copyShortTokens is [copyShortTexts] for tokens.
func copyShortTokens(out []uint32, size int, symbols, starts, data []uint32) (done, newSize int) {
	for i, symbol := range symbols {
		place := int(symbol / 2)
		if place+1 >= len(starts) || size+tokenStride > len(out) {
			return i, size
		}
		start := int(starts[place])
		length := int(starts[place+1]) - start
		if length > tokenStride {
			return i, size
		}
		to, from := out[size:size+tokenStride:size+tokenStride], data[start:start+tokenStride:start+tokenStride]
		*(*[4]uint32)(to), *(*[4]uint32)(to[4:]) = [4]uint32(from), [4]uint32(from[4:])
		to[0] = from[0] + symbol%2
		size += length
	}
	return len(symbols), size
}
