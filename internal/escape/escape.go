// Package escape makes a user's text safe to print. It escapes the characters that can
// drive a terminal, break a line or reorder what is shown, and leaves all others readable.
package escape

import (
	"encoding/binary"
	"fmt"
	"slices"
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

// joiners restores what strconv.Quote escapes of a word's spelling. The first pair passes over a real backslash.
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
	at := start + indexInJSON(buffer[start:])
	if at == len(buffer) {
		return buffer
	}
	rest := slices.Clone(buffer[at:])
	buffer = buffer[:at]
	for len(rest) > 0 {
		r, size := utf8.DecodeRune(rest)
		next := size + indexInJSON(rest[size:])
		buffer = append(fmt.Appendf(buffer, `\u%04x`, r), rest[size:next]...)
		rest = rest[next:]
	}
	return buffer
}

// startsNeeded marks the first bytes of the characters to escape, from DEL on.
var startsNeeded = [256]bool{0x7F: true, 0xC2: true, 0xD8: true, 0xE2: true}

// indexInJSON returns the place of the first character to escape, or else the length.
func indexInJSON(text []byte) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for start := 0; start < len(text); start += 8 {
		group := text[start:min(start+8, len(text))]
		if len(group) == 8 {
			if bits := binary.LittleEndian.Uint64(group); (bits|(bits+ones))&highBits == 0 {
				continue // all are below DEL
			}
		}
		for i, b := range group {
			if !startsNeeded[b] {
				continue
			}
			if r, _ := utf8.DecodeRune(text[start+i:]); Needed(r) {
				return start + i
			}
		}
	}
	return len(text)
}
