// Package vocab holds words and the ids by which spaCy knows them.
//
// [ID] computes an id. [Lexemes] is a flat table of words with their ids, a
// [StringStore] is such a table that can be searched, and a [BoundedStore] is
// one with a size bound. A [Lexicon] gives words their attributes, flags and probabilities.
package vocab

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
	for ; len(s) >= 8; s = s[8:] {
		k := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		k *= multiplier
		k ^= k >> shift
		h = (h ^ k*multiplier) * multiplier
	}
	if len(s) > 0 {
		for i := range len(s) {
			h ^= uint64(s[i]) << (8 * i)
		}
		h *= multiplier
	}
	h ^= h >> shift
	h *= multiplier
	return h ^ h>>shift
}
