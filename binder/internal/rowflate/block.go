package rowflate

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/corpuspack/corpuspack/internal/view"
)

const (
	endOfBlock      = 256
	literalSymbols  = 286 // bytes, the end of a block, and lengths
	distanceSymbols = 30
)

// A code is up to 56 bits, in the order in which they are written, above their number in the low byte.
type code uint64

func newCode(bits, count uint32) code { return code(bits)<<8 | code(count) }

func (c code) count() uint32 { return uint32(c & 0xFF) }

func (c code) then(next code) code { return c + next&^0xFF<<(c&63) + next&0xFF }

// bucket splits a value into a symbol and extra bits, as DEFLATE does for both
// lengths and distances: each symbol stands for 1+kept leading bits.
func bucket(value uint32, kept int) (symbol int, extra code) {
	count := uint32(max(bits.Len32(value)-1-kept, 0))
	return int(count<<kept + value>>count), newCode(value&(1<<count-1), count)
}

func lengthSymbol(cells int) (int, code) {
	symbol, extra := bucket(uint32(cells*cellBytes-3), 2)
	return endOfBlock + 1 + symbol, extra
}

func distanceSymbol(cells int) (int, code) { return bucket(uint32(cells*cellBytes-1), 1) }

// An op is an index into a block's table of codes. A match is the ops of its length and its
// distance, both in cells, and a literal cell those of its two halves.
type op uint32

const (
	firstDistanceOp = maxMatchCells + 1
	firstLiteralOp  = firstDistanceOp + windowCells + 1
)

func lengthOp(cells int) op { return op(cells) }

func distanceOp(cells int) op { return op(firstDistanceOp + cells) }

func literalOp(index uint32) op { return op(firstLiteralOp + 2*index) }

func appendMatch(ops []op, distance, cells int) []op {
	return append(ops, lengthOp(cells), distanceOp(distance))
}

func appendLiteral(ops []op, index uint32) []op {
	return append(ops, literalOp(index), literalOp(index)+1)
}

// A block is ops, and the cells that its literals index.
type block struct {
	ops      []op
	literals []uint64

	codes []code // by op
	out   []byte
}

// fitCodes returns the block's two Huffman codes. It counts only a sample of the ops, so it gives every symbol a code.
func (b *block) fitCodes() (literals, distances []code) {
	const sampled = 1 << 15
	var counts [firstLiteralOp + 1]uint32
	for i, step := 0, len(b.ops)/sampled|1; i < len(b.ops); i += step {
		counts[min(b.ops[i], firstLiteralOp)]++
	}
	literalCounts, distanceCounts := make([]uint32, literalSymbols), make([]uint32, distanceSymbols)
	// Ids are hashes, so every byte is as likely as any other.
	for value := range endOfBlock {
		literalCounts[value] = 1 + counts[firstLiteralOp]*cellBytes/2/256
	}
	literalCounts[endOfBlock] = 1
	for cells := 1; cells <= maxMatchCells; cells++ {
		symbol, _ := lengthSymbol(cells)
		literalCounts[symbol] = max(literalCounts[symbol]+counts[lengthOp(cells)], 1)
	}
	for back := 1; back <= windowCells; back++ {
		symbol, _ := distanceSymbol(back)
		distanceCounts[symbol] = max(distanceCounts[symbol]+counts[distanceOp(back)], 1)
	}
	return huffmanCodes(literalCounts), huffmanCodes(distanceCounts)
}

// spellOps fills b.codes with the bits of each op.
func (b *block) spellOps(literals, distances []code) {
	size := int(literalOp(uint32(len(b.literals))))
	codes := slices.Grow(b.codes[:0], size)[:size]
	for cells := 1; cells <= maxMatchCells; cells++ {
		symbol, extra := lengthSymbol(cells)
		codes[lengthOp(cells)] = literals[symbol].then(extra)
	}
	for back := 1; back <= windowCells; back++ {
		symbol, extra := distanceSymbol(back)
		codes[distanceOp(back)] = distances[symbol].then(extra)
	}
	byByte := (*[256]code)(literals)
	for i, half := range view.As[uint32](view.Bytes(b.literals)) {
		codes[firstLiteralOp+i] = byByte[byte(half)].then(byByte[byte(half>>8)]).then(byByte[byte(half>>16)].then(byByte[half>>24]))
	}
	b.codes = codes
}

// encode returns one block with dynamic codes, and an empty stored one to reach a byte's end.
func (b *block) encode() []byte {
	literals, distances := b.fitCodes()
	b.spellOps(literals, distances)
	const headerBytes, bytesPerOp = 256, 7 // both at most
	room := headerBytes + bytesPerOp*len(b.ops)
	b.out = slices.Grow(b.out[:0], room)[:room]
	w := bitWriter{out: b.out}
	w.header(literals, distances)
	w.writeAll(b.ops, b.codes)
	w.write(literals[endOfBlock].then(newCode(0, 3)))
	w.write(newCode(0, -w.count%8).then(newCode(0xFFFF0000, 32)))
	return w.out[:w.at]
}

// A bitWriter fills a slice that has eight bytes to spare.
type bitWriter struct {
	out     []byte
	at      int
	pending uint64
	count   uint32 // of pending bits, under 8 between calls
}

func (w *bitWriter) write(c code) { w.writeAll([]op{0}, []code{c}) }

func (w *bitWriter) writeAll(ops []op, codes []code) {
	out, at, pending, count := w.out, w.at, w.pending, w.count
	for _, o := range ops {
		pending, count = pending|uint64(codes[o]>>8)<<(count&63), count+codes[o].count()
		binary.LittleEndian.PutUint64(out[at:at+8], pending)
		at, pending, count = at+int(count/8), pending>>(count&56), count%8
	}
	w.at, w.pending, w.count = at, pending, count
}

// header spells each code length in four bits. Coding them would save 100 bytes a megabyte.
func (w *bitWriter) header(literals, distances []code) {
	const notFinalDynamic, lengthSymbols = 0b100, 19
	w.write(newCode(notFinalDynamic, 3).then(newCode(literalSymbols-257, 5)))
	w.write(newCode(distanceSymbols-1, 5).then(newCode(lengthSymbols-4, 4)))
	w.write(newCode(0, 3*3)) // the three symbols for runs, which come first, are unused
	for range lengthSymbols - 3 {
		w.write(newCode(4, 3))
	}
	for _, c := range slices.Concat(literals, distances) {
		w.write(reversed(c.count(), 4))
	}
}
