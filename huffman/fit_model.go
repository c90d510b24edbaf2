package huffman

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/corpuspack/corpuspack/internal/prefixcode"
)

// Costs are in 256ths of a bit, so that every processor makes the same choices.
const (
	bit = 256
	// What an entry in a context's code, and such a code itself, take in the codebook.
	entryCost = 12 * bit
	codeCost  = 14 * bit
)

var fractionOfLog = func() (table [256]int64) {
	for i := range table {
		table[i] = int64(math.Round(bit * math.Log2(1+float64(i)/256)))
	}
	return table
}()

func log2(n int64) int64 {
	whole := bits.Len64(uint64(n)|1) - 1
	return int64(whole)*bit + fractionOfLog[uint8(uint64(n)<<(63-whole)>>55)]
}

// fitModel gives a context's code to the pairs that save more than they cost. What
// they save depends on the global code, which is fitted to the pairs that are
// left, so it chooses twice. The pairs must be summed, and are reordered.
func fitModel(pairs []pairCount, size, required int) model {
	seen := make([]uint32, size)
	for _, p := range pairs {
		seen[p.Symbol] = saturatingAdd(seen[p.Symbol], p.Count)
	}
	var m model
	escaped := seen
	for round := range 2 {
		costs := symbolCosts(escaped)
		escaped = make([]uint32, size)
		room := maxContextEntries
		for rest := pairs; len(rest) > 0; {
			end := 1
			for end < len(rest) && rest[end].Context == rest[0].Context {
				end++
			}
			own, others := chooseEntries(rest[:end], costs, room)
			for _, p := range others {
				escaped[p.Symbol] = saturatingAdd(escaped[p.Symbol], p.Count)
			}
			if len(own) > 0 && round == 1 {
				m.contexts = append(m.contexts, contextCode{own[0].Context, contextCodeFor(own, others)})
			}
			if len(own) > 0 {
				room -= len(own) + 1 // and the escape
			}
			rest = rest[end:]
		}
		// In other text a symbol may turn up in any context, so each gets at least half a count.
		for symbol := range escaped {
			if symbol < required || seen[symbol] > 0 {
				escaped[symbol] = max(saturatingAdd(escaped[symbol], escaped[symbol]), 1)
			}
		}
	}
	for symbol, length := range prefixcode.Lengths(escaped, maxCodeLength) {
		if length > 0 {
			m.global = append(m.global, coded{uint32(symbol), codeword(length)})
		}
	}
	return m
}

func symbolCosts(counts []uint32) []int16 {
	var total int64
	for _, count := range counts {
		total += int64(count)
	}
	costs, logTotal := make([]int16, len(counts)), log2(total)
	for symbol, count := range counts {
		costs[symbol] = int16(logTotal - log2(int64(count)))
	}
	return costs
}

// chooseEntries divides one context's pairs into those of its own code and the others.
func chooseEntries(pairs []pairCount, costs []int16, room int) (own, others []pairCount) {
	var total, rare int64
	for _, p := range pairs {
		total += int64(p.Count)
		if p.Count == 1 {
			rare++
		}
	}
	// Pairs that occur once are sure to escape, and about as many again do.
	logTotal := log2(total)
	likelyEscape := max(logTotal-log2(2*rare+1), 0)
	saving, escapes, count := int64(-codeCost), total, 0
	for i, p := range pairs {
		if p.Count < 2 {
			continue
		}
		n := int64(p.Count)
		gain := n*(int64(costs[p.Symbol])-max(logTotal-log2(n), bit)) - entryCost
		if gain+n*likelyEscape > 0 {
			pairs[i], pairs[count] = pairs[count], p
			saving += gain
			escapes -= n
			count++
		}
	}
	if pairs[0].Context == noContext || count >= room || saving <= escapes*max(logTotal-log2(escapes), bit) {
		return nil, pairs
	}
	return pairs[:count], pairs[count:]
}

// contextCodeFor returns the lengths of a context's code.
func contextCodeFor(own, others []pairCount) code {
	slices.SortFunc(own, func(a, b pairCount) int { return cmp.Compare(a.Symbol, b.Symbol) })
	c, counts := make(code, len(own)+1), make([]uint32, len(own)+1)
	for i, p := range own {
		c[i].symbol, counts[i] = p.Symbol, p.Count
	}
	c[len(own)].symbol, counts[len(own)] = escape, 1
	for _, p := range others {
		counts[len(own)] = saturatingAdd(counts[len(own)], p.Count)
	}
	for i, length := range prefixcode.Lengths(counts, maxCodeLength) {
		c[i].codeword = codeword(length)
	}
	return c
}
