package labels

import (
	"encoding/json"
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
	// exact means that the text was copied from the document. Otherwise it may have been rewritten, as a word piece or a synonym is.
	exact bool
}

// These are the names under which annotation tools and data sets give a span's text.
var (
	exactNames     = []string{"text", "span_text", "entity_text", "mention", "surface", "surface_form", "quote", "exact"}
	rewrittenNames = []string{"word", "value", "entity", "phrase", "span", "string", "content", "token", "ngram"}
)

// claims returns what a span's fields say of its text.
func (s span) claims() []claim {
	for i, names := range [][]string{exactNames, rewrittenNames} {
		for _, name := range names {
			if text := readString(s.fields[name]); text != "" && (i == 0 || text != s.Label) {
				return []claim{{s.Entity, text, fmt.Sprintf("its %q", name), i == 0}}
			}
		}
	}
	return nil
}

// readString returns "" for any other value.
func readString(value json.RawMessage) (text string) {
	if len(value) > 0 && value[0] == '"' {
		_ = json.Unmarshal(value, &text) // it is valid
	}
	return text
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
	if !stated.exact && c.searches >= maxSearches {
		return nil
	}
	covered := c.between(stated.Start, stated.End)
	if covered == stated.text {
		return nil
	}
	if !stated.exact {
		c.searches++
	}
	if sameText(covered, stated.text) || !stated.exact && c.mayBeRewritten(covered, stated) {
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
	return !strings.Contains(c.lower, word)
}

// hasOtherWords reports whether a span's offsets cover whole words in this text, and not the words that they cover in another.
func (c *checker) hasOtherWords(e document.Entity, elsewhere string) bool {
	covered := c.between(e.Start, e.End)
	if sameText(covered, elsewhere) || strings.TrimSpace(covered) != covered {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(c.text[:c.at])
	after, _ := utf8.DecodeRuneInString(c.text[c.at+len(covered):])
	isInWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return !isInWord(before) && !isInWord(after)
}

// sameText allows for white space and Unicode normalization. Label Studio writes a line break in a span as \n.
func sameText(a, b string) bool {
	plain := func(text string) string {
		return norm.NFC.String(strings.Join(strings.Fields(strings.ReplaceAll(text, `\n`, "")), ""))
	}
	return plain(a) == plain(b)
}
