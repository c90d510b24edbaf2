// Package csv reads tables with a header, and commas, semicolons, tabs or bars between their cells.
package csv

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/input/internal/record"
)

// Options say how to read a table.
type Options struct {
	TextKey, IDKey string // the names of columns, in any letter case
	NoQuotes       bool   // a quote is a character like any other
	Limit          int    // on a row's bytes
}

const (
	separators = ",\t;|"
	// maxTitleRows is how many rows that are not empty may come above the header.
	maxTitleRows = 20
	// likelyTitleRows is the same where it is in doubt that there is a header.
	likelyTitleRows = 3
)

func (o Options) rows(text *bufio.Reader, separator byte, start record.Place) *rowReader {
	r := &rowReader{lines: plaintext.NewScanner(text, plaintext.AnyLine, start, o.Limit), separator: separator, noQuotes: o.NoQuotes, limit: o.Limit}
	r.lines.Refused = r.follow
	return r
}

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
	head = head[:max(bytes.LastIndexByte(head, '\n')+1, bytes.IndexByte(append(head[:len(head):len(head)], '\n'), '\n'))]
	o.Limit = len(head) // a small limit must not hide the header, or the rows that bear it out
	var likeliest []string
	for _, separator := range []byte(separators) {
		h, widest := o.tryHeader(head, separator, 1)
		if h.width == 1 { // which may be a title that happens to be the column's name
			if below, _ := o.tryHeader(head, separator, 2); below.titles <= likelyTitleRows && below.beats(h) {
				h = below
			}
		}
		if h.names != nil && (!found || h.beats(best)) {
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
			if len(cells) >= h.width && width(names) <= len(h.names) {
				h.alike++
			}
		case column(names, o.TextKey) >= 0 && width(names) >= leastWidth:
			h.names = names
			h.width = width(names)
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

// beats prefers the header that the rows below it bear out.
func (h header) beats(other header) bool {
	if fits, otherFits := 2*h.alike >= h.following, 2*other.alike >= other.following; h.width > 1 && other.width > 1 && fits != otherFits {
		return fits
	}
	return h.width > other.width && (h.line <= other.line || 2*h.alike > h.following)
}

// column prefers a name that is spelled exactly so.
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

// A Scanner is a [record.Scanner].
type Scanner struct {
	rows   *rowReader
	header header
	keys   []string // empty for a column without a name
	// least is how many cells a row has to have.
	least, id int
	json      []byte
}

// NewScanner finds the header in what the reader has buffered.
func NewScanner(text *bufio.Reader, start record.Place, o Options) (*Scanner, error) {
	head, err := text.Peek(text.Size()) // an error comes again when the rows are read
	// Old Macintosh programs end rows with CR, though a cell may hold LF.
	if first, _, _ := bytes.Cut(head, []byte("\n")); plaintext.EndsLinesWithCR(first) {
		text = bufio.NewReaderSize(plaintext.FromCR(text), text.Size())
		head, err = text.Peek(text.Size())
	}
	h, found := o.findHeader(head)
	if !found && err != nil && err != io.EOF {
		return nil, err
	}
	if !found && len(bytes.TrimSpace(head)) > 0 {
		return nil, fmt.Errorf("no row near the top names a column %q, and the likeliest header is %.300s; name the column of the text with --text-key, or add a header", o.TextKey, fmt.Sprintf("%.40q", h.names))
	}
	if len(h.names) <= 1 {
		h.separator = '\n' // a cell is a whole line, whatever else is in it
	}
	s := &Scanner{rows: o.rows(text, h.separator, start), header: h, id: column(h.names, o.IDKey)}
	s.rows.spaced = h.spaced
	return s, s.nameColumns(o)
}

// nameColumns puts the names in lower case, so that the metadata does not depend on how a header was typed.
func (s *Scanner) nameColumns(o Options) error {
	names := s.header.names
	text, lower := column(names, o.TextKey), map[string]int{}
	for _, name := range names {
		lower[strings.ToLower(name)]++
	}
	for i, name := range names {
		switch {
		case (i == text || i == s.id) && slices.Contains(names[i+1:], name):
			return fmt.Errorf("two columns are named %q; rename one", name)
		case i == text:
			name = o.TextKey
		case i == s.id:
			name = o.IDKey
		case lower[strings.ToLower(name)] == 1:
			name = strings.ToLower(name)
		}
		s.keys = append(s.keys, name)
	}
	// Some programs leave out empty cells at the end. If the text is first, a broken line would pass for that.
	s.least = max(text, s.id) + 1
	if text == 0 {
		s.least = s.header.width
	}
	return nil
}

// Next implements [record.Scanner].
func (s *Scanner) Next() ([]byte, record.Place, error) {
	for {
		cells, at, err := s.rows.next()
		switch {
		case at.Line <= s.header.line && (err == nil || errors.As(err, &record.Bad{})):
		case err != nil:
			return nil, at, err
		case len(s.keys) == 1 && len(cells) == 1 && s.rows.opensQuote: // "" is how one column writes an empty text
			return s.object(cells), at, nil
		case isEmpty(cells) || s.repeatsHeader(cells):
		case len(cells) < s.least || len(cells) > len(s.keys) && !isEmpty(cells[len(s.keys):]):
			return nil, at, record.Bad{Err: fmt.Errorf("the row has %d cells, and the header on line %d has %d; put quotes around a cell that holds a %q or a line break, or remove the row", len(cells), s.header.line, len(s.keys), s.header.separator)}
		default:
			return s.object(cells), at, nil
		}
	}
}

// repeatsHeader is for files that have been joined end to end.
func (s *Scanner) repeatsHeader(cells [][]byte) bool {
	return len(cells) > 1 && slices.EqualFunc(cells, s.header.names, func(cell []byte, name string) bool {
		return string(bytes.TrimSpace(bytes.TrimPrefix(cell, []byte("\ufeff")))) == name
	})
}

func (s *Scanner) object(cells [][]byte) []byte {
	s.json = append(s.json[:0], '{')
	for i, key := range s.keys {
		var cell []byte
		if i < len(cells) {
			cell = cells[i]
		}
		if (key == "" || i == s.id) && len(cell) == 0 {
			continue
		} else if key == "" {
			key = fmt.Sprint("column ", i+1)
		}
		s.json = record.AppendString(record.AppendKey(s.json, key), cell)
	}
	s.json = append(s.json, '}')
	return s.json
}
