package huffman

import (
	"encoding/binary"
	"math/bits"
)

// takeCommonGo decodes steps by the table alone. It stops at a step that is rare or not valid,
// past the record's end, or when the symbols are nearly at their capacity.
func (s *stepReader) takeCommonGo(c *stepCursor) {
	data, at, n, out := c.data, c.at, len(c.symbols), c.symbols[:cap(c.symbols)]
	row, window := uint64(c.context)<<stepTableBits, c.peek()
	for n+longMatch <= len(out) && at/8 <= uint(len(data)) {
		// The window still has the bits that pick the entry, so that look-up does not wait for the load of the next window.
		entry := s.table[(row|window>>(64-stepTableBits))%uint64(len(s.table))]
		if entry == 0 {
			break
		}
		window = bits.RotateLeft64(binary.BigEndian.Uint64(data[at/8:][:8])<<(at%8), int(entry))
		m := s.meanings[entry>>symbolShift]
		value := m.base + 2*(uint32(window)&m.mask)
		if entry&notEntry == 0 {
			out[n] = value
			n++
		} else if length := int(s.lengths[entry>>symbolShift]); length == 0 {
			out[n] = value + c.nextSpelled
			n, c.nextSpelled = n+1, c.nextSpelled+2
		} else if from := n - int(value/2); from >= 0 {
			// Copying as much as the longest of these matches saves a branch.
			out[n] = out[from]&^1 | value%2
			out[n+1] = out[from+1]
			out[n+2] = out[from+2]
			n += length
		} else {
			break
		}
		at, row = at+uint(entry%64), uint64(entry&contextMask)
	}
	c.at, c.symbols, c.context = at, out[:n], uint32(row>>stepTableBits)
}
