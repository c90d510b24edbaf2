package huffman

import (
	"encoding/binary"
	"slices"

	"github.com/corpuspack/corpuspack/internal/view"
)

// expansions hold what each entry of a dictionary stands for: its text, or the symbols of its words.
type expansions[T byte | uint32] struct {
	cells []cell // by place. The last, at that of the first spelled word, is marked as long and holds nothing.
	long  []T
}

// A cell has an expansion and, in its last byte, the length of that. So most symbols take one read from memory, and one copy of a fixed size.
// If the expansion does not fit, the cell has its start in long (4 bytes) and then its length, and its last byte is isLong.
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

// cellTokens is how many symbols fit in a cell.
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
