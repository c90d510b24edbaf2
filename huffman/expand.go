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

	actions [blockSymbols]action
	spans   [blockSymbols]span
}

func (w *decodedWords) reset() {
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

// A span is where an entry's expansion is. That of a spelled word is too long for a stride.
type span struct{ start, length uint32 }

// blockSymbols are expanded together.
const blockSymbols = 256

// find looks up a block's spans. In a loop of their own, the reads from memory do not wait for each other.
func (x *expansions[T]) find(spans *[blockSymbols]span, symbols []uint32) []span {
	starts, found := x.starts, spans[:len(symbols)]
	for i, symbol := range symbols {
		place := min(int(symbol/2), len(starts)-2)
		found[i] = span{starts[place], starts[place+1] - starts[place]}
	}
	return found
}

// text writes the text over a buffer. It fails if that takes more than limit bytes, or if a symbol stands for nothing.
func (w *decodedWords) text(out []byte, d *dictionary, limit int) (_ []byte, ok bool) {
	x, out := d.texts(), out[:0]
	for symbols := range slices.Chunk(w.symbols, blockSymbols) {
		for spans := x.find(&w.spans, symbols); ; symbols, spans = symbols[1:], spans[1:] {
			var done int
			out, done = appendShortTexts(slices.Grow(out, len(symbols)*textStride), symbols, spans, x.data)
			if len(out) > limit {
				return out, false
			}
			if symbols, spans = symbols[done:], spans[done:]; len(symbols) == 0 {
				break
			}
			out = append(out, ' ')[:len(out)+int(symbols[0]%2)]
			if place := symbols[0] / 2; place < d.firstSpelled() {
				out = append(out, x.at(place)[1:]...)
			} else if n := place - d.firstSpelled(); n < w.spelledCount() {
				out = append(out, w.spelledWord(n)...)
			} else {
				return out, false
			}
		}
	}
	if w.finalSpace {
		out = append(out, ' ')
	}
	return out, len(out) <= limit
}

// appendShortTexts stops at a symbol that is spelled or long, and needs room for a stride of each.
// It calls nothing, so that its variables stay in registers.
func appendShortTexts(out []byte, symbols []uint32, spans []span, data []byte) (_ []byte, done int) {
	size := len(out)
	for i, s := range spans[:len(symbols)] {
		if s.length > textStride {
			return out[:size], i
		}
		skipped := 1 - int(symbols[i]%2)
		start := int(s.start) + skipped
		to, from := out[size:size+textStride:size+textStride], data[start:start+textStride:start+textStride]
		*(*[16]byte)(to), *(*[16]byte)(to[16:]) = [16]byte(from), [16]byte(from[16:])
		size += int(s.length) - skipped
	}
	return out[:size], len(symbols)
}

// appendTokens appends the symbols of the words, in which the spelled ones are numbered from firstSpelled.
// It fails if there are more than limit, or if a symbol stands for nothing.
func (w *decodedWords) appendTokens(out []uint32, d *dictionary, firstSpelled uint32, limit int) (_ []uint32, ok bool) {
	x := d.tokens()
	limit += len(out)
	for symbols := range slices.Chunk(w.symbols, blockSymbols) {
		for spans := x.find(&w.spans, symbols); ; symbols, spans = symbols[1:], spans[1:] {
			var done int
			out, done = appendShortTokens(slices.Grow(out, len(symbols)*tokenStride), symbols, spans, x.data)
			if len(out) > limit {
				return out, false
			}
			if symbols, spans = symbols[done:], spans[done:]; len(symbols) == 0 {
				break
			}
			first := len(out)
			if place := symbols[0] / 2; place < d.firstSpelled() {
				out = append(out, x.at(place)...)
			} else if n := place - d.firstSpelled(); n < w.spelledCount() {
				out = append(out, symbolOf(firstSpelled+n, false))
			} else {
				return out, false
			}
			out[first] += symbols[0] % 2
		}
	}
	return out, true
}

// appendShortTokens is [appendShortTexts] for tokens.
func appendShortTokens(out, symbols []uint32, spans []span, data []uint32) (_ []uint32, done int) {
	size := len(out)
	for i, s := range spans[:len(symbols)] {
		if s.length > tokenStride {
			return out[:size], i
		}
		to, from := out[size:size+tokenStride:size+tokenStride], data[int(s.start):int(s.start)+tokenStride]
		*(*[tokenStride]uint32)(to) = [tokenStride]uint32(from)
		to[0] = from[0] + symbols[i]%2
		size += int(s.length)
	}
	return out[:size], len(symbols)
}
