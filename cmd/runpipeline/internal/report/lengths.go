package report

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/corpuspack/corpuspack/internal/figure"
)

// lengths are those of the documents, in tokens.
type lengths struct {
	Shortest, Median, Mean, P90, P99, Longest int64
	Bins                                      []bar
}

// describeLengths takes the number of documents of each length.
func describeLengths(counts map[int64]int64) lengths {
	sorted := slices.Sorted(maps.Keys(counts))
	if len(sorted) == 0 {
		return lengths{}
	}
	shortest, longest := sorted[0], sorted[len(sorted)-1]
	var documents, tokens int64
	bins := make([]int64, binOf(longest)+1)
	for length, count := range counts {
		documents += count
		tokens += length * count
		bins[binOf(length)] += count
	}
	// The shortest length that so many in a hundred documents do not exceed.
	percentile := func(percent int64) int64 {
		var within int64
		for _, length := range sorted {
			if within += counts[length]; 100*within >= percent*documents {
				return length
			}
		}
		return longest
	}
	l := lengths{
		Shortest: shortest, Median: percentile(50), P90: percentile(90), P99: percentile(99), Longest: longest,
		Mean: (tokens + documents/2) / documents,
	}
	for bin := binOf(shortest); bin < len(bins); bin++ {
		l.Bins = append(l.Bins, countBar(binName(bin), bins[bin], documents))
	}
	scaleBars(l.Bins)
	return l
}

// binOf numbers the bins 0, 1, 2, 3–4, 5–8 and so on. They end at powers of two, as models' limits do.
func binOf(length int64) int {
	if length == 0 {
		return 0
	}
	return bits.Len64(uint64(length-1)) + 1
}

func binName(bin int) string {
	if bin <= 2 {
		return figure.Number(bin)
	}
	last := int64(1) << (bin - 1)
	return figure.Number(last/2+1) + "–" + figure.Number(last)
}
