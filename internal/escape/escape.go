// Package escape makes a user's text safe to print. It escapes the characters that can
// drive a terminal, break a line or reorder what is shown, and leaves all others readable.
package escape

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Needed reports whether a character is a C0 or C1 control, DEL, a control of
// bidirectional text, or the line or paragraph separator.
func Needed(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r)
	}
	return r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}

// Text escapes such characters as Go does, and also bytes that are not UTF-8.
func Text(text string) string {
	var escaped strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if Needed(r) || r == utf8.RuneError && size == 1 {
			escaped.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		} else {
			escaped.WriteString(text[:size])
		}
		text = text[size:]
	}
	return escaped.String()
}

// joiners undoes strconv.Quote's escapes of the zero-width joiners. The first pair passes over a real backslash.
var joiners = strings.NewReplacer(`\\`, `\\`, `\u200c`, "\u200c", `\u200d`, "\u200d")

// Quote puts the start of a word in quotes, with all that cannot be seen escaped. It keeps the
// zero-width joiners of a word that has something to join, since they shape Persian, Indic scripts and emoji.
func Quote(word string, characters int) string {
	quoted := fmt.Sprintf("%.*q", characters, word)
	if !strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxLatin1 && unicode.IsPrint(r) }) {
		return quoted
	}
	return joiners.Replace(quoted)
}

// JSON escapes such characters in the JSON that a buffer holds from start on, which
// then decodes as it did before. An encoder has dealt with the C0 controls.
func JSON(buffer []byte, start int) []byte {
	if !needsMoreEscapes(buffer[start:]) {
		return buffer
	}
	encoded := string(buffer[start:])
	buffer = buffer[:start]
	for _, r := range encoded {
		if r >= ' ' && Needed(r) {
			buffer = fmt.Appendf(buffer, `\u%04x`, r)
		} else {
			buffer = utf8.AppendRune(buffer, r)
		}
	}
	return buffer
}

// needsMoreEscapes searches for the few bytes that such characters start with, which is much faster than decoding the text.
func needsMoreEscapes(encoded []byte) bool {
	for _, first := range [...]byte{0x7F, 0xC2, 0xD8, 0xE2} {
		rest := encoded
		for at := bytes.IndexByte(rest, first); at >= 0; at = bytes.IndexByte(rest, first) {
			if r, _ := utf8.DecodeRune(rest[at:]); Needed(r) {
				return true
			}
			rest = rest[at+1:]
		}
	}
	return false
}
