package huffman

import (
	"encoding/binary"
	"slices"
)

const shortByteBits = 8

// shortBytes has, for each context and the next bits of the input, the symbol above its length. It has 0 where that takes more bits.
type shortBytes [endOfBytes + 1][1 << shortByteBits]uint16

func newShortBytes(d *modelDecoder) *shortBytes {
	table := new(shortBytes)
	for context := range table {
		d.eachPrefix(uint32(context), shortByteBits, func(symbol uint32, length uint, first, end int) {
			for prefix := first; prefix < end; prefix++ {
				table[context][prefix] = uint16(symbol<<4) | uint16(length)
			}
		})
	}
	return table
}

// readPlainBytes appends bytes to dst until it meets one that is the repeatMark, or their end, or has read
// some dozens. It returns the last symbol that it has read, and has not appended that.
func (d *modelDecoder) readPlainBytes(dst []byte, r *bitReader, context uint32) (_ []byte, symbol uint32) {
	const most = 64
	out := slices.Grow(dst, most)[:len(dst)+most]
	data, at, n, window := r.data, r.at, len(dst), r.peek()
	for n < len(out) && at/8 <= uint(len(data)) {
		// The window still has the bits that pick the entry, so that look-up does not wait for this load.
		entry := d.shortBytes[context][window>>(64-shortByteBits)]
		window = binary.BigEndian.Uint64(data[at/8:][:8]) << (at % 8) << (entry % 16)
		if entry == 0 {
			break
		}
		at, context = at+uint(entry%16), uint32(entry>>4)
		if context >= repeatMark {
			r.at = at
			return out[:n], context
		}
		out[n] = byte(context)
		n++
	}
	r.at = at
	return out[:n], d.read(r, context)
}

// readBytes appends a string that has no repeats.
func readBytes(dst []byte, r *bitReader, model *modelDecoder) []byte {
	for symbol := uint32(endOfBytes); ; dst = append(dst, byte(symbol)) {
		if dst, symbol = model.readPlainBytes(dst, r, symbol); symbol == endOfBytes || r.left() < 0 {
			return dst
		}
	}
}
