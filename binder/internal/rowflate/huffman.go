package rowflate

import (
	"math/bits"
	"slices"
)

const maxCodeLength = 15

// huffmanCodes returns DEFLATE's canonical codes for symbols with these counts,
// at least two of which are not 0.
func huffmanCodes(counts []int) []code {
	lengths := codeLengths(counts)
	for slices.Max(lengths) > maxCodeLength {
		// Evening out the counts shortens the longest codes, at almost no cost.
		for symbol, count := range counts {
			counts[symbol] = (count + 1) / 2
		}
		lengths = codeLengths(counts)
	}
	codes, next := make([]code, len(counts)), uint32(0)
	for length := uint32(1); length <= maxCodeLength; length, next = length+1, next<<1 {
		for symbol := range lengths {
			if lengths[symbol] == length {
				codes[symbol] = reversed(next, length)
				next++
			}
		}
	}
	return codes
}

// reversed turns a Huffman code round, since it is written from its top bit.
func reversed(value, length uint32) code { return code{bits.Reverse32(value) >> (32 - length), length} }

// codeLengths is Huffman's algorithm on two queues: the sorted symbols, and the
// joined nodes, which come out sorted.
func codeLengths(counts []int) []uint32 {
	type node struct{ weight, symbol, parent int }
	var nodes []node
	for symbol, count := range counts {
		if count > 0 {
			nodes = append(nodes, node{weight: count, symbol: symbol})
		}
	}
	slices.SortStableFunc(nodes, func(a, b node) int { return a.weight - b.weight })
	leaves := len(nodes)
	for leaf, joined := 0, leaves; len(nodes) < 2*leaves-1; {
		var parent node
		for range 2 {
			lightest := &joined
			if leaf < leaves && (joined == len(nodes) || nodes[leaf].weight <= nodes[joined].weight) {
				lightest = &leaf
			}
			parent.weight += nodes[*lightest].weight
			nodes[*lightest].parent = len(nodes)
			*lightest++
		}
		nodes = append(nodes, parent)
	}
	depths, lengths := make([]uint32, len(nodes)), make([]uint32, len(counts))
	for i := len(nodes) - 2; i >= 0; i-- {
		if depths[i] = depths[nodes[i].parent] + 1; i < leaves {
			lengths[nodes[i].symbol] = depths[i]
		}
	}
	return lengths
}
