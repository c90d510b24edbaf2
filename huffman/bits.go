package huffman

import (
	"encoding/binary"
	"math/bits"
)

// A bitWriter appends bits to a slice, filling each byte from its top.
type bitWriter struct {
	out     []byte
	pending uint64
	count   uint // of pending bits, under 32 between calls
}

// write takes a value of up to 32 bits.
func (w *bitWriter) write(value uint32, length uint) {
	w.pending = w.pending<<(length&63) | uint64(value)
	w.count += length
	if w.count >= 32 {
		w.count -= 32
		w.out = binary.BigEndian.AppendUint32(w.out, uint32(w.pending>>(w.count&63)))
	}
}

// writeNumber writes n+1 in Elias's gamma code: as many zeros as it has bits after its first, and then its bits.
func (w *bitWriter) writeNumber(n int) {
	length := uint(bits.Len32(uint32(n + 1)))
	w.write(0, length-1)
	w.write(uint32(n+1), length)
}

// finish pads the last byte with zeros.
func (w *bitWriter) finish() []byte {
	bytes := len(w.out) + int(w.count+7)/8
	return binary.BigEndian.AppendUint32(w.out, uint32(w.pending<<(32-w.count)))[:bytes]
}

// A bitReader reads what a bitWriter wrote. Past the end it reads zeros, so a
// loop that could be endless has to ask how much is left.
type bitReader struct {
	data []byte // with eight zeros after it, within its capacity
	at   uint
}

// reset copies the data.
func (r *bitReader) reset(data []byte) *bitReader {
	r.data, r.at = append(append(r.data[:0], data...), 0, 0, 0, 0, 0, 0, 0, 0)[:len(data)], 0
	return r
}

// peek returns at least the next 57 bits, at the top of a word.
func (r *bitReader) peek() uint64 {
	return binary.BigEndian.Uint64(r.data[min(r.at/8, uint(len(r.data))):][:8]) << (r.at % 8)
}

// left returns the number of unread bits, which is negative after reading too far.
func (r *bitReader) left() int { return 8*len(r.data) - int(r.at) }

func (r *bitReader) read(length uint) uint32 {
	value := uint32(r.peek() >> (64 - length))
	r.at += length
	return value
}

// readNumber never returns more than 2^31-2. If the number is larger, the reader moves past its end.
func (r *bitReader) readNumber() int {
	zeros := uint(bits.LeadingZeros64(r.peek()))
	if zeros > 30 {
		r.at = 8*uint(len(r.data)) + 1
		return 0
	}
	r.at += zeros
	return int(r.read(zeros+1)) - 1
}
