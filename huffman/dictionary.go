package huffman

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// A phrase is two earlier entries of the dictionary. The words are the entries from 1 on, and the phrases follow them.
type phrase struct {
	left  uint32
	right uint32 // as a symbol
}

// A wordList has words by entry, the first of which is empty. It has no pointer for each, which the garbage collector would have to follow.
type wordList struct {
	texts []byte
	spans []wordSpan
}

type wordSpan struct{ start, end uint32 }

func (l wordList) len() int { return len(l.spans) }

func (l wordList) at(entry int) string {
	return view.String(l.texts[l.spans[entry].start:l.spans[entry].end])
}

func (l *wordList) add(word string) {
	l.texts = append(l.texts, word...)
	l.spans = append(l.spans, wordSpan{uint32(len(l.texts) - len(word)), uint32(len(l.texts))})
}

// An entrySize is how many bytes and tokens an entry stands for.
type entrySize struct{ bytes, tokens uint16 }

func (s entrySize) fits() bool { return s.bytes <= maxWordBytes && s.tokens <= maxPhraseTokens }

// entrySizes are by entry.
type entrySizes []entrySize

func wordSizes(words wordList) entrySizes {
	sizes := make(entrySizes, words.len())
	for entry := range sizes {
		sizes[entry] = entrySize{uint16(len(words.at(entry))), 1}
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
	words   wordList
	phrases []phrase
	// places has each entry's number in decoded symbols, from 0. The numbers after the last are for spelled words.
	places []uint32

	lexemes func() *vocab.Lexemes
	texts   func() *expansions[byte]
	tokens  func() *expansions[uint32]
}

func newDictionary(words wordList, phrases []phrase, places []uint32) *dictionary {
	d := &dictionary{words: words, phrases: phrases, places: places}
	d.lexemes = sync.OnceValue(func() *vocab.Lexemes {
		lexemes := vocab.NewLexemes(words.len())
		for entry := 1; entry < words.len(); entry++ {
			lexemes.Append(vocab.NewLexeme(words.at(entry)))
		}
		return lexemes
	})
	d.texts = sync.OnceValue(d.expandTexts)
	d.tokens = sync.OnceValue(d.expandTokens)
	return d
}

// firstSpelled returns the place of a document's first spelled word.
func (d *dictionary) firstSpelled() uint32 { return uint32(len(d.places) - 1) }

// expansions hold what each entry of a dictionary stands for: its text, or the symbols of its words.
type expansions[T byte | uint32] struct {
	cells []cell // by place; then a long one, so that there is always one
	long  []T
}

// A cell has an expansion and, in its last byte, the length of that. So most symbols take one read from memory, and one copy of a fixed size.
// If the expansion does not fit, the cell has its start in long, and its last byte is isLong.
type cell [16]byte

const isLong = 0x80

func newExpansions[T byte | uint32](d *dictionary) *expansions[T] {
	x := &expansions[T]{cells: make([]cell, len(d.places))}
	x.cells[d.firstSpelled()][15] = isLong
	return x
}

func (x *expansions[T]) set(place uint32, expansion []T) {
	c := &x.cells[place]
	// Four symbols fit, since the top byte of each is 0.
	if bytes := view.Bytes(expansion); len(bytes) < len(c) || len(expansion) == cellTokens {
		copy(c[:], bytes)
		c[15] = uint8(len(expansion))
		return
	}
	binary.LittleEndian.PutUint32(c[:], uint32(len(x.long)))
	c[4], c[15], x.long = uint8(len(expansion)), isLong, append(x.long, expansion...)
}

const cellTokens = 4

func (x *expansions[T]) longAt(place uint32) []T {
	c := &x.cells[place]
	return x.long[binary.LittleEndian.Uint32(c[:]):][:c[4]]
}

// appendTo appends the expansion at a place.
func (x *expansions[T]) appendTo(dst []T, place uint32) []T {
	c := x.cells[place]
	if c[15] == isLong {
		return append(dst, x.longAt(place)...)
	}
	first := len(dst)
	dst = slices.Grow(dst, len(c))[:first+int(c[15])]
	c[15] = 0
	copy(view.Bytes(dst[first:]), c[:])
	return dst
}

func (d *dictionary) expandTexts() *expansions[byte] {
	x, text := newExpansions[byte](d), []byte{}
	for entry := 1; entry < d.words.len(); entry++ {
		text = append(text[:0], d.words.at(entry)...)
		x.set(d.places[entry], text)
	}
	for i, p := range d.phrases {
		text = x.appendTo(text[:0], d.places[p.left])
		text = x.appendTo(append(text, " "[:p.right%2]...), d.places[p.right/2])
		x.set(d.places[d.words.len()+i], text)
	}
	return x
}

// expandTokens gives the first word of each entry no space.
func (d *dictionary) expandTokens() *expansions[uint32] {
	x, tokens := newExpansions[uint32](d), []uint32{}
	for entry := 1; entry < d.words.len(); entry++ {
		tokens = append(tokens[:0], symbolOf(uint32(entry), false))
		x.set(d.places[entry], tokens)
	}
	for i, p := range d.phrases {
		tokens = x.appendTo(tokens[:0], d.places[p.left])
		right := len(tokens)
		tokens = x.appendTo(tokens, d.places[p.right/2])
		tokens[right] += p.right % 2
		x.set(d.places[d.words.len()+i], tokens)
	}
	return x
}
