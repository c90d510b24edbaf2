package match

import (
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/rangetable"
)

// pythonsUnicode has the code points that Python 3.12 knows. It is pinned so that
// tokens and attributes do not change with the Go release that built the program.
var pythonsUnicode = sync.OnceValue(func() *unicode.RangeTable { return rangetable.Assigned("15.0.0") })

// In returns a test of whether a character is in one of the tables, as Python has them.
func In(tables ...*unicode.RangeTable) func(rune) bool {
	var isASCIIIn [utf8.RuneSelf]bool
	for r := range isASCIIIn {
		isASCIIIn[r] = unicode.In(rune(r), tables...)
	}
	return func(r rune) bool {
		if uint32(r) < utf8.RuneSelf {
			return isASCIIIn[r]
		}
		return unicode.In(r, tables...) && unicode.Is(pythonsUnicode(), r)
	}
}

// IsSpace reports whether a character is whitespace in Python, which has U+001C to U+001F where Go does not.
func IsSpace(r rune) bool {
	switch r {
	case 0x85, 0xA0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000:
		return true
	}
	return 0x09 <= r && r <= 0x0D || 0x1C <= r && r <= ' ' || 0x2000 <= r && r <= 0x200A
}
