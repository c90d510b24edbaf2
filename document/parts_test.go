package document_test

import (
	"math/rand/v2"
	"testing"

	"github.com/corpuspack/corpuspack/document"
)

func TestOnlyALargeBatchIsDivided(t *testing.T) {
	for _, c := range []struct{ documents, size, parts int }{
		{0, 0, 1}, {4000, document.MaxBatchData / 4000, 1}, {1, 2 * document.MaxBatchData, 1},
		{3, document.MaxBatchData, 3}, {44, document.PartData / 4, 11},
	} {
		if got := document.Divide(c.documents, func(int) int { return c.size }); len(got) != c.parts || got[len(got)-1].End != c.documents {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestPartsOfPartsFollowEachOther(t *testing.T) {
	const seed = 5
	random := rand.New(rand.NewPCG(seed, 0))
	for _, whole := range []document.Position{{Split: 2, Sequence: 7}, {Split: 2, Sequence: 7, Last: true}} {
		due := whole.Start()
		var divide func(at document.Position, depth int)
		divide = func(at document.Position, depth int) {
			if depth == 0 {
				if at.Start() != due || at.Compare(at.Next()) >= 0 {
					t.Fatalf("seed %d: got %+v, want it to start at %+v", seed, at, due)
				}
				due = at.Next()
				return
			}
			count := 1 + random.IntN(document.BatchDocs)
			for start, end := 0, 0; start < count; start = end {
				end = min(count, start+1+random.IntN(count))
				divide(at.Part(document.Part{Start: start, End: end, Of: count}), depth-1)
			}
		}
		if divide(whole, 4); due != whole.Next() {
			t.Errorf("seed %d: the parts of %+v end at %+v", seed, whole, due)
		}
	}
}
