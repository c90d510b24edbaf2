package clean

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

// A counter counts equal parts of one text, exactly. Unlike a map, it is emptied
// in time that depends on the next text, and not on the largest that it has held.
type counter struct {
	text  string
	parts []part   // the distinct ones, in the order first seen
	slots []uint32 // open addressing, at most half full: an index in parts plus 1, or 0
}

type part struct {
	start, end  int
	hash, count uint32
}

var partSeed = maphash.MakeSeed()

// reset starts on a text that will have about so many parts.
func (c *counter) reset(text string, expected int) {
	const maxFirstSlots = 1 << 16 // since all of the parts may be equal
	c.text, c.parts = text, c.parts[:0]
	c.resize(min(4<<bits.Len(uint(expected)), maxFirstSlots))
}

func (c *counter) resize(slots int) {
	c.slots = slices.Grow(c.slots[:0], slots)[:slots]
	clear(c.slots)
	mask := uint32(slots - 1)
	for i, p := range c.parts {
		slot := p.hash & mask
		for c.slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		c.slots[slot] = uint32(i + 1)
	}
}

// add counts text[start:end], and reports whether an equal part has come before.
func (c *counter) add(start, end int) (isRepeat bool) {
	text := c.text[start:end]
	hash, mask := uint32(maphash.String(partSeed, text)), uint32(len(c.slots)-1)
	slot := hash & mask
	for ; c.slots[slot] != 0; slot = (slot + 1) & mask {
		if p := &c.parts[c.slots[slot]-1]; p.hash == hash && c.text[p.start:p.end] == text {
			p.count++
			return true
		}
	}
	c.parts = append(c.parts, part{start, end, hash, 1})
	c.slots[slot] = uint32(len(c.parts))
	if 2*len(c.parts) > len(c.slots) {
		c.resize(2 * len(c.slots))
	}
	return false
}

// commonest returns the first of the parts that have been counted most often. There must be one.
func (c *counter) commonest() (text string, count int) {
	best := c.parts[0]
	for _, p := range c.parts {
		if p.count > best.count {
			best = p
		}
	}
	return c.text[best.start:best.end], int(best.count)
}
