package huffman

import "math/bits"

// pairBits is the size of each number of a pair, and valueBits that of its value.
const pairBits, valueBits = 21, 22

// A pairTable maps two numbers to a value that is not 0. It is a cuckoo hash table: a pair is in one of two
// slots, so a look-up has no branch, and the processor can have many under way. Very rarely a pair finds
// no room and is forgotten, always the same one. That makes a pack a little larger, and no more.
type pairTable struct {
	slots []uint64
	shift uint
}

// newPairTable has room for so many pairs.
func newPairTable(pairs int) pairTable {
	size := uint(bits.Len(uint(pairs*9/4 + 64)))
	return pairTable{make([]uint64, 1<<size), 64 - size}
}

func (t pairTable) homes(key uint64) (first, second uint64) {
	return key * 0x9E3779B97F4A7C15 >> (t.shift & 63), key * 0xC2B2AE3D27D4EB4F >> (t.shift & 63)
}

// get returns 0 for a pair that has not been set.
func (t pairTable) get(a, b uint32) uint32 {
	key := (uint64(a)<<pairBits | uint64(b)) << valueBits
	first, second := t.homes(key >> valueBits)
	// Only the slot that has the key is left with no more than a value.
	value := min(t.slots[first]^key, t.slots[second]^key)
	return uint32(value) & uint32(int64(value>>valueBits-1)>>63)
}

func (t pairTable) set(a, b, value uint32) {
	const maxMoves = 100
	key := uint64(a)<<pairBits | uint64(b)
	at, second := t.homes(key)
	if t.slots[second]>>valueBits == key {
		at = second
	}
	homeless := key<<valueBits | uint64(value)
	for range maxMoves {
		key, homeless, t.slots[at] = homeless>>valueBits, t.slots[at], homeless
		if homeless == 0 || homeless>>valueBits == key {
			return
		}
		first, second := t.homes(homeless >> valueBits)
		at ^= first ^ second
	}
}
