package labels

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A miscount is a way of counting offsets that is not ours. Its cut returns the text that offsets cover when they are counted so.
type miscount struct {
	cause string
	cut   func(text string, start, end int) string
}

var miscounts = []miscount{
	{"count UTF-16 code units, as JavaScript does", func(text string, start, end int) string {
		return string(utf16.Decode(within(utf16.Encode([]rune(text)), start, end)))
	}},
	{"count UTF-8 bytes", func(text string, start, end int) string { return string(within([]byte(text), start, end)) }},
	{"count CRLF as two characters where the text has LF, as a cell of CSV always does", after(strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace)},
	{"count CRLF as one character", after(strings.NewReplacer("\r\n", "\n").Replace)},
	{"be those of the text in the composed form, NFC", after(norm.NFC.String)},
	{"be those of the text in the decomposed form, NFD", after(norm.NFD.String)},
	{"leave out the byte order mark that starts the text", after(func(text string) string { return strings.TrimPrefix(text, "\ufeff") })},
	{"leave out the white space that starts the text", after(func(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) })},
	{"have an inclusive end", moved(0, 1)},
	{"count from 1, or count a byte order mark or a space that has been stripped from the text", moved(-1, -1)},
	{"count from 1 and have an inclusive end", moved(-1, 0)},
}

// within returns units[start:end], or nil if either offset is out of range.
func within[T any](units []T, start, end int) []T {
	if start < 0 || end < start || end > len(units) {
		return nil
	}
	return units[start:end]
}

// after returns the cut of a miscount whose offsets are those of a changed text.
func after(change func(string) string) func(string, int, int) string {
	return func(text string, start, end int) string { return between(change(text), start, end) }
}

// moved returns the cut of a miscount whose offsets are off by constants.
func moved(startBy, endBy int) func(string, int, int) string {
	return func(text string, start, end int) string { return between(text, start+startBy, end+endBy) }
}

// miscountsThatFit returns the cause of each miscount under which a claim's offsets would cover its text.
func miscountsThatFit(text string, stated claim) (causes []string) {
	for _, m := range miscounts {
		if sameText(m.cut(text, stated.Start, stated.End), stated.text) {
			causes = append(causes, m.cause)
		}
	}
	return causes
}

// explain gives the cause and the remedy for a claim that its offsets do not bear out.
// It names every miscount that fits, since one span often cannot tell them apart.
func explain(text string, stated claim) string {
	const remedy = "count the code points of the text from 0, with an exclusive end, as Python does"
	causes := miscountsThatFit(text, stated)
	before, found := beforeNearest(text, stated)
	switch start := utf8.RuneCountInString(before); {
	case found && strings.ContainsRune(before, utf8.RuneError):
		return fmt.Sprintf("that starts at %d, after a U+FFFD, which --invalid replace may have put for several bytes; repair the text, or %s", start, remedy)
	case len(causes) > 0:
		return fmt.Sprintf("the offsets seem to %s; %s", strings.Join(causes, "; or to "), remedy)
	case found:
		return fmt.Sprintf("that starts at %d, so the text may have been stripped or changed since it was labelled; %s", start, remedy)
	default:
		return "that is nowhere in the text; correct the span, or check --text-key"
	}
}

// beforeNearest returns what precedes the occurrence of a claim's text that is nearest to its start.
func beforeNearest(text string, stated claim) (before string, found bool) {
	at := len(between(text, 0, stated.Start))
	earlier := strings.LastIndex(text[:min(at+len(stated.text), len(text))], stated.text)
	later := strings.Index(text[at:], stated.text)
	switch {
	case later >= 0 && (earlier < 0 || later < at-earlier):
		return text[:at+later], true
	case earlier >= 0:
		return text[:earlier], true
	}
	return "", false
}
