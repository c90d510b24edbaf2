package rowflate

import "slices"

const (
	runBits    = 14
	multiplier = 0x9E3779B97F4A7C15
)

// runLengths are the runs of cells by which a repeat is looked for. Long ones find the
// rest of a row whose labels were all seen together, and short ones a word.
var runLengths = [...]int{1, 2, 4, 7, 11}

// stretchCells is how many cells get their candidates together.
const stretchCells = 8 << 10

// runTables are the scratch of [Compressor.CompressCells], with an entry for each of the runLengths.
type runTables struct {
	last       [len(runLengths)][1 << runBits]int32 // by hash: the cell at which a run was last seen
	candidates [len(runLengths)][stretchCells]int32 // by cell of the stretch: that of the run which starts there
}

// CompressCells is [Compressor.Compress] for rows of any attributes.
func (c *Compressor) CompressCells(cells []uint64) (blocks []byte, adler uint32) {
	c.hashPrefixes(cells)
	if c.runs == nil {
		c.runs = new(runTables)
	}
	clear(c.runs.last[:])
	ops, literals, at := c.ops[:0], c.literals[:0], 0
	for start := 0; start < len(cells); start += stretchCells {
		end := min(start+stretchCells, len(cells))
		for r, length := range runLengths {
			findRuns(c.runs.candidates[r][:end-start], &c.runs.last[r], c.prefixes, start, length)
		}
		for at < end {
			var candidates [len(runLengths)]int32
			for r := range candidates {
				candidates[r] = c.runs.candidates[r][at%stretchCells]
			}
			if distance, length := longestMatch(cells, at, candidates[:]); length > 0 {
				ops = appendMatch(ops, distance, length)
				at += length
			} else {
				ops = appendLiteral(ops, uint32(len(literals)))
				literals = append(literals, cells[at])
				at++
			}
		}
	}
	c.ops, c.literals = ops, literals
	return c.encode(), checksumOfCells(cells)
}

// findRuns gives each cell from start on the last one at which a run of this length had the same hash.
func findRuns(candidates []int32, last *[1 << runBits]int32, prefixes []uint64, start, length int) {
	power := uint64(1)
	for range length {
		power *= multiplier
	}
	before, after := prefixes[start:][:len(candidates)], prefixes[start+length:][:len(candidates)]
	for i := range candidates {
		seen := &last[(after[i]-before[i]*power)>>(64-runBits)]
		candidates[i], *seen = *seen, int32(start+i)
	}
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
		// Only a candidate that agrees in the cell after the longest match so far can be longer.
		if d := at - int(from); uint(d-1) >= windowCells || cells[int(from)+longest] != ahead[longest] {
			continue
		}
		length := 0
		for earlier := cells[from:][:len(ahead)]; length < len(ahead) && earlier[length] == ahead[length]; {
			length++
		}
		if length > longest {
			distance, longest = at-int(from), length
		}
		if longest == len(ahead) {
			break
		}
	}
	return distance, longest
}
