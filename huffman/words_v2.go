package huffman

import (
	"sync"

	"github.com/corpuspack/corpuspack/vocab"
)

// phraseCoding is that of version 2: steps that stand for words, phrases and matches.
type phraseCoding struct {
	reader  func() *stepReader
	parsers sync.Pool
}

func newPhraseCoding(p *Packer, g *grouping) *phraseCoding {
	c := &phraseCoding{reader: sync.OnceValue(func() *stepReader { return newStepReader(g, p.decoders()) })}
	book := sync.OnceValue(func() *phrasebook { return newPhrasebook(p.dictionary, g, p.encoder().models[wordModel]) })
	c.parsers.New = func() any { return &parser{phrasebook: book()} }
	return c
}

func (c *phraseCoding) read(r *bitReader, w *decodedWords, limit int) bool {
	return c.reader().read(r, w, limit)
}

func (c *phraseCoding) writer(e *batchEncoder) (write func(start, end int), release func()) {
	p, t := c.parsers.Get().(*parser), e.batch.Tokens()
	// A batch's table may have a word twice, so the parser gets the first index of each that is spelled.
	words, strings := make([]uint32, len(e.indexes)), make([]uint32, len(e.indexes))
	unknown, firstOf := vocab.NewStringStore(), []uint32{0}
	for i, index := range e.indexes {
		if strings[i] = uint32(i); p.entries[index].step != endStep {
			words[i] = index
		} else if n := unknown.AddLexeme(t.Lexemes.At(uint32(i))); int(n) < len(firstOf) {
			strings[i] = firstOf[n]
		} else {
			firstOf = append(firstOf, uint32(i))
		}
	}
	var tokens []uint32
	spelling := &repeatFinder{repeatCoding: spellingRepeats}
	return func(start, end int) {
		var finalSpace bool
		tokens, finalSpace = appendSymbols(tokens[:0], t.Words[start:end], t.Spaces[start:end], strings)
		for i, token := range tokens {
			e.words[i] = words[token/2]
		}
		p.parse(tokens, words)
		spelling.start("")
		p.write(&e.w, finalSpace)
		for _, word := range p.spelled {
			spelling.write(&e.w, e.models[spellingModel], t.Lexemes.Text(word))
		}
	}, func() { c.parsers.Put(p) }
}

// appendSymbols renumbers some tokens' words, and moves each space to the token after it.
func appendSymbols(dst, words []uint32, spaces []bool, numbers []uint32) (_ []uint32, finalSpace bool) {
	for i, word := range words {
		dst = append(dst, symbolOf(numbers[word], finalSpace))
		finalSpace = spaces[i]
	}
	return dst, finalSpace
}

// write writes the steps of the document that has been parsed.
func (p *parser) write(w *bitWriter, finalSpace bool) {
	context, matches := uint32(plainContext), p.matches
	for i := uint32(0); int(i) < len(p.symbols); {
		entry, space := p.symbols[i]/2, p.symbols[i]%2
		if len(matches) > 0 && matches[0].at == i {
			m := matches[0]
			step, extraBits := matchStep(m.length, m.distance)
			p.writeStep(w, context, 2*step+space, m.distance-1<<extraBits, uint(extraBits))
			if m.length >= longMatch {
				w.writeNumber(int(m.length - longMatch))
			}
			context, matches, i = contextAfterMatch(m.length), matches[1:], i+m.length
			continue
		}
		c := p.code(entry)
		p.writeStep(w, context, 2*uint32(c.step)+space, c.member, uint(c.bits))
		context, i = uint32(c.context), i+1
	}
	p.writeStep(w, context, symbolOf(endStep, finalSpace), 0, 0)
}

func (b *phrasebook) writeStep(w *bitWriter, context, symbol, plain uint32, plainBits uint) {
	codeword, length := b.codewords[symbol][context%classCount], uint(b.costs[symbol][context%classCount])
	if length+plainBits <= 32 {
		w.write(uint32(codeword)<<(plainBits&31)|plain, length+plainBits)
		return
	}
	w.write(uint32(codeword>>(length/2)), length-length/2)
	w.write(uint32(codeword)&(1<<(length/2)-1), length/2)
	w.write(plain, plainBits)
}
