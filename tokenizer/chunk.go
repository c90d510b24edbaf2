package tokenizer

import (
	"math/bits"
	"unicode/utf8"
)

// nextChunk returns the end of the run of whitespace, or of anything else, that
// begins at start, and where the next chunk begins. The two differ when a U+0020
// follows a run of the second kind, since it becomes a token's space flag.
func nextChunk(text string, start int) (end, next int) {
	end = skipVisible(text, start)
	for end < len(text) {
		if text[end] == ' ' && end > start {
			return end, end + 1
		}
		if spaceWidth(text[end:]) > 0 {
			break
		}
		end = skipVisible(text, end+1)
	}
	if end > start {
		return end, end
	}
	for end < len(text) {
		width := spaceWidth(text[end:])
		if width == 0 {
			break
		}
		end += width
	}
	return end, end
}

// skipVisible passes over bytes that cannot start whitespace, eight at a time. It may stop early near the end.
func skipVisible(text string, at int) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		word := load8(text[at:])
		// A borrow can set bits above the first byte that is too low, never below it.
		others := (word - 0x21*ones) &^ word & highBits
		if word&highBits != 0 {
			// Wide spaces start with C2 or E2, which differ in one bit, or with E1 or E3, which differ in another.
			a, b := word&(0xDF*ones)^0xC2*ones, word&(0xFD*ones)^0xE1*ones
			others |= ((a-ones)&^a | (b-ones)&^b) & highBits
		}
		if others != 0 {
			return at + bits.TrailingZeros64(others)/8
		}
	}
	return at
}

// load8 reads the first eight bytes, little-endian, in one instruction.
func load8(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// spaceWidth returns the length of the whitespace character that s starts with,
// or 0. Whitespace is Python's, which has U+001C to U+001F where Go's does not.
func spaceWidth(s string) int {
	const asciiSpaces uint64 = 0x1F<<0x09 | 0x1F<<0x1C
	if s[0] < utf8.RuneSelf {
		return int(asciiSpaces >> s[0] & 1)
	}
	return wideSpaceWidth(s)
}

func wideSpaceWidth(s string) int {
	if s[0] != 0xC2 && (s[0] < 0xE1 || s[0] > 0xE3) {
		return 0
	}
	switch r, width := utf8.DecodeRuneInString(s); {
	case r == 0x85, r == 0xA0, r == 0x1680, 0x2000 <= r && r <= 0x200A,
		r == 0x2028, r == 0x2029, r == 0x202F, r == 0x205F, r == 0x3000:
		return width
	default:
		return 0
	}
}
