package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// values starts at an odd address, and has values of very different sizes.
func values(random *rand.Rand, count int) []float32 {
	all := make([]float32, count+1)
	for i := range all {
		all[i] = float32(random.NormFloat64() * math.Pow(10, float64(random.IntN(7)-3)))
	}
	return all[1:]
}

func TestAddEqualsItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for width := range 310 {
		rows := [Group][]float32{values(random, width), values(random, width), values(random, width+3), values(random, width)}
		for _, scale := range []float32{1, 1.0 / 3} {
			got := values(random, width+8)
			want := slices.Clone(got)
			Add(got[:width], &rows, scale)
			if addGo(want[:width], &rows, scale); !slices.Equal(got, want) {
				t.Fatalf("width %d, scale %v: got %v, want %v", width, scale, got, want)
			}
		}
	}
}

func TestDotsAndItsTwinAreWithinRounding(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	const rows = 3
	for width := range 310 {
		query, matrix := values(random, width), values(random, rows*width)
		var got, twin [rows + 1]float32
		Dots(got[:rows], query, matrix)
		dotsGo(twin[:rows], query, matrix)
		for row := range rows {
			var exact, bound float64
			for i, q := range query {
				product := float64(q) * float64(matrix[row*width+i])
				exact, bound = exact+product, bound+math.Abs(product)*1e-6
			}
			if math.Abs(float64(got[row])-exact) > bound || math.Abs(float64(twin[row])-exact) > bound || got[rows] != 0 {
				t.Fatalf("width %d: got %v and %v, want %v in row %d", width, got, twin, exact, row)
			}
		}
	}
}
