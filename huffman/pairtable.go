package huffman

import "math/bits"

// pairBits is the size of each number that a pairTable holds.
const pairBits = 21

// A pairTable maps two numbers to a third, which is not 0. Each has up to pairBits bits, and the third one more.
type pairTable struct {
	slots []uint64
	shift uint
}

const pairValueBits = pairBits + 1

// newPairTable has room for so many pairs.
func newPairTable(pairs int) pairTable {
	size := uint(bits.Len(uint(2*pairs + 1)))
	return pairTable{make([]uint64, 1<<size), 64 - size}
}

// slot returns the place of a pair, or the free one where it belongs.
func (t pairTable) slot(a, b uint32) *uint64 {
	key := uint64(a)<<pairBits | uint64(b)
	for i := key * 0x9E3779B97F4A7C15 >> (t.shift & 63); ; i = (i + 1) & uint64(len(t.slots)-1) {
		if slot := &t.slots[i]; *slot == 0 || *slot>>pairValueBits == key {
			return slot
		}
	}
}

// get returns 0 for a pair that has not been set.
func (t pairTable) get(a, b uint32) uint32 { return uint32(*t.slot(a, b) & (1<<pairValueBits - 1)) }

func (t pairTable) set(a, b, value uint32) {
	*t.slot(a, b) = (uint64(a)<<pairBits|uint64(b))<<pairValueBits | uint64(value)
}

// getNeighbours gets the value for each symbol's number and the symbol after it.
func (t pairTable) getNeighbours(values, symbols []uint32) {
	for i, right := range symbols[1:] {
		values[i] = t.get(symbols[i]/2, right)
	}
}
