package rowflate

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	endOfBlock      = 256
	literalSymbols  = 286 // bytes, the end of a block, and lengths
	distanceSymbols = 30
)

// A code is some bits, in the order in which they are written.
type code struct{ bits, count uint32 }

func (c code) then(next code) code { return code{c.bits | next.bits<<c.count, c.count + next.count} }

// bucket splits a value into a symbol and extra bits, as DEFLATE does for both
// lengths and distances: each symbol stands for 1+kept leading bits.
func bucket(value uint32, kept int) (symbol int, extra code) {
	count := uint32(max(bits.Len32(value)-1-kept, 0))
	return int(count<<kept + value>>count), code{value & (1<<count - 1), count}
}

func lengthSymbol(cells int) (int, code) {
	symbol, extra := bucket(uint32(cells*cellBytes-3), 2)
	return endOfBlock + 1 + symbol, extra
}

func distanceSymbol(cells int) (int, code) { return bucket(uint32(cells*cellBytes-1), 1) }

// A tally counts the ops of a block.
type tally struct {
	cells     [1 << lengthBits]uint32
	distances [windowCells + 1]uint32
	literals  int
}

func (t *tally) fitCodes() (literals, distances []code) {
	literalCounts, distanceCounts := make([]uint32, literalSymbols), make([]uint32, distanceSymbols)
	// Ids are hashes, so every byte is as likely as any other.
	for b := range endOfBlock {
		literalCounts[b] = uint32(1 + t.literals*cellBytes/256)
	}
	literalCounts[endOfBlock] = 1
	for cells := 1; cells < len(t.cells); cells++ {
		symbol, _ := lengthSymbol(cells)
		literalCounts[symbol] += t.cells[cells]
	}
	distanceCounts[0], distanceCounts[1] = 1, 1 // a complete code needs two symbols
	for back := 1; back < len(t.distances); back++ {
		symbol, _ := distanceSymbol(back)
		distanceCounts[symbol] += t.distances[back]
	}
	return huffmanCodes(literalCounts), huffmanCodes(distanceCounts)
}

// appendBlock appends one block with dynamic codes, and an empty stored one to reach a byte's end.
func appendBlock(dst []byte, ops []op, cellAt func(uint32) uint64) []byte {
	var t tally
	for _, o := range ops {
		if o&literal != 0 {
			t.literals++
		} else {
			distance, cells := o.split()
			t.distances[distance]++
			t.cells[cells]++
		}
	}
	literals, distances := t.fitCodes()
	var byCells [len(t.cells)]code
	var byDistance [len(t.distances)]code
	for cells := 1; cells < len(byCells); cells++ {
		symbol, extra := lengthSymbol(cells)
		byCells[cells] = literals[symbol].then(extra)
	}
	for back := 1; back < len(byDistance); back++ {
		symbol, extra := distanceSymbol(back)
		byDistance[back] = distances[symbol].then(extra)
	}

	const headerBytes, bytesPerMatch, bytesPerLiteral = 256, 6, 2 * cellBytes // all at most
	room := headerBytes + bytesPerMatch*len(ops) + bytesPerLiteral*t.literals
	w := bitWriter{out: slices.Grow(dst, room)[:len(dst)+room], at: len(dst)}
	w.header(literals, distances)
	byByte := (*[256]code)(literals)
	for _, o := range ops {
		if o&literal == 0 {
			distance, cells := o.split()
			w.write(byCells[cells], byDistance[distance])
			continue
		}
		for id, n := cellAt(uint32(o&^literal)), 0; n < cellBytes; id, n = id>>16, n+2 {
			w.write(byByte[byte(id)], byByte[byte(id>>8)])
		}
	}
	w.write(literals[endOfBlock], code{0, 3})
	w.write(code{0, -w.count % 8}, code{0xFFFF0000, 32})
	return w.out[:w.at]
}

// A bitWriter fills a slice that has eight bytes to spare.
type bitWriter struct {
	out     []byte
	at      int
	pending uint64
	count   uint32 // of pending bits, under 8 between calls
}

// write takes two codes of up to 56 bits together.
func (w *bitWriter) write(a, b code) {
	pending := w.pending | (uint64(a.bits)|uint64(b.bits)<<(a.count&63))<<(w.count&63)
	count := w.count + a.count + b.count
	binary.LittleEndian.PutUint64(w.out[w.at:], pending)
	w.at, w.pending, w.count = w.at+int(count/8), pending>>(count&56), count%8
}

// header spells each code length in four bits. Coding them would save 100 bytes a megabyte.
func (w *bitWriter) header(literals, distances []code) {
	const notFinalDynamic, lengthSymbols = 0b100, 19
	w.write(code{notFinalDynamic, 3}, code{literalSymbols - 257, 5})
	w.write(code{distanceSymbols - 1, 5}, code{lengthSymbols - 4, 4})
	w.write(code{0, 3 * 3}, code{}) // the three symbols for runs, which come first, are unused
	for range lengthSymbols - 3 {
		w.write(code{4, 3}, code{})
	}
	for _, c := range slices.Concat(literals, distances) {
		w.write(reversed(c.count, 4), code{})
	}
}
