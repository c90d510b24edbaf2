// Package draw makes the seeded choices of a job. They decide what is stored, so they never change.
package draw

import (
	"math/bits"

	"github.com/corpuspack/corpuspack/vocab"
)

// Key returns the sort key of a number under a seed. No two numbers have the same key.
func Key(seed, n uint64) uint64 { return scramble(scramble(seed) + n*golden) }

// Part divides the range of all keys into equal parts, and returns the number of the part that a key is in, from 0.
func Part(key uint64, parts int) int {
	part, _ := bits.Mul64(key, uint64(parts))
	return int(part)
}

// IsHeldOut reports whether a text is among a share of all texts. Under one seed, a larger share includes all the texts
// of a smaller one.
func IsHeldOut(seed uint64, share float64, text string) bool {
	return isAmong(share, Key(seed, vocab.ID(text)))
}

// IsSampled is [IsHeldOut] for another choice, which is independent of that one under any seeds.
func IsSampled(seed uint64, share float64, text string) bool {
	return isAmong(share, scramble(Key(seed, vocab.ID(text))))
}

func isAmong(share float64, key uint64) bool { return float64(key>>11) < share*(1<<53) }

const golden = 0x9E3779B97F4A7C15

// scramble is a step of SplitMix64.
func scramble(x uint64) uint64 {
	x += golden
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}
