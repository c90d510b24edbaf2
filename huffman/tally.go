package huffman

import (
	"math"
	"slices"
)

// noContext is the context of a frequency that a caller gives.
const noContext = math.MaxUint32

type pairCount struct{ Context, Symbol, Count uint32 }

// A tally counts symbols in their contexts. Counts are appended, and repeats
// are added up now and then by a counting sort, which reads memory in order
// where a hash table of millions of pairs would not.
type tally struct {
	Pairs     []pairCount
	compacted int
}

func saturatingAdd(a, b uint32) uint32 { return a + min(b, math.MaxUint32-a) }

func (t *tally) add(context, symbol, count uint32) {
	const leastWorthCompacting = 4 << 20
	if t.Pairs = append(t.Pairs, pairCount{context, symbol, count}); len(t.Pairs) > 2*t.compacted+leastWorthCompacting {
		t.compact()
	}
}

func (t *tally) addBytes(text string, count uint32) {
	previous := uint32(endOfBytes)
	for _, b := range []byte(text) {
		t.add(previous, uint32(b), count)
		previous = uint32(b)
	}
	t.add(previous, endOfBytes, count)
}

// compact leaves each pair once, by ascending context with noContext first.
func (t *tally) compact() {
	var lastGroup, lastSymbol uint32
	for _, p := range t.Pairs {
		lastGroup, lastSymbol = max(lastGroup, p.Context+1), max(lastSymbol, p.Symbol)
	}
	ends := make([]uint32, lastGroup+2)
	for _, p := range t.Pairs {
		ends[p.Context+2]++
	}
	for group := range ends[1:] {
		ends[group+1] += ends[group]
	}
	type symbolCount struct{ symbol, count uint32 }
	grouped := make([]symbolCount, len(t.Pairs))
	for _, p := range t.Pairs {
		grouped[ends[p.Context+1]] = symbolCount{p.Symbol, p.Count}
		ends[p.Context+1]++
	}

	pairs, start := t.Pairs[:0], uint32(0)
	placed := make([]uint32, lastSymbol+1) // by symbol: the length of pairs when it was last appended
	for group, end := range ends[:lastGroup+1] {
		first := uint32(len(pairs))
		for _, x := range grouped[start:end] {
			if at := placed[x.symbol]; at > first {
				pairs[at-1].Count = saturatingAdd(pairs[at-1].Count, x.count)
			} else {
				pairs = append(pairs, pairCount{uint32(group) - 1, x.symbol, x.count})
				placed[x.symbol] = uint32(len(pairs))
			}
		}
		start = end
	}
	t.Pairs, t.compacted = pairs, len(pairs)
}

// addAll adds another tally, whose symbols and contexts renumber translates.
func (t *tally) addAll(other *tally, renumber func(uint32) uint32) {
	t.Pairs = slices.Grow(t.Pairs, len(other.Pairs))
	for _, p := range other.Pairs {
		if p.Context != noContext {
			p.Context = renumber(p.Context)
		}
		t.add(p.Context, renumber(p.Symbol), p.Count)
	}
}

// renumbering returns what a new numbering of strings does to a model's symbols and contexts.
func renumbering(m int, indexes []uint32) func(uint32) uint32 {
	switch {
	case m == wordModel:
		return func(symbol uint32) uint32 { return 2*indexes[symbol/2] + symbol%2 }
	case isBytesModel(m):
		return func(symbol uint32) uint32 { return symbol }
	default:
		return func(symbol uint32) uint32 { return indexes[symbol] }
	}
}
