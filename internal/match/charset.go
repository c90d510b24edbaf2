package match

import (
	"cmp"
	"slices"
	"sync"
	"unicode"
)

type runeRange struct{ lo, hi rune }

// A charSet is a set of code points. Once normalized, its ranges are sorted and apart.
type charSet []runeRange

func (s charSet) normalized() charSet {
	slices.SortFunc(s, func(a, b runeRange) int { return cmp.Compare(a.lo, b.lo) })
	merged := s[:0]
	for _, r := range s {
		if last := len(merged) - 1; last >= 0 && r.lo <= merged[last].hi+1 {
			merged[last].hi = max(merged[last].hi, r.hi)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func (s charSet) contains(r rune) bool {
	i, _ := slices.BinarySearchFunc(s, r, func(x runeRange, r rune) int { return cmp.Compare(x.hi, r) })
	return i < len(s) && s[i].lo <= r
}

func (s charSet) negated() charSet {
	var gaps charSet
	next := rune(0)
	for _, r := range s {
		if r.lo > next {
			gaps = append(gaps, runeRange{next, r.lo - 1})
		}
		next = r.hi + 1
	}
	if next <= unicode.MaxRune {
		gaps = append(gaps, runeRange{next, unicode.MaxRune})
	}
	return gaps
}

func union(sets ...charSet) charSet {
	return slices.Concat(sets...).normalized()
}

// folded adds every code point that equals a member when case is ignored.
func (s charSet) folded() charSet {
	var variants charSet
	for _, group := range caseGroups() {
		if slices.ContainsFunc(group, s.contains) {
			for _, r := range group {
				variants = append(variants, runeRange{r, r})
			}
		}
	}
	return union(s, variants)
}

// caseGroups lists the code points that Python takes for one letter.
var caseGroups = sync.OnceValue(func() [][]rune {
	// Python joins these, and Unicode's simple folding does not.
	groups := [][]rune{{'I', 'i', 0x130, 0x131}, {0x390, 0x1FD3}, {0x3B0, 0x1FE3}, {0xFB05, 0xFB06}}
	known := assigned()
	for r := rune(0); r <= rune(unicode.CaseRanges[len(unicode.CaseRanges)-1].Hi); r++ {
		// SimpleFold ascends, so a group is met once, at its largest member.
		if unicode.SimpleFold(r) >= r {
			continue
		}
		group := []rune{r}
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			group = append(group, other)
		}
		groups = append(groups, slices.DeleteFunc(group, func(r rune) bool { return !known.contains(r) }))
	}
	return groups
})

var (
	anyChar = charSet{{0, unicode.MaxRune}}
	newline = charSet{{'\n', '\n'}}
	spaces  = charSet{
		{0x09, 0x0D}, {0x1C, 0x20}, {0x85, 0x85}, {0xA0, 0xA0}, {0x1680, 0x1680},
		{0x2000, 0x200A}, {0x2028, 0x2029}, {0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000},
	}
	assigned  = sync.OnceValue(func() charSet { return fromTable(pythonsUnicode()) })
	digits    = sync.OnceValue(func() charSet { return onlyAssigned(fromTable(unicode.Nd)) })
	wordChars = sync.OnceValue(func() charSet {
		return onlyAssigned(union(fromTable(unicode.L), fromTable(unicode.N), charSet{{'_', '_'}}))
	})
)

func onlyAssigned(s charSet) charSet {
	return union(s.negated(), assigned().negated()).negated()
}

func fromTable(table *unicode.RangeTable) charSet {
	var s charSet
	add := func(lo, hi, stride rune) {
		if stride == 1 {
			s = append(s, runeRange{lo, hi})
			return
		}
		for r := lo; r <= hi; r += stride {
			s = append(s, runeRange{r, r})
		}
	}
	for _, r := range table.R16 {
		add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	for _, r := range table.R32 {
		add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	return s.normalized()
}

func (s charSet) overlaps(other charSet) bool {
	return slices.ContainsFunc(s, func(r runeRange) bool {
		i, _ := slices.BinarySearchFunc(other, r.lo, func(x runeRange, lo rune) int { return cmp.Compare(x.hi, lo) })
		return i < len(other) && other[i].lo <= r.hi
	})
}
