// Package vocab holds words and the ids by which spaCy knows them.
//
// [ID] computes an id. [Lexemes] is a flat table of words with their ids, a
// [StringStore] is such a table that can be searched, and a [BoundedStore] is
// one with a size bound. A [Lexicon] gives words their attributes, flags and probabilities.
package vocab

import "encoding/binary"

// ID returns spaCy's id for a string: its number if it is one of the 457
// reserved symbols (the empty string is 0), and otherwise its hash.
func ID(s string) uint64 {
	h := hash(s)
	if mayBeSymbol[h%symbolFilterBits/64]>>(h%64)&1 == 1 {
		if id, reserved := symbolIDs[s]; reserved {
			return id
		}
	}
	return h
}

// hash is MurmurHash64A with seed 1.
func hash(s string) uint64 {
	const (
		seed       = 1
		multiplier = 0xc6a4a7935bd1e995
		shift      = 47
	)
	h := seed ^ uint64(len(s))*multiplier
	b := []byte(s) // it is only read, so it is not copied
	for ; len(b) >= 8; b = b[8:] {
		k := binary.LittleEndian.Uint64(b)
		k *= multiplier
		k ^= k >> shift
		h = (h ^ k*multiplier) * multiplier
	}
	// The last bytes are read by loads that may overlap, since the end of a loop over them could not be predicted.
	if n := uint(len(b)); n >= 4 {
		h = (h ^ (uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<(8*(n-4)))) * multiplier
	} else if n > 0 {
		h = (h ^ (uint64(b[0]) | uint64(b[n/2])<<(8*(n/2)) | uint64(b[n-1])<<(8*(n-1)))) * multiplier
	}
	h ^= h >> shift
	h *= multiplier
	return h ^ h>>shift
}
