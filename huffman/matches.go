package huffman

import (
	"math/bits"
	"slices"
)

// A match says that the symbols from one place on repeat those at a distance before, but for the first one's flag.
type match struct{ at, length, distance uint32 }

// spellingCost is taken for a word that would have to be spelled again. It is more than any match takes.
const spellingCost = 255

// leastSaving is in bits. A match that saves no more is not worth the time that it takes to read.
const leastSaving = 3

// findMatches takes a match wherever it costs less than its symbols. It tries the latest place of the same entry, and of the same pair.
func (p *parser) findMatches() {
	symbols := p.symbols
	if missing := int(p.spelledEntry()) + len(p.spelled) - len(p.lastEntry); missing > 0 {
		p.lastEntry = append(p.lastEntry, make([]uint32, missing)...)
	}
	if p.base == 0 || p.base > 1<<31 {
		clear(p.lastEntry)
		clear(p.lastPair[:])
		p.base = 1
	}
	// spent has the bits of the symbols before each, and then the context of that one.
	spent := slices.Grow(p.spent[:0], len(symbols)+1)[:len(symbols)+1]
	spent[0] = plainContext
	for i, symbol := range symbols {
		c := p.code(symbol / 2)
		cost := uint32(p.costs[2*uint32(c.step)+symbol%2][spent[i]%classCount] + c.bits)
		if c.step == spellStep {
			cost = spellingCost
		}
		spent[i+1] = (spent[i]/classCount+cost)*classCount + uint32(c.context)
	}
	p.matches, p.spent = p.matches[:0], spent
	for i, covered := uint32(0), uint32(0); int(i) < len(symbols); i++ {
		var following uint32
		if int(i)+1 < len(symbols) {
			following = symbols[i+1]
		}
		entry, place := symbols[i]/2, p.base+i
		pair := &p.lastPair[(entry*0x9E3779B1+following)*0x85EBCA6B>>(32-pairHashBits)]
		candidates := [2]uint32{p.lastEntry[entry], *pair}
		p.lastEntry[entry], *pair = place, place
		if i < covered || candidates[0] < p.base {
			continue
		}
		best, bestSaving := match{}, leastSaving
		for _, earlier := range candidates {
			if earlier < p.base || symbols[earlier-p.base]/2 != entry {
				continue
			}
			m := match{i, 1, place - earlier}
			for end := i + 1; int(end) < len(symbols) && m.length < maxMatch && symbols[end] == symbols[end-m.distance]; end++ {
				m.length++
			}
			if saving := p.saving(m); saving > bestSaving {
				best, bestSaving = m, saving
			}
			if candidates[0] == candidates[1] {
				break
			}
		}
		if best.length > 0 {
			p.matches, covered = append(p.matches, best), i+best.length
		}
	}
	p.base += uint32(len(symbols))
}

func (p *parser) saving(m match) int {
	step, cost := matchStep(m.length, m.distance)
	cost += uint32(p.costs[2*step+p.symbols[m.at]%2][p.spent[m.at]%classCount])
	if m.length >= longMatch {
		cost += uint32(2*bits.Len32(m.length-longMatch+1) - 1)
	}
	return int((p.spent[m.at+m.length]&^(classCount-1)-p.spent[m.at]&^(classCount-1))/classCount) - int(cost)
}
