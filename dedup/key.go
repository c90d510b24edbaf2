package dedup

import "github.com/twmb/murmur3"

// A Key is a 128-bit hash. Two documents that have the same key are copies.
// Keys are stored, so the way that they are made never changes.
type Key [2]uint64

// ExactKey returns the key of a text: its MurmurHash3 (x64, 128 bits) with the seed 0.
func ExactKey(text string) Key {
	h1, h2 := murmur3.StringSum128(text)
	return Key{h1, h2}
}
