//go:build !purego

package dedup

import "golang.org/x/sys/cpu"

func lower(least *[groupSize]uint64, p *permutationGroup, shingles []uint64) {
	if !cpu.X86.HasAVX2 || len(shingles) == 0 || !lowerAVX2(least, p, shingles) {
		lowerGo(least, p, shingles)
	}
}

// lowerAVX2 leaves out the last subtraction of the prime, which one value in 2^59 needs.
// If any did, it returns false, and least may still be too high. There must be a shingle.
//
//go:noescape
func lowerAVX2(least *[groupSize]uint64, p *permutationGroup, shingles []uint64) (isExact bool)
