package huffman

import (
	"iter"
	"math"
)

// noContext is the context of a frequency that a caller gives.
const noContext = math.MaxUint32

type pairCount struct{ Context, Symbol, Count uint32 }

// A tally counts symbols in their contexts. Counts are appended, and repeats
// are added up now and then by a counting sort, which reads memory in order
// where a hash table of millions of pairs would not.
type tally struct {
	Chunks    [][]pairCount // so that growing copies nothing
	Length    int
	compacted int
}

func saturatingAdd(a, b uint32) uint32 { return a + min(b, math.MaxUint32-a) }

// reserve starts a chunk for so many pairs.
func (t *tally) reserve(pairs int) {
	const leastWorthCompacting = 1 << 20
	if t.Length > 2*t.compacted+leastWorthCompacting {
		t.compact()
	}
	t.Chunks = append(t.Chunks, make([]pairCount, 0, pairs))
}

func (t *tally) add(context, symbol, count uint32) {
	if last := len(t.Chunks) - 1; last < 0 || len(t.Chunks[last]) == cap(t.Chunks[last]) {
		t.reserve(min(16+t.Length, 1<<16))
	}
	chunk := &t.Chunks[len(t.Chunks)-1]
	*chunk = append(*chunk, pairCount{context, symbol, count})
	t.Length++
}

func (t *tally) all() iter.Seq[pairCount] {
	return func(yield func(pairCount) bool) {
		for _, chunk := range t.Chunks {
			for _, p := range chunk {
				if !yield(p) {
					return
				}
			}
		}
	}
}

// addAll adds another tally, under new numbers.
func (t *tally) addAll(other *tally, n numbering) {
	if other.Length == 0 {
		return
	}
	t.reserve(other.Length)
	added := t.Chunks[len(t.Chunks)-1]
	for _, chunk := range other.Chunks {
		for _, p := range chunk {
			added = append(added, pairCount{n.of(p.Context), n.of(p.Symbol), p.Count})
		}
	}
	t.Chunks[len(t.Chunks)-1] = added
	t.Length += len(added)
}

// compact leaves each pair once.
func (t *tally) compact() {
	if t.Length > t.compacted {
		t.set(t.summed(numbering{}))
	}
}

// set takes pairs that have been summed.
func (t *tally) set(pairs []pairCount) {
	*t = tally{[][]pairCount{append([]pairCount(nil), pairs...)}[:min(len(pairs), 1)], len(pairs), len(pairs)}
}

// summed returns each pair once, under new numbers, by ascending context with noContext first.
func (t *tally) summed(n numbering) []pairCount {
	var starts []uint32 // by context plus one
	for _, chunk := range t.Chunks {
		for _, p := range chunk {
			group := int(n.of(p.Context) + 1)
			if group >= len(starts) {
				starts = append(starts, make([]uint32, group+1-len(starts))...)
			}
			starts[group]++
		}
	}
	var total, lastSymbol uint32
	for group, size := range starts {
		starts[group], total = total, total+size
	}
	grouped := make([]pairCount, total)
	for _, chunk := range t.Chunks {
		for _, p := range chunk {
			p.Context, p.Symbol = n.of(p.Context), n.of(p.Symbol)
			grouped[starts[p.Context+1]] = p
			lastSymbol = max(lastSymbol, p.Symbol)
			starts[p.Context+1]++
		}
	}

	pairs := grouped[:0]
	placed := make([]uint32, lastSymbol+1) // by symbol: the length of pairs when it was last appended
	for _, p := range grouped {
		if at := placed[p.Symbol]; at > 0 && pairs[at-1].Context == p.Context {
			pairs[at-1].Count = saturatingAdd(pairs[at-1].Count, p.Count)
		} else {
			pairs = append(pairs, p)
			placed[p.Symbol] = uint32(len(pairs))
		}
	}
	return pairs
}

// byteCounts are those of a model for bytes, by context and symbol.
type byteCounts [endOfBytes + 1][endOfBytes + 1]uint32

func (c *byteCounts) add(context, symbol uint32) {
	c[context][symbol] = saturatingAdd(c[context][symbol], 1)
}

func (c *byteCounts) addString(text string) {
	previous := uint32(endOfBytes)
	for _, b := range []byte(text) {
		c.add(previous, uint32(b))
		previous = uint32(b)
	}
	c.add(previous, endOfBytes)
}

func (c *byteCounts) addTo(t *tally) {
	for context := range c {
		for symbol, count := range &c[context] {
			if count > 0 {
				t.add(uint32(context), uint32(symbol), count)
			}
		}
	}
}

// A numbering is what new indexes for the strings do to one model's symbols and
// contexts. The zero value changes nothing.
type numbering struct {
	indexes  []uint32
	flagBits uint32 // below the index in a symbol
}

func renumber(m int, indexes []uint32) numbering {
	switch {
	case m == wordModel:
		return numbering{indexes, 1}
	case isBytesModel(m):
		return numbering{}
	default:
		return numbering{indexes, 0}
	}
}

func (n numbering) of(symbol uint32) uint32 {
	if n.indexes == nil || symbol == noContext {
		return symbol
	}
	return n.indexes[symbol>>(n.flagBits&1)]<<(n.flagBits&1) | symbol&n.flagBits
}
