package vocab

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Lower returns spaCy's LOWER of a word, which is Python's. It differs from
// [strings.ToLower] on İ and on a final Σ, and from x/text on a Σ after a modifier letter.
func Lower(word string) string {
	if !strings.Contains(word, "İ") && !strings.Contains(word, "Σ") {
		return strings.ToLower(word)
	}
	var lower strings.Builder
	for i, r := range word {
		switch {
		case r == 'İ':
			lower.WriteString("i\u0307")
		case r == 'Σ' && endsWord(word[:i], word[i+len("Σ"):]):
			lower.WriteRune('ς')
		default:
			lower.WriteRune(unicode.ToLower(r))
		}
	}
	return lower.String()
}

func endsWord(before, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(strings.TrimRightFunc(before, isCaseIgnorable))
	next, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(after, isCaseIgnorable))
	return isCased(previous) && !isCased(next)
}

func isCased(r rune) bool {
	return unicode.In(r, unicode.Lu, unicode.Ll, unicode.Lt, unicode.Other_Lowercase, unicode.Other_Uppercase)
}

func isCaseIgnorable(r rune) bool {
	const insideWords = "'.:\u00B7\u0387\u055F\u05F4\u2018\u2019\u2024\u2027\uFE13\uFE52\uFE55\uFF07\uFF0E\uFF1A"
	return unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, unicode.Lm, unicode.Sk) || strings.ContainsRune(insideWords, r)
}
