package csv

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/input/internal/record"
)

// A header is the first row that names the text's column.
type header struct {
	separator byte
	spaced    bool
	line      int64
	names     []string // as they are written, without the space around them
	width     int      // without the empty names at the end
	titles    int
	// The rows after it that are in the sample, and those among them that have as many cells.
	following, alike int
	narrowest        int // the fewest cells in it or in one of those rows
}

// String says where the names are from, for a message.
func (h header) String() string {
	if h.line == 0 {
		return "--columns"
	}
	return fmt.Sprint("the header on line ", h.line)
}

func isEmpty(cells [][]byte) bool {
	return !slices.ContainsFunc(cells, func(cell []byte) bool { return len(bytes.TrimSpace(cell)) > 0 })
}

func trimmed(cells [][]byte) (names []string) {
	for _, cell := range cells {
		names = append(names, string(bytes.TrimSpace(cell)))
	}
	return names
}

// findHeader tries each separator on the start of a file. The one that makes the most columns wins,
// and of equals the earliest. If no row will do, it returns the likeliest, for a message.
func (o Options) findHeader(head []byte) (best header, found bool) {
	if end := bytes.LastIndexByte(head, '\n'); end >= 0 {
		head = head[:end+1] // the last line may be cut
	}
	o.Limit = len(head) // a small limit must not hide the header, or the rows that bear it out
	var likeliest []string
	for _, separator := range []byte(separators) {
		h, widest := o.tryHeader(head, separator, 1)
		if h.width == 1 { // which may be a title that happens to be the column's name
			if below, _ := o.tryHeader(head, separator, 2); below.titles <= likelyTitleRows && below.isBetterThan(h) {
				h = below
			}
		}
		if h.names != nil && (!found || h.isBetterThan(best)) {
			best, found = h, true
		}
		if len(widest) > len(likeliest) {
			likeliest = widest
		}
	}
	if !found {
		return header{names: likeliest}, false
	}
	line := bytes.SplitN(head, []byte("\n"), int(best.line)+1)[best.line-1]
	best.spaced = bytes.Contains(line, []byte{best.separator, ' '}) && best.separator != '\t'
	return best, true
}

// tryHeader looks for a header of at least some width. It also returns the widest of the first rows above that.
func (o Options) tryHeader(head []byte, separator byte, leastWidth int) (h header, widest []string) {
	rows := o.rows(bufio.NewReader(bytes.NewReader(head)), separator, record.Place{Line: 1})
	rows.spaced, h.separator = true, separator
	for h.titles <= maxTitleRows && h.following < maxTitleRows {
		cells, at, err := rows.next()
		if err != nil && !errors.As(err, &record.Bad{}) || h.names != nil && rows.ranOut() {
			break // the sample may end inside a cell
		}
		switch names := trimmed(cells); {
		case err != nil || isEmpty(cells):
		case h.names != nil:
			h.following++
			h.narrowest = min(h.narrowest, len(cells))
			if len(cells) >= h.width && width(names) <= len(h.names) {
				h.alike++
			}
		case column(names, o.TextKey) >= 0 && width(names) >= leastWidth:
			h.names = names
			h.width = width(names)
			h.narrowest = h.width
			h.line = at.Line
		default:
			h.titles++
			if len(names) > len(widest) && h.titles <= likelyTitleRows {
				widest = names
			}
		}
	}
	return h, widest
}

// width counts a row's cells up to the last that is not empty.
func width(cells []string) int {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return len(cells)
}

// fitsMostRows reports whether at least half of the rows below the header have as many cells.
func (h header) fitsMostRows() bool { return 2*h.alike >= h.following }

// isBetterThan prefers a header that most rows below it fit, and then the wider one.
func (h header) isBetterThan(other header) bool {
	if fits, otherFits := h.fitsMostRows(), other.fitsMostRows(); h.width > 1 && other.width > 1 && fits != otherFits {
		return fits
	}
	return h.width > other.width && (h.line <= other.line || 2*h.alike > h.following)
}

// column returns the index of a name in any letter case, or -1. An exact spelling is preferred.
func column(names []string, key string) int {
	if i := slices.Index(names, key); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key) })
}

// Detect reports whether the start of a text is plainly a table that has the text's column, and not prose.
func Detect(head []byte, o Options) bool {
	if !startsACell(head, []byte(o.TextKey)) {
		return false
	}
	h, found := o.findHeader(head)
	isPhrase := func(name string) bool { return len(strings.Fields(name)) > 3 || strings.ContainsAny(name, "!?()") }
	if !found || h.width < 2 || h.alike < h.following || slices.ContainsFunc(h.names, isPhrase) {
		return false
	}
	// A first line of names without spaces needs no rows to bear it out.
	return h.titles == 0 && !h.spaced || h.following >= 2 && h.titles <= likelyTitleRows
}

// startsACell is a quick test that spares most prose the search for a header.
func startsACell(head, name []byte) bool {
	for _, before := range []byte(separators + "\n") {
		for rest, found := head, true; found; _, rest, found = bytes.Cut(rest, []byte{before}) {
			rest = bytes.TrimLeft(rest, ` "`)
			if len(rest) >= len(name) && bytes.EqualFold(rest[:len(name)], name) {
				return true
			}
		}
	}
	return false
}
