package huffman

import (
	"runtime"
	"slices"
)

// pairCoding is that of version 1. It has a symbol for each token, which says whether a space
// comes after it, and is coded in the context of the symbol before.
type pairCoding struct {
	dictionary *dictionary
	decoders   func() *[modelCount]*modelDecoder
}

// placesOfWords puts each word of version 1 at its index, less 1.
func placesOfWords(entries int) []uint32 {
	places := make([]uint32, entries)
	for entry := 1; entry < entries; entry++ {
		places[entry] = uint32(entry - 1)
	}
	return places
}

func (c pairCoding) read(r *bitReader, w *decodedWords, limit int) bool {
	count := r.readNumber()
	if count > min(r.left(), limit) {
		return false
	}
	w.symbols = slices.Grow(w.symbols, count)[:count]
	models, symbol := c.decoders(), uint32(spelled)
	for i := range w.symbols {
		space := symbol % 2
		symbol = models[wordModel].read(r, symbol)
		place := symbol/2 - 1
		if symbol/2 == spelled {
			place = c.dictionary.firstSpelled() + w.spelledCount()
			if w.spelled = readBytes(w.spelled, r, models[spellingModel]); len(w.spelled) > limit || !w.endSpelled() {
				return false
			}
		}
		w.symbols[i] = 2*place + space
	}
	w.finalSpace = symbol%2 == 1
	return true
}

func (pairCoding) writer(e *batchEncoder) (write func(start, end int), release func()) {
	// So many words' codes are fetched from memory together.
	const lookAhead = 64
	t, model := e.batch.Tokens(), e.models[wordModel]
	return func(start, end int) {
		e.w.writeNumber(end - start)
		symbols := e.words
		for i := range symbols {
			symbols[i] = symbolOf(e.indexes[t.Words[start+i]], t.Spaces[start+i])
			if !model.knows(symbols[i]) {
				symbols[i] %= 2
			}
		}
		previous := uint32(spelled)
		for i, symbol := range symbols {
			if i%lookAhead == 0 {
				runtime.KeepAlive(model.touch(previous, symbols[i:min(i+lookAhead, len(symbols))]))
			}
			model.write(&e.w, previous, symbol)
			if symbol/2 == spelled {
				e.writeBytes(spellingModel, t.Lexemes.Text(t.Words[start+i]))
			}
			previous, e.words[i] = symbol, symbol/2
		}
	}, func() {}
}
