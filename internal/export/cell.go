package export

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/escape"
)

// AppendCell appends a text and a tab. It escapes what would break the table, drive a terminal, open a quotation or run as a formula.
func AppendCell(dst []byte, text string) []byte {
	if needsGuard(text, len(text) > 1) {
		dst = append(dst, '\\')
	}
	return append(appendEscaped(dst, text, " "), '\t')
}

// appendCellOfWords is [AppendCell] for several words with spaces between them. A space within a word is escaped.
func appendCellOfWords(dst []byte, words []string) []byte {
	if needsGuard(words[0], true) {
		dst = append(dst, '\\')
	}
	for _, word := range words {
		dst = append(appendEscaped(dst, word, `\x20`), ' ')
	}
	return append(dst[:len(dst)-1], '\t')
}

// needsGuard reports whether a spreadsheet or a CSV reader would take a cell that starts so for more than text.
func needsGuard(start string, hasMore bool) bool {
	return start != "" && (start[0] == '"' || hasMore && strings.ContainsAny(start[:1], "=+-@"))
}

func appendEscaped(dst []byte, text, space string) []byte {
	for _, r := range text {
		switch {
		case r == ' ':
			dst = append(dst, space...)
		case r == '\\' || escape.Needed(r):
			quoted := strconv.QuoteToASCII(string(r))
			dst = append(dst, quoted[1:len(quoted)-1]...)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}
