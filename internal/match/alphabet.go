package match

import (
	"math"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A class is a group of code points that a pattern cannot tell apart.
type class uint16

// edge is the class of what lies beyond either end of the text.
const edge class = 0

// An alphabet maps code points to classes.
type alphabet struct {
	direct  [0x800]class // every code point of one or two bytes
	starts  []rune       // the first code point of each interval, ascending
	classes []class      // the class of each interval
	samples []rune       // one member of each class
}

// maxAlphabetSteps bounds the time that thousands of different large classes can claim.
const maxAlphabetSteps = 1 << 24

// newAlphabet returns the coarsest alphabet in which every set is a union of
// classes, or nil if that takes too many.
func newAlphabet(sets []charSet) *alphabet {
	a := &alphabet{starts: []rune{0}, samples: []rune{edge: -1}}
	for _, set := range sets {
		for _, r := range set {
			a.starts = append(a.starts, r.lo, min(r.hi+1, unicode.MaxRune))
		}
	}
	slices.Sort(a.starts)
	a.starts = slices.Compact(a.starts)

	// Each set moves the intervals that it covers out of their groups.
	groups := make([]int, len(a.starts))
	count, steps := 1, 0
	for _, set := range sets {
		if steps > maxAlphabetSteps {
			return nil
		}
		moved := map[int]int{}
		for _, r := range set {
			for i := a.interval(r.lo); i < len(a.starts) && a.starts[i] <= r.hi; i++ {
				steps++
				if moved[groups[i]] == 0 {
					moved[groups[i]] = count
					count++
				}
				groups[i] = moved[groups[i]]
			}
		}
	}

	numbers := map[int]class{}
	for i, group := range groups {
		if numbers[group] == edge {
			if len(a.samples) > math.MaxUint16 {
				return nil
			}
			numbers[group] = class(len(a.samples))
			a.samples = append(a.samples, a.starts[i])
		}
		a.classes = append(a.classes, numbers[group])
	}
	for r, i := 0, 0; r < len(a.direct); r++ {
		if i+1 < len(a.starts) && int(a.starts[i+1]) == r {
			i++
		}
		a.direct[r] = a.classes[i]
	}
	return a
}

func (a *alphabet) interval(r rune) int {
	i, found := slices.BinarySearch(a.starts, r)
	if found {
		return i
	}
	return i - 1
}

func (a *alphabet) classOf(r rune) class {
	if int(r) < len(a.direct) {
		return a.direct[r]
	}
	return a.classes[a.interval(r)]
}

// after returns the class and width of the character that starts at s[at].
func (a *alphabet) after(s string, at int) (class, int) {
	if at == len(s) {
		return edge, 0
	}
	r, width := utf8.DecodeRuneInString(s[at:])
	return a.classOf(r), width
}

// before returns the class and width of the character that ends at s[at].
func (a *alphabet) before(s string, at int) (class, int) {
	if at == 0 {
		return edge, 0
	}
	r, width := utf8.DecodeLastRuneInString(s[:at])
	return a.classOf(r), width
}
