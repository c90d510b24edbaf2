package prefixcode_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/corpuspack/corpuspack/internal/prefixcode"
)

func TestSmallCodes(t *testing.T) {
	for _, c := range []struct {
		counts []uint32
		want   []uint8
	}{
		{[]uint32{0, 0}, []uint8{0, 0}},
		{[]uint32{0, 7}, []uint8{0, 1}},
		{[]uint32{5, 0, 1, 1, 2}, []uint8{1, 0, 3, 3, 2}},
	} {
		if got := prefixcode.Lengths(c.counts, 15); !slices.Equal(got, c.want) {
			t.Errorf("%v: got %v, want %v", c.counts, got, c.want)
		}
	}
}

func TestSkewedCountsGiveACompleteCodeWithinTheLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	for range 500 {
		limit := uint8(1 + random.IntN(15))
		counts := make([]uint32, 2+random.IntN(min(1<<limit-1, 300)))
		for i := range counts {
			counts[i] = 1 << random.IntN(32)
		}
		space := 0
		for _, length := range prefixcode.Lengths(counts, limit) {
			if length < 1 || length > limit {
				t.Fatalf("%v: a code of %d bits, with a limit of %d", counts, length, limit)
			}
			space += 1 << (limit - length)
		}
		if space != 1<<limit {
			t.Fatalf("%v: the codes fill %d of %d", counts, space, 1<<limit)
		}
	}
}
