package labels

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/corpuspack/corpuspack/document"
)

// A claim is a record's own statement of the text that lies between two offsets.
type claim struct {
	document.Entity
	text   string
	source string // as in `its "text"`
	kind   claimKind
}

// A claimKind says how closely a claim's text follows the document.
type claimKind int

const (
	copied    claimKind = iota
	rewritten           // it may be a word piece or a synonym
	linked              // it may name what the span refers to, which the document often mentions elsewhere too
)

// These are the names under which annotation tools and data sets give a span's text.
var claimNames = [...][]string{
	copied:    {"text", "span_text", "entity_text", "mention", "surface", "surface_form", "quote", "exact"},
	rewritten: {"word", "value", "phrase", "span", "string", "content", "token", "ngram"},
	linked:    {"entity"},
}

// claims returns what a span's fields say of its text.
func (s span) claims() []claim {
	if s.fields == nil {
		return nil
	}
	for i, names := range claimNames {
		kind := claimKind(i)
		for _, name := range names {
			if text := readString(s.fields[name]); text != "" && (kind == copied || text != s.written) {
				return []claim{{s.Entity, text, fmt.Sprintf("its %q", name), kind}}
			}
		}
	}
	return nil
}

var errOtherText = errors.New("disagrees with the text")

// maxSearches is how many rewritten texts of one record are looked for in it. It keeps the check linear.
const maxSearches = 100

// A checker compares claims with a text. It is quickest if they come in the order of their starts.
type checker struct {
	text, lower string
	// The last start, in code points and in bytes.
	offset, at int
	searches   int
}

// between returns the text from one code point to another, or as much of it as there is.
func between(text string, start, end int) string { return (&checker{text: text}).between(start, end) }

func (c *checker) between(start, end int) string {
	for ; c.offset > start && c.at > 0; c.offset-- {
		_, size := utf8.DecodeLastRuneInString(c.text[:c.at])
		c.at -= size
	}
	for ; c.offset < start && c.at < len(c.text); c.offset++ {
		_, size := utf8.DecodeRuneInString(c.text[c.at:])
		c.at += size
	}
	rest, count := c.text[c.at:], 0
	for at := range rest {
		if count >= end-start {
			return rest[:at]
		}
		count++
	}
	return rest
}

// check returns an error, which goes on from the span's description, if a claim shows that its offsets are wrong.
func (c *checker) check(stated claim) error {
	if stated.kind != copied && c.searches >= maxSearches {
		return nil
	}
	covered := c.between(stated.Start, stated.End)
	if covered == stated.text {
		return nil
	}
	if stated.kind != copied {
		c.searches++
	}
	isSame := sameText(covered, stated.text) || sameText(strings.ToLower(covered), stated.text)
	if isSame || stated.kind != copied && c.mayBeRewritten(covered, stated) {
		return nil
	}
	return fmt.Errorf("%w: the offsets give %.60q, and %s is %.60q; %s", errOtherText, covered, stated.source, stated.text, explain(c.text, stated))
}

// mayBeRewritten reports whether a text that differs from what its offsets cover is no evidence against them.
func (c *checker) mayBeRewritten(covered string, stated claim) bool {
	word := strings.ToLower(strings.TrimSpace(strings.TrimLeft(stated.text, "#▁Ġ"))) // the marks of word pieces
	if strings.Contains(strings.ToLower(covered), word) {
		return true
	}
	if c.lower == "" {
		c.lower = strings.ToLower(c.text)
	}
	switch {
	case !strings.Contains(c.lower, word):
		return true
	case stated.kind == rewritten && containsWord(c.lower, word):
		return false
	default:
		return len(miscountsThatFit(c.text, stated)) == 0
	}
}

// containsWord reports whether a text has a word other than as a part of a longer one, as "12" has "2".
func containsWord(text, word string) bool {
	for at := 0; at <= len(text); at++ {
		found := strings.Index(text[at:], word)
		if found < 0 {
			break
		}
		if at += found; standsAlone(text, at, at+len(word)) {
			return true
		}
	}
	return false
}

// standsAlone reports whether no letter or digit touches the bytes from start up to end.
func standsAlone(text string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	isInWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return !isInWord(before) && !isInWord(after)
}

// hasOtherWords reports whether a span's offsets cover whole words in this text, and not the words that they cover in another.
func (c *checker) hasOtherWords(e document.Entity, elsewhere string) bool {
	covered := c.between(e.Start, e.End)
	if sameText(covered, elsewhere) || strings.TrimSpace(covered) != covered {
		return false
	}
	return standsAlone(c.text, c.at, c.at+len(covered))
}

// sameText compares two texts, ignoring white space and Unicode normalization.
// It also ignores a literal \n, which is how Label Studio writes a line break in a span.
func sameText(a, b string) bool {
	plain := func(text string) string {
		return norm.NFC.String(strings.Join(strings.Fields(strings.ReplaceAll(text, `\n`, "")), ""))
	}
	return plain(a) == plain(b)
}
