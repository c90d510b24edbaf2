package huffman

import (
	"bytes"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/corpuspack/corpuspack/document"
)

func TestASampleIsBoundedAndTheSameHoweverItIsCounted(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	defer func(most sampleSize, parsed int) { maxSample, maxParsedTokens = most, parsed }(maxSample, maxParsedTokens)
	const unlimited = 1 << 30
	random := rand.New(rand.NewPCG(7, 8))
	batch := skewedBatch(random, 400)
	count := func(batch *document.Batch) *Counts {
		counted, err := CountBatch(batch)
		if err != nil {
			t.Fatal(err)
		}
		return counted
	}
	maxParsedTokens = 5000
	for _, most := range []sampleSize{{20_000, unlimited, unlimited}, {unlimited, 1000, unlimited}, {unlimited, unlimited, 100_000}} {
		maxSample = most
		whole := count(batch)
		whole.AddWord("given", true, 9)
		want := whole.Codebook()
		if whole.sample.Lost == 0 || whole.size().tokens < 3000 {
			t.Errorf("under %v, the sample has lost %d strata and has %v", most, whole.sample.Lost, whole.size())
		}
		for _, workers := range []int{1, 3, 16} {
			runtime.GOMAXPROCS(workers)
			parts := []*Counts{NewCounts(), NewCounts(), NewCounts()}
			parts[1].AddWord("given", true, 9)
			for _, first := range random.Perm(batch.Len() / 10) {
				part := parts[random.IntN(min(workers, len(parts)))]
				part.Merge(count(batch.Slice(10*first, 10*first+10)))
				if size := part.size(); size.exceeds(sampleSize{most.tokens, most.pairs * 3 / 2, most.strings * 3 / 2}) {
					t.Fatalf("under %v, a sample has %v", most, size)
				}
			}
			merged := NewCounts()
			for _, part := range parts {
				var sent Counts
				if wire, err := part.MarshalBinary(); err != nil || sent.UnmarshalBinary(wire) != nil {
					t.Fatal(err)
				}
				merged.Merge(&sent)
			}
			if !bytes.Equal(merged.Codebook(), want) {
				t.Errorf("under %v, the codebook of %d workers differs", most, workers)
			}
		}
	}
}

func TestFrequenciesSaturateHoweverTheyAreGiven(t *testing.T) {
	once, often := NewCounts(), NewCounts()
	once.AddWord("word", true, math.MaxUint32)
	for range 6 {
		often.AddWord("word", true, math.MaxUint32)
	}
	if !bytes.Equal(once.Codebook(), often.Codebook()) {
		t.Error("the codebook depends on counts beyond the greatest")
	}
}

func TestPassagesThatDifferOnlyInTheFinalSpaceHaveAnOrder(t *testing.T) {
	for _, first := range []bool{false, true} {
		c := NewCounts()
		symbols := []uint32{symbolOf(c.strings.Add("word"), false)}
		for _, finalSpace := range []bool{first, !first} {
			c.sample.stratumOf(1).add(passage{1, symbols, finalSpace})
		}
		if newFitter(c).passages[0].FinalSpace {
			t.Errorf("after one with the space %v, that with a space is first", first)
		}
	}
}
