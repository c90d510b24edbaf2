package clean

// This file has Python's operations on strings, where they are not Go's. Texts are valid UTF-8.

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"strings"
	"unicode"

	"github.com/corpuspack/corpuspack/internal/match"
)

var (
	isLetter = match.In(unicode.L)
	isDigit  = match.In(unicode.Nd)
)

// Eight bytes at a time: the low bit of each, and the high bit of each.
const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

func load8(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

// length is Python's len: the number of code points.
func length(s string) int {
	count := len(s)
	for ; len(s) >= 8; s = s[8:] {
		x := load8(s)
		count -= bits.OnesCount64(x &^ (x << 1) & highBits)
	}
	for i := range len(s) {
		if s[i]&0xC0 == 0x80 {
			count--
		}
	}
	return count
}

// strip is str.strip.
func strip(s string) string {
	for s != "" && s[0] == ' ' { // indented lines are common
		s = s[1:]
	}
	if s != "" && isVisibleASCII(s[0]) && isVisibleASCII(s[len(s)-1]) {
		return s
	}
	return strings.TrimFunc(s, match.IsSpace)
}

func isVisibleASCII(b byte) bool { return ' ' < b && b < 0x7F }

// splitLines is str.splitlines.
func splitLines(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := s; rest != ""; {
			end, width := findLineBreak(rest)
			if !yield(rest[:end]) {
				return
			}
			rest = rest[end+width:]
		}
	}
}

// findLineBreak returns the place and the length of the first line break, or else the end of s.
func findLineBreak(s string) (at, width int) {
	for ; at < len(s); at++ {
		// No break starts with a printable ASCII character.
		for at+8 < len(s) {
			x := load8(s[at:])
			if unusual := (x | (x - ' '*lowBits)) & highBits; unusual != 0 {
				at += bits.TrailingZeros64(unusual) / 8
				break
			}
			at += 8
		}
		switch s[at] {
		case '\r':
			if strings.HasPrefix(s[at:], "\r\n") {
				return at, 2
			}
			return at, 1
		case '\n', '\v', '\f', 0x1C, 0x1D, 0x1E:
			return at, 1
		case 0xC2:
			if strings.HasPrefix(s[at:], "\u0085") {
				return at, 2
			}
		case 0xE2:
			if strings.HasPrefix(s[at:], "\u2028") || strings.HasPrefix(s[at:], "\u2029") {
				return at, 3
			}
		}
	}
	return len(s), 0
}
