package huffman

import (
	"unicode"
	"unicode/utf8"
)

// These are the classes that a fitted codebook gives to the starts and ends of its words. They tell
// whether a space comes between two words, and much else. A reader takes them from the codebook, and gives them no meaning.
const (
	lowerClass = plainContext + iota // a spelled word is most often of this class
	capitalClass
	digitClass
	lineClass
	blankClass
	stopClass
	commaClass
	colonClass
	openClass
	closeClass
	quoteClass
	dashClass
	otherClass
	shortClass // a word of a few lower-case letters, which is most often a function word
)

func classOfRune(r rune) uint8 {
	switch {
	case unicode.IsUpper(r):
		return capitalClass
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return lowerClass
	case unicode.IsNumber(r):
		return digitClass
	case r == '\n':
		return lineClass
	case unicode.IsSpace(r):
		return blankClass
	case unicode.Is(unicode.Sentence_Terminal, r):
		return stopClass
	case r == ':':
		return colonClass
	case unicode.Is(unicode.Terminal_Punctuation, r):
		return commaClass
	case unicode.In(r, unicode.Ps, unicode.Pi):
		return openClass
	case unicode.In(r, unicode.Pe, unicode.Pf):
		return closeClass
	case unicode.Is(unicode.Quotation_Mark, r):
		return quoteClass
	case unicode.Is(unicode.Pd, r) || r == '/':
		return dashClass
	}
	return otherClass
}

// classOf returns that of a word's label, which is never 0.
func classOf(word string) uint8 {
	const shortLetters = 3
	first, _ := utf8.DecodeRuneInString(word)
	last, _ := utf8.DecodeLastRuneInString(word)
	start, end := classOfRune(first), classOfRune(last)
	if start == lowerClass && utf8.RuneCountInString(word) <= shortLetters {
		start = shortClass
	}
	if end == lowerClass && (start == capitalClass || start == shortClass) {
		end = start
	}
	return (start+1)*classCount + end
}
