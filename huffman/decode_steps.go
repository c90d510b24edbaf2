package huffman

import (
	"encoding/binary"
	"math/bits"
)

// decodeCommonGo adds actions from n on, until it meets a rare step or passes the record's end. It returns their number, and the context.
func (s *stepReader) decodeCommonGo(r *bitReader, actions *[blockSymbols]action, n int, context uint32) (int, uint32) {
	data, at, meanings := r.data, r.at, s.meanings
	row, window := uint64(context)<<stepTableBits, r.peek()
	for ; uint(n) < blockSymbols && at/8 <= uint(len(data)); n++ {
		// The window still has the bits that pick the entry, so that look-up does not wait for the load of the next window.
		entry := s.table[(row|window>>(64-stepTableBits))%uint64(len(s.table))]
		if entry == 0 {
			break
		}
		window = bits.RotateLeft64(binary.BigEndian.Uint64(data[at/8:][:8])<<(at%8), int(entry))
		m := &meanings[entry>>symbolShift]
		actions[n] = m.base + 2*action(uint32(window)&m.mask)
		at += uint(entry % 64)
		row = uint64(entry & contextMask)
	}
	r.at = at
	return n, uint32(row >> stepTableBits)
}
