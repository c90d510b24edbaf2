package huffman

import (
	"math/bits"
	"slices"
)

// rankOf has four ranks for each doubling.
func rankOf(count int64) uint8 { return uint8(1 + 4*log2(count)/bit) }

// chooseLabels groups the entries of each class by their counts. An entry that has no count gets no code.
func chooseLabels(counts []int64, classes []uint8) []label {
	// The key of an entry sorts it by class, and then by falling count.
	const countBits = 34
	var total int64
	labels, keys := make([]label, len(counts)), make([]uint64, 0, len(counts))
	for entry, count := range counts {
		if labels[entry].class = classes[entry]; count > 0 {
			keys = append(keys, (uint64(classes[entry])<<countBits|uint64(1<<countBits-1-count))<<pairBits|uint64(entry))
			total += count
		}
	}
	slices.Sort(keys)
	// A group is as large as it can be while its members lose no more than this by having codes of one length.
	// That leaves some hundreds of groups, and in a small sample no more than pay for their codewords.
	maxLoss := max(total*bit/2048, 40*bit)
	sorted := make([]int64, len(keys))
	for i, key := range keys {
		sorted[i] = counts[key%(1<<pairBits)]
	}
	for len(keys) > 0 {
		members, _ := slices.BinarySearch(keys, (keys[0]>>(countBits+pairBits)+1)<<(countBits+pairBits))
		starts, means := divideIntoGroups(sorted[:members], maxLoss)
		for g, rank := len(means)-1, uint8(0); g >= 0; g-- {
			rank = max(rankOf(means[g]), min(rank, 254)+1)
			for _, key := range keys[starts[g]:starts[g+1]] {
				labels[key%(1<<pairBits)].rank = rank
			}
		}
		keys, sorted = keys[members:], sorted[members:]
	}
	return labels
}

// divideIntoGroups cuts falling counts into runs, each but the last of a power of two.
func divideIntoGroups(counts []int64, maxLoss int64) (starts []int, means []int64) {
	for start := 0; start < len(counts); {
		var size int
		var sum, entropy, mean int64
		for i, count := range counts[start:] {
			sum, entropy = sum+count, entropy+count*log2(count)
			if n := i + 1; n&(n-1) == 0 || start+n == len(counts) {
				if loss := entropy + sum*(int64(bits.Len(uint(n-1)))*bit-log2(sum)); loss > maxLoss && n > 1 {
					break
				}
				size, mean = n, sum/int64(n)
			}
		}
		starts, means = append(starts, start), append(means, mean)
		start += size
	}
	return append(starts, len(counts)), means
}
