package dedup

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/vocab"
)

// Normalize returns a text as datatrove simplifies it for comparing: in lower case, with each number as 0,
// with one space for each run of punctuation and white space, and without accents. The text must be valid UTF-8.
func Normalize(text string) string { return string(appendNormalized(nil, text)) }

// asciiForms has what each ASCII character becomes. It is 0 for digits and for the bytes of other characters, which take more work.
var asciiForms = func() (forms [256]byte) {
	for c := range byte(utf8.RuneSelf) {
		switch lower := c | 0x20; {
		case 'a' <= lower && lower <= 'z':
			forms[c] = lower
		case c < '0' || c > '9':
			forms[c] = ' '
		}
	}
	return forms
}()

func appendNormalized(dst []byte, text string) []byte {
	if strings.Contains(text, "Σ") {
		text = vocab.Lower(text) // only this letter's lower case depends on its neighbours
	}
	n := normalizer{out: dst, afterSpace: true}
	for at := 0; at < len(text); {
		at = n.addASCII(text, at)
		for at < len(text) && asciiForms[text[at]] == 0 {
			at = n.addOther(text, at)
		}
		n.flushMarks()
	}
	return append(n.out[:len(dst)], bytes.Trim(n.out[len(dst):], " ")...)
}

// A normalizer does in one pass what datatrove does in five.
type normalizer struct {
	out []byte
	// afterSpace cannot be read from out, since datatrove removes accents after it collapses spaces. An accent that stood
	// alone leaves two spaces.
	afterSpace bool
	// marks are combining characters that stay, and have yet to be put in canonical order.
	marks []part
}

// addASCII takes characters for as long as they are in asciiForms, and returns the offset after them. It does not branch on spaces.
func (n *normalizer) addASCII(text string, at int) int {
	out, end := slices.Grow(n.out, len(text)-at), len(n.out)
	out = out[:cap(out)]
	afterSpace := 0
	if n.afterSpace {
		afterSpace = 1
	}
	for ; at < len(text); at++ {
		form := asciiForms[text[at]]
		if form == 0 {
			break
		}
		isSpace := int(^form >> 6 & 1) // letters have this bit
		out[end] = form
		end += 1 - isSpace&afterSpace
		afterSpace = isSpace
	}
	n.out, n.afterSpace = out[:end], afterSpace == 1
	return at
}

// addOther takes one character or one number, and returns the offset after it.
func (n *normalizer) addOther(text string, at int) int {
	r, size := utf8.DecodeRuneInString(text[at:])
	c := characterOf(r)
	switch {
	case c.isDigit:
		n.addStarter('0')
		size = numberLength(text[at:])
	case c.isSeparator && n.afterSpace:
	case c.isSeparator:
		n.addStarter(' ')
	default:
		for _, p := range c.parts {
			n.addPart(p)
		}
	}
	n.afterSpace = c.isSeparator
	return at + size
}

func (n *normalizer) addStarter(r rune) { n.addPart(part{char: r}) }

func (n *normalizer) addPart(p part) {
	if p.class == 0 {
		n.flushMarks()
	}
	switch {
	case p.isAccent:
	case p.class == 0:
		n.out = utf8.AppendRune(n.out, p.char)
	default:
		n.marks = append(n.marks, p)
	}
}

func (n *normalizer) flushMarks() {
	if len(n.marks) == 0 {
		return
	}
	slices.SortStableFunc(n.marks, func(a, b part) int { return cmp.Compare(a.class, b.class) })
	for _, mark := range n.marks {
		n.out = utf8.AppendRune(n.out, mark.char)
	}
	n.marks = n.marks[:0]
}

// numberLength returns the length of the digits that a text starts with, and of one decimal mark with more digits, if those follow.
func numberLength(text string) int {
	length := digitsLength(text)
	if r, size := utf8.DecodeRuneInString(text[length:]); isDecimalMark(r) {
		if decimals := digitsLength(text[length+size:]); decimals > 0 {
			return length + size + decimals
		}
	}
	return length
}

func digitsLength(text string) int {
	for at, r := range text {
		if !characterOf(r).isDigit {
			return at
		}
	}
	return len(text)
}
