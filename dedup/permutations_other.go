//go:build !amd64 || purego

package dedup

func lower(least *[groupSize]uint64, p *permutationGroup, shingles []uint64) {
	lowerGo(least, p, shingles)
}
