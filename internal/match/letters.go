package match

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Most words are letters alone, and most affix patterns cannot match in such a word.
// Knowing that beforehand saves running them.

var letters = sync.OnceValue(func() charSet { return union(fromTable(unicode.L), fromTable(unicode.M)) })

// shortLetters has the code points of one or two bytes.
var shortLetters = sync.OnceValue(func() (table *[0x800]bool) {
	table = new([0x800]bool)
	for _, r := range letters() {
		for c := r.lo; c <= min(r.hi, rune(len(table)-1)); c++ {
			table[c] = true
		}
	}
	return table
})

// LeadingLetters returns how many bytes at the start of s are letters and combining marks.
func LeadingLetters(s string) int {
	at := 0
	for ; at+8 <= len(s); at += 8 {
		if others := notASCIILetters(binary.LittleEndian.Uint64([]byte(s[at : at+8]))); others != 0 {
			at += bits.TrailingZeros64(others) / 8
			break
		}
	}
	for at < len(s) && s[at]|0x20-'a' < 26 {
		at++
	}
	if at == len(s) || s[at] < utf8.RuneSelf {
		return at
	}
	for short := shortLetters(); at < len(s); {
		r, width := rune(s[at]), 1
		if r >= 0xC0 && r < 0xE0 && at+1 < len(s) {
			r, width = r&0x1F<<6|rune(s[at+1]&0x3F), 2
		} else if r >= utf8.RuneSelf {
			r, width = utf8.DecodeRuneInString(s[at:])
		}
		if int(r) < len(short) && !short[r] || int(r) >= len(short) && !letters().contains(r) {
			return at
		}
		at += width
	}
	return len(s)
}

// notASCIILetters sets the top bit of each of eight bytes that is not from A to Z, in either case.
func notASCIILetters(bytes uint64) uint64 {
	const ones, topBits = 0x0101010101010101, 0x8080808080808080
	lower := bytes&^topBits | 0x20*ones
	// A sum carries into a byte's top bit just if its other seven reach the bound.
	return (bytes | ^(lower + (0x80-'a')*ones) | (lower + (0x7F-'z')*ones)) & topBits
}

// SparesLetters reports whether the pattern is known to match nowhere in a text that is all [LeadingLetters].
func (p *Pattern) SparesLetters() bool { return p.sparesLetters }

// mayMatchIn reports whether the node could match in a text that has only these characters. It errs towards true.
func (n *node) mayMatchIn(only charSet, known map[*node]bool) bool {
	may := func(sub *node) bool { return sub.mayMatchIn(only, known) }
	switch n.kind {
	case charNode:
		if _, found := known[n]; !found {
			known[n] = n.set.overlaps(only)
		}
		return known[n]
	case sequenceNode:
		return every(n.subs, may)
	case choiceNode:
		return slices.ContainsFunc(n.subs, may)
	case repeatNode:
		return n.min == 0 || may(n.subs[0])
	case aheadNode, behindNode:
		return n.negated || may(n.subs[0])
	default:
		return true
	}
}
