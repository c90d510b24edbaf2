package rowflate

import "slices"

const (
	runBits    = 14
	multiplier = 0x9E3779B97F4A7C15
)

// runLengths are the runs of cells by which a repeat is looked for. Long ones find the
// rest of a row whose labels were all seen together, and short ones a word.
var runLengths = [...]int{1, 2, 4, 7, 11}

// CompressCells returns blocks like those of [Compressor.Compress], for rows of any attributes.
func (c *Compressor) CompressCells(cells []uint64) []byte {
	c.hashPrefixes(cells)
	if c.lastRun == nil {
		c.lastRun = new([len(runLengths)][1 << runBits]int32)
	}
	*c.lastRun = [len(runLengths)][1 << runBits]int32{}
	var powers [len(runLengths)]uint64
	for r, length := range runLengths {
		powers[r] = 1
		for range length {
			powers[r] *= multiplier
		}
	}

	ops, literals, next := c.ops[:0], c.literals[:0], 0
	for at := range cells {
		var candidates [len(runLengths)]int32
		for r, length := range runLengths {
			last := &c.lastRun[r][(c.prefixes[at+length]-c.prefixes[at]*powers[r])>>(64-runBits)]
			candidates[r], *last = *last, int32(at)
		}
		if at < next {
			continue
		}
		if distance, length := longestMatch(cells, at, candidates[:]); length > 0 {
			ops = appendMatch(ops, distance, length)
			next = at + length
		} else {
			ops = appendLiteral(ops, uint32(len(literals)))
			literals = append(literals, cells[at])
			next = at + 1
		}
	}
	c.ops, c.literals = ops, literals
	return c.encode()
}

// hashPrefixes makes it one multiplication to hash any run. Zeros follow the cells.
func (c *Compressor) hashPrefixes(cells []uint64) {
	size := len(cells) + slices.Max(runLengths[:])
	c.prefixes = slices.Grow(c.prefixes[:0], size)[:size]
	var hash uint64
	for i := range c.prefixes {
		c.prefixes[i] = hash
		if i < len(cells) {
			hash += cells[i]
		}
		hash *= multiplier
	}
}

// longestMatch prefers, of equal matches, the first candidate, which is the nearest.
func longestMatch(cells []uint64, at int, candidates []int32) (distance, longest int) {
	ahead := cells[at:min(at+maxMatchCells, len(cells))]
	for _, from := range candidates {
		if d := at - int(from); d > 0 && d <= windowCells && d != distance {
			length := 0
			for earlier := cells[from:]; length < len(ahead) && earlier[length] == ahead[length]; {
				length++
			}
			if length > longest {
				distance, longest = d, length
			}
		}
	}
	return distance, longest
}
