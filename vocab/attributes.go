package vocab

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/match"
)

// otherDigits are those such as ² and ①, which Python counts with the decimal ones.
var otherDigits = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0xB2, Hi: 0xB3, Stride: 1}, {Lo: 0xB9, Hi: 0xB9, Stride: 1}, {Lo: 0x1369, Hi: 0x1371, Stride: 1}, {Lo: 0x19DA, Hi: 0x19DA, Stride: 1},
		{Lo: 0x2070, Hi: 0x2070, Stride: 1}, {Lo: 0x2074, Hi: 0x2079, Stride: 1}, {Lo: 0x2080, Hi: 0x2089, Stride: 1}, {Lo: 0x2460, Hi: 0x2468, Stride: 1},
		{Lo: 0x2474, Hi: 0x247C, Stride: 1}, {Lo: 0x2488, Hi: 0x2490, Stride: 1}, {Lo: 0x24EA, Hi: 0x24EA, Stride: 1}, {Lo: 0x24F5, Hi: 0x24FD, Stride: 1},
		{Lo: 0x24FF, Hi: 0x24FF, Stride: 1}, {Lo: 0x2776, Hi: 0x277E, Stride: 1}, {Lo: 0x2780, Hi: 0x2788, Stride: 1}, {Lo: 0x278A, Hi: 0x2792, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x10A40, Hi: 0x10A43, Stride: 1}, {Lo: 0x10E60, Hi: 0x10E68, Stride: 1}, {Lo: 0x11052, Hi: 0x1105A, Stride: 1}, {Lo: 0x1F100, Hi: 0x1F10A, Stride: 1},
	},
}

// Python's tests of one character.
var (
	isLetter = match.In(unicode.L)
	isDigit  = match.In(unicode.Nd, otherDigits)
	isSmall  = match.In(unicode.Ll, unicode.Other_Lowercase)
	isBig    = match.In(unicode.Lu, unicode.Other_Uppercase)
	isTitled = match.In(unicode.Lt)
	isPunct  = match.In(unicode.P)
)

func all(text string, holds func(rune) bool) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !holds(r) })
}

// hasOnlyCase is Python's islower or isupper.
func hasOnlyCase(text string, this, other func(rune) bool) bool {
	return strings.ContainsFunc(text, this) && !strings.ContainsFunc(text, other) && !strings.ContainsFunc(text, isTitled)
}

func isTitle(text string) bool {
	anyCased, afterCased := false, false
	for _, r := range text {
		big, small := isBig(r) || isTitled(r), isSmall(r)
		if big && afterCased || small && !afterCased {
			return false
		}
		anyCased, afterCased = anyCased || big, big || small
	}
	return anyCased
}

func shape(text string) string {
	const tooLong, longestRun = 100, 4
	if utf8.RuneCountInString(text) >= tooLong {
		return "LONG"
	}
	var shape strings.Builder
	last, run := rune(-1), 0
	for _, r := range text {
		switch {
		case isLetter(r) && isBig(r):
			r = 'X'
		case isLetter(r):
			r = 'x'
		case isDigit(r):
			r = 'd'
		}
		run++
		if r != last {
			last, run = r, 1
		}
		if run <= longestRun {
			shape.WriteRune(r)
		}
	}
	return shape.String()
}

// baseNorms are spaCy's norms for signs that have many spellings.
var baseNorms = func() map[string]string {
	norms := map[string]string{}
	for norm, spellings := range map[string]string{
		"'s": "'s 'S ’s ’S", "'": "’ ‘ ´ `", `"`: "” “ '' `` ´´ „ » « ‘‘ ’’", "?": "？", "!": "！", ",": "，", ";": "；", ":": "：",
		".": "。 ।", "...": "…", "-": "— – -- --- ——", "$": "€ £ ¥ ฿ US$ C$ A$ ₺ ₹ ৳ ₩ Mex$ ₣ E£",
	} {
		for spelling := range strings.FieldsSeq(spellings) {
			norms[spelling] = norm
		}
	}
	return norms
}()

func oneOf(words string) func(*language, string) bool {
	list := strings.Fields(words)
	return func(_ *language, text string) bool { return slices.Contains(list, text) }
}

func every(holds func(rune) bool) func(*language, string) bool {
	return func(_ *language, text string) bool { return all(text, holds) }
}

var email = regexp.MustCompile(`^[-+.\w]+@[-a-zA-Z0-9]+\.[-.a-zA-Z0-9]`)

// builtInFlags has no test for 0 and 13, which spaCy does not use.
var builtInFlags = [...]func(*language, string) bool{
	IsAlpha:      every(isLetter),
	IsASCII:      every(func(r rune) bool { return r < utf8.RuneSelf }),
	IsDigit:      every(isDigit),
	IsLower:      func(_ *language, text string) bool { return hasOnlyCase(text, isSmall, isBig) },
	IsPunct:      every(isPunct),
	IsSpace:      every(match.IsSpace),
	IsTitle:      func(_ *language, text string) bool { return isTitle(text) },
	IsUpper:      func(_ *language, text string) bool { return hasOnlyCase(text, isBig, isSmall) },
	LikeURL:      (*language).likeURL,
	LikeNum:      (*language).likeNumber,
	LikeEmail:    func(_ *language, text string) bool { return strings.Contains(text, "@") && email.MatchString(text) },
	IsStop:       func(l *language, text string) bool { return l.stopWords[Lower(text)] },
	IsBracket:    oneOf("( ) [ ] { } < >"),
	IsQuote:      oneOf("\" ' ` « » ‘ ’ ‚ ‛ “ ” „ ‟ ‹ › ❮ ❯ '' ``"),
	IsLeftPunct:  oneOf("( [ { < \" ' « ‘ ‚ ‛ “ „ ‟ ‹ ❮ ``"),
	IsRightPunct: oneOf(") ] } > \" ' » ’ ” › ❯ ''"),
	IsCurrency:   (*language).isCurrency,
}
