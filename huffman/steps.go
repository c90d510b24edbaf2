package huffman

import "math/bits"

// The words of version 2 are a series of steps. The model for words codes each step's number, with a flag for a
// space before it. A step may have some plain bits after that: which member of a group it is, or a match's distance.
const (
	endStep   = iota
	spellStep // a word that the document has not had before, and that has no code
	// A match repeats earlier symbols of the document. There is a step for each size of its distance,
	// and for each length up to longMatch, which is followed by the number of further symbols.
	firstMatchStep
	firstGroupStep = firstMatchStep + longMatch*distanceSizes

	longMatch     = 4
	distanceSizes = 30
	// maxMatch bounds how much a few bits can unpack to.
	maxMatch = 1 << 10
)

// matchStep returns the step for a match, and the bits that follow it: those of the distance after its first.
func matchStep(length, distance uint32) (step, extraBits uint32) {
	extraBits = uint32(bits.Len32(distance) - 1)
	return firstMatchStep + (min(length, longMatch)-1)*distanceSizes + extraBits, extraBits
}

// The context of a step is the class of the end of the entry before it. It is plainContext at the
// start, after a spelled word, and after a match of one symbol. After a longer match it is matchContext.
const (
	plainContext = 0
	matchContext = classCount - 1
	classCount   = 16
)

func contextAfterMatch(length uint32) uint32 {
	if length == 1 {
		return plainContext
	}
	return matchContext
}

// A label says which group an entry is in: that of all entries with the same label.
type label struct {
	// class has that of the entry's start in its upper four bits, and that of its end in the lower.
	class uint8
	rank  uint8 // higher for commoner entries
}

func (l label) hasCode() bool { return l.class != 0 && l.rank != 0 }

// key orders the groups, with the entries that have no code at 0.
func (l label) key() int {
	if !l.hasCode() {
		return 0
	}
	return int(l.rank)<<8 | int(l.class)
}

func joinClasses(left, right uint8) uint8 { return left&^(classCount-1) | right%classCount }

// A group is entries that are about equally common, and begin and end alike. They share one step, so
// the code for steps is small enough to have a table for each context, and all of those stay in the processor's cache.
type group struct {
	first   uint32 // the place of its first member
	bits    uint8  // enough to number its members
	context uint8
}

// A grouping is what follows from the labels of a dictionary's entries.
type grouping struct {
	groups []group
	// By entry: its place, and the step of its group, or endStep if it has no code.
	places []uint32
	steps  []uint16
}

// newGrouping orders the groups by falling rank and then class, and their members by entry. The entries that have no code come last.
func newGrouping(labels []label) *grouping {
	g := &grouping{places: make([]uint32, len(labels)), steps: make([]uint16, len(labels))}
	lastKey := 0
	for _, l := range labels {
		lastKey = max(lastKey, l.key())
	}
	next, steps := make([]uint32, lastKey+1), make([]uint16, lastKey+1)
	for _, l := range labels[1:] {
		next[l.key()]++
	}
	for key, first := lastKey, uint32(0); key >= 0; key-- {
		members := next[key]
		if members > 0 && key > 0 {
			steps[key] = uint16(g.stepCount())
			g.groups = append(g.groups, group{first, uint8(bits.Len32(members - 1)), uint8(key % classCount)})
		}
		next[key], first = first, first+members
	}
	for entry := 1; entry < len(labels); entry++ {
		key := labels[entry].key()
		g.places[entry], g.steps[entry] = next[key], steps[key]
		next[key]++
	}
	return g
}

func (g *grouping) stepCount() int { return firstGroupStep + len(g.groups) }
