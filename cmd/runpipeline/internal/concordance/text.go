package concordance

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/corpuspack/corpuspack/internal/escape"
	"github.com/corpuspack/corpuspack/internal/match"
	"github.com/corpuspack/corpuspack/internal/view"
)

// The columns have fixed widths, since lines are printed before the later ones are known.
const (
	cellsPerToken = 7
	matchCells    = 16
	gap           = "  "
	ellipsis      = "…"
)

// MaxContext bounds the width of a line.
const MaxContext = 1000

const matchColour, idColour, labelColour, noColour = "\x1b[1;31m", "\x1b[35m", "\x1b[36m", "\x1b[0m"

// appendText appends the left context, the match, the right context, the document's id and any label.
// Only the context is ever cut. The id comes after the text, so that a long one cannot push that out of line.
func (e *excerpt) appendText(dst []byte, s Style) []byte {
	side := cellsPerToken * s.Context
	if side > 0 {
		left := keepEnd(e.readable(e.left), side)
		dst = append(append(pad(dst, side-cells(left)), left...), gap...)
	}
	found := safe(view.String(e.match))
	if strings.Trim(found, " ") == "" {
		found = strings.Repeat("␣", len(found))
	}
	dst = s.appendColoured(dst, matchColour, found)
	room := matchCells - cells(found)
	if side > 0 {
		right := keepStart(e.readable(e.right), max(side+room, side/2))
		dst, room = append(append(dst, gap...), right...), room+side-cells(right)
	}
	dst = s.appendColoured(append(pad(dst, room), gap...), idColour, safe(e.documentID))
	if label := e.Label; label != "" {
		if e.ID != "" {
			label += " (" + e.ID + ")"
		}
		dst = s.appendColoured(append(dst, gap...), labelColour, safe(label))
	}
	return append(dst, '\n')
}

func (s Style) appendColoured(dst []byte, colour, text string) []byte {
	if !s.Colour {
		return append(dst, text...)
	}
	return append(append(append(dst, colour...), text...), noColour...)
}

func pad(dst []byte, count int) []byte {
	for range count {
		dst = append(dst, ' ')
	}
	return dst
}

// readable returns some context with one space for each run of white space, and none at its ends. It is valid until the next call.
func (e *excerpt) readable(context []byte) string {
	if text := view.String(context); isPlain(text) && !strings.Contains(text, "  ") {
		return strings.Trim(text, " ")
	}
	e.scratch = e.scratch[:0]
	for word := range bytes.FieldsFuncSeq(context, match.IsSpace) {
		e.scratch = append(appendSpace(e.scratch, len(e.scratch) > 0), word...)
	}
	return safe(view.String(e.scratch))
}

// safe escapes whatever could drive a terminal or break the line.
func safe(text string) string {
	if isPlain(text) {
		return text
	}
	return escape.Text(text)
}

func isPlain(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// cells returns how many columns of a terminal a safe text takes.
func cells(text string) (count int) {
	if isPlain(text) {
		return len(text)
	}
	for _, r := range text {
		count += cellsOf(r)
	}
	return count
}

func cellsOf(r rune) int {
	const firstMark, firstJamoVowel, lastJamo = 0x300, 0x1160, 0x11FF
	if r < firstMark {
		return 1
	} else if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) || firstJamoVowel <= r && r <= lastJamo {
		return 0
	} else if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// keepStart cuts a text that takes more than so many cells.
func keepStart(text string, most int) string {
	if cells(text) <= most {
		return text
	}
	for at, r := range text {
		if most -= cellsOf(r); most < 1 {
			return text[:at] + ellipsis
		}
	}
	return text
}

// keepEnd is [keepStart] from the other side.
func keepEnd(text string, most int) string {
	excess := cells(text) - most
	if excess <= 0 {
		return text
	}
	for r, size := utf8.DecodeRuneInString(text); excess >= 0 || cellsOf(r) == 0; r, size = utf8.DecodeRuneInString(text) {
		text, excess = text[size:], excess-cellsOf(r)
	}
	return ellipsis + text
}
