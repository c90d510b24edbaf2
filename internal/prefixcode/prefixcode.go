// Package prefixcode works out the lengths of Huffman codes.
package prefixcode

import "slices"

// Lengths returns the length in bits of each symbol's code, none over limit. A
// symbol whose count is 0 gets none, and a lone symbol gets one bit. Ties go by
// symbol. There may be up to 2^24 symbols, and no more in use than limit can number.
func Lengths(counts []uint32, limit uint8) []uint8 {
	const symbolBits = 24
	leaves := make([]uint64, 0, len(counts))
	for symbol, count := range counts {
		if count > 0 {
			leaves = append(leaves, uint64(count)<<symbolBits|uint64(symbol))
		}
	}
	slices.Sort(leaves)
	lengths := make([]uint8, len(counts))
	weights := make([]uint64, len(leaves), 2*len(leaves))
	// Raising the smallest counts shortens the longest codes, at almost no cost.
	for floor := uint64(1); len(leaves) > 0; floor *= 2 {
		for i, leaf := range leaves {
			weights[i] = max(leaf>>symbolBits, floor)
		}
		if depths := leafDepths(weights); slices.Max(depths) <= uint32(limit) {
			for i, leaf := range leaves {
				lengths[leaf&(1<<symbolBits-1)] = uint8(max(depths[i], 1))
			}
			break
		}
	}
	return lengths
}

// leafDepths is Huffman's algorithm on two queues: the sorted leaves, and the
// joined nodes, which come out sorted.
func leafDepths(weights []uint64) []uint32 {
	leaves := len(weights)
	nodes := make([]uint32, 2*leaves-1) // first each one's parent, then its depth
	for leaf, joined := 0, leaves; len(weights) < len(nodes); {
		var weight uint64
		for range 2 {
			lightest := &joined
			if leaf < leaves && (joined == len(weights) || weights[leaf] <= weights[joined]) {
				lightest = &leaf
			}
			weight += weights[*lightest]
			nodes[*lightest] = uint32(len(weights))
			*lightest++
		}
		weights = append(weights, weight)
	}
	for i := len(nodes) - 2; i >= 0; i-- {
		nodes[i] = nodes[nodes[i]] + 1
	}
	return nodes[:leaves]
}
