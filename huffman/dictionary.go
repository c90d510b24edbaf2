package huffman

import (
	"slices"
	"sync"

	"github.com/corpuspack/corpuspack/vocab"
)

// A phrase is two earlier entries of the dictionary. The words are the entries from 1 on, and the phrases follow them.
type phrase struct {
	left  uint32
	right uint32 // as a symbol
}

// An entrySize is how many bytes and tokens an entry stands for.
type entrySize struct{ bytes, tokens uint16 }

func (s entrySize) fits() bool { return s.bytes <= maxWordBytes && s.tokens <= maxPhraseTokens }

// entrySizes are by entry.
type entrySizes []entrySize

func wordSizes(words []string) entrySizes {
	sizes := make(entrySizes, len(words))
	for entry, word := range words {
		sizes[entry] = entrySize{uint16(len(word)), 1}
	}
	return sizes
}

func (s entrySizes) of(p phrase) entrySize {
	left, right := s[p.left], s[p.right/2]
	return entrySize{left.bytes + uint16(p.right%2) + right.bytes, left.tokens + right.tokens}
}

// symbolOf joins a number and whether a space comes before what it stands for.
func symbolOf(n uint32, space bool) uint32 {
	if space {
		return 2*n + 1
	}
	return 2 * n
}

// A dictionary holds a codebook's words and phrases. Each table that is derived from them is made when first needed.
type dictionary struct {
	words   []string // by entry; the first is empty
	phrases []phrase
	// places has each entry's number in decoded symbols, from 0. The numbers after the last are for spelled words.
	places []uint32

	sizes   func() entrySizes
	lexemes func() *vocab.Lexemes
	texts   func() *expansions[byte]
	tokens  func() *expansions[uint32]
}

func newDictionary(words []string, phrases []phrase, places []uint32) *dictionary {
	d := &dictionary{words: words, phrases: phrases, places: places}
	d.lexemes = sync.OnceValue(func() *vocab.Lexemes {
		lexemes := vocab.NewLexemes(len(words))
		for _, text := range words[1:] {
			lexemes.Append(vocab.NewLexeme(text))
		}
		return lexemes
	})
	d.sizes = sync.OnceValue(func() entrySizes {
		sizes := slices.Grow(wordSizes(words), len(phrases))
		for _, p := range phrases {
			sizes = append(sizes, sizes.of(p))
		}
		return sizes
	})
	d.texts = sync.OnceValue(d.expandTexts)
	d.tokens = sync.OnceValue(d.expandTokens)
	return d
}

// firstSpelled returns the place of a document's first spelled word.
func (d *dictionary) firstSpelled() uint32 { return uint32(len(d.places) - 1) }

// Copying a fixed number of bytes or tokens is faster than copying as many as an entry has. Nearly all entries have no more than these.
const textStride, tokenStride = 32, 4

// expansions hold what each entry of a dictionary stands for, end to end, so that the common ones are together in memory.
type expansions[T byte | uint32] struct {
	starts []uint32 // by place; then those of a span that stands for all spelled words
	data   []T      // with a stride to spare
}

func newExpansions[T byte | uint32](d *dictionary, length func(entrySize) uint16) *expansions[T] {
	x := &expansions[T]{starts: make([]uint32, len(d.places), len(d.places)+1)}
	for i, size := range d.sizes()[1:] {
		x.starts[d.places[i+1]+1] = uint32(length(size))
	}
	for place := 1; place < len(x.starts); place++ {
		x.starts[place] += x.starts[place-1]
	}
	x.starts = append(x.starts, x.starts[len(x.starts)-1]+textStride+1)
	x.data = make([]T, x.starts[len(x.starts)-1])
	return x
}

func (x *expansions[T]) at(place uint32) []T { return x.data[x.starts[place]:x.starts[place+1]] }

// expandTexts gives each entry its text, after a space.
func (d *dictionary) expandTexts() *expansions[byte] {
	x := newExpansions[byte](d, func(s entrySize) uint16 { return 1 + s.bytes })
	for entry := 1; entry < len(d.words); entry++ {
		text := x.at(d.places[entry])
		text[0] = ' '
		copy(text[1:], d.words[entry])
	}
	for i, p := range d.phrases {
		text := x.at(d.places[len(d.words)+i])
		n := copy(text, x.at(d.places[p.left]))
		copy(text[n:], x.at(d.places[p.right/2])[1-p.right%2:])
	}
	return x
}

// expandTokens gives each entry the symbols of its words, the first without a space.
func (d *dictionary) expandTokens() *expansions[uint32] {
	x := newExpansions[uint32](d, func(s entrySize) uint16 { return s.tokens })
	for entry := 1; entry < len(d.words); entry++ {
		x.at(d.places[entry])[0] = symbolOf(uint32(entry), false)
	}
	for i, p := range d.phrases {
		tokens := x.at(d.places[len(d.words)+i])
		n := copy(tokens, x.at(d.places[p.left]))
		copy(tokens[n:], x.at(d.places[p.right/2]))
		tokens[n] += p.right % 2
	}
	return x
}
