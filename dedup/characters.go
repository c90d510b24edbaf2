package dedup

import (
	"strings"
	"sync/atomic"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/corpuspack/corpuspack/internal/match"
	"github.com/corpuspack/corpuspack/vocab"
)

// A character says what normalizing makes of a code point. That follows Unicode 15.0
// under any release of Go, since stored signatures have to match those of later runs.
type character struct {
	isDigit     bool
	isSeparator bool   // it is punctuation or white space
	parts       []part // its lower case, decomposed
}

// A part is a code point of a canonical decomposition.
type part struct {
	char     rune
	class    uint8 // its canonical combining class
	isAccent bool  // it is a nonspacing mark, and is left out
}

// widePunctuation is what datatrove takes for punctuation, besides ASCII's and the control characters.
const widePunctuation = "«´»–—’“”„…∶━►、。\u3008\u3009《》「」【】！％（），．：；？～"

// laterDigits are the decimal digits that Unicode has gained since 15.0. datatrove finds numbers with a library that knows them.
var laterDigits = &unicode.RangeTable{R32: []unicode.Range32{
	{Lo: 0x10D40, Hi: 0x10D49, Stride: 1}, {Lo: 0x116D0, Hi: 0x116E3, Stride: 1}, {Lo: 0x11BF0, Hi: 0x11BF9, Stride: 1},
	{Lo: 0x11DE0, Hi: 0x11DE9, Stride: 1}, {Lo: 0x16130, Hi: 0x16139, Stride: 1}, {Lo: 0x16D70, Hi: 0x16D79, Stride: 1},
	{Lo: 0x1CCF0, Hi: 0x1CCF9, Stride: 1}, {Lo: 0x1E5F1, Hi: 0x1E5FA, Stride: 1},
}}

var (
	isAssigned = match.In(unicode.L, unicode.M, unicode.N, unicode.P, unicode.S, unicode.Z)
	isDigit    = match.In(unicode.Nd)
	isAccent   = match.In(unicode.Mn)
)

func isDecimalMark(r rune) bool { return strings.ContainsRune(".,\u060C\u066B\u2396\u2397\u2398", r) }

const pageSize = 128

// pages are filled when a text first has one of their characters.
var pages [(unicode.MaxRune + 1) / pageSize]atomic.Pointer[[pageSize]character]

func characterOf(r rune) *character {
	page := pages[r/pageSize].Load()
	if page == nil {
		page = new([pageSize]character)
		for i := range page {
			page[i] = describe(r/pageSize*pageSize + rune(i))
		}
		pages[r/pageSize].Store(page)
	}
	return &page[r%pageSize]
}

func describe(r rune) character {
	switch {
	case isDigit(r) || unicode.Is(laterDigits, r):
		return character{isDigit: true}
	case match.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(widePunctuation, r):
		return character{isSeparator: true}
	case !isAssigned(r):
		return character{parts: []part{{char: r}}}
	}
	var parts []part
	for _, char := range norm.NFD.String(vocab.Lower(string(r))) {
		parts = append(parts, part{char, norm.NFD.PropertiesString(string(char)).CCC(), isAccent(char)})
	}
	return character{parts: parts}
}
