// Package csv reads tables with commas, semicolons, tabs or bars between their cells.
package csv

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/input/internal/record"
)

// Options say how to read a table.
type Options struct {
	TextKey, IDKey string // the names of columns, in any letter case
	// OtherKeys are further columns that keep the spelling given here. Columns, if there are any, name those of a table without a header.
	OtherKeys, Columns []string
	// TokensKey, unless it is empty, is a column that will do in place of the text's.
	TokensKey   string
	NoQuotes    bool   // a quote is a character like any other
	QuoteEscape string // Double or Backslash. Without it quotes are doubled, and a row that seems to use backslashes is bad.
	Limit       int    // on a row's bytes
}

// The ways to write a quote inside a quoted cell.
const (
	Double    = "double"
	Backslash = "backslash"
)

const (
	separators = ",\t;|"
	// maxTitleRows is how many rows that are not empty may come above the header.
	maxTitleRows = 20
	// likelyTitleRows is the same where it is in doubt that there is a header.
	likelyTitleRows = 3
)

func (o Options) rows(text *bufio.Reader, separator byte, start record.Place) *rowReader {
	r := &rowReader{
		source: text, lines: plaintext.NewScanner(text, plaintext.AnyLine, start, o.Limit),
		limit: o.Limit, doubtsQuotes: o.QuoteEscape == "", middle: record.Buffer{Limit: o.Limit},
	}
	r.syntax = syntax{separator: separator, noQuotes: o.NoQuotes, backslash: o.QuoteEscape == Backslash}
	r.lines.Refused = r.followed.follow
	return r
}

// A Scanner is a [record.Scanner].
type Scanner struct {
	rows   *rowReader
	header header
	keys   []string // empty for a column without a name
	// least is how many cells a row has to have.
	least int
	// The columns of the text and the id, or -1.
	text, id int
	hasData  bool // a row has been read, or the table has a header of its own
	json     []byte
}

// NewScanner finds the header in what the reader has buffered.
func NewScanner(text *bufio.Reader, start record.Place, o Options) (*Scanner, error) {
	head, err := text.Peek(text.Size()) // an error comes again when the rows are read
	// Old Macintosh programs end rows with CR, though a cell may hold LF.
	if first, _, _ := bytes.Cut(head, []byte("\n")); plaintext.EndsLinesWithCR(first) {
		text = bufio.NewReaderSize(plaintext.FromCR(text), text.Size())
		head, err = text.Peek(text.Size())
	}
	if len(o.Columns) > 0 {
		h, err := o.givenHeader(head)
		if err != nil {
			return nil, err
		}
		return o.newScanner(text, start, h)
	}
	h, found := o.findHeader(head)
	if other := o; !found && o.TokensKey != "" {
		other.TextKey = o.TokensKey
		h, found = other.findHeader(head)
	}
	switch {
	case found:
		return o.newScanner(text, start, h)
	case err != nil && err != io.EOF:
		return nil, err
	case isBlank(head):
		return o.newScanner(text, start, header{})
	}
	return nil, fmt.Errorf("no row near the top names a column %q, and the likeliest header is %.300s; name the column of the text with --text-key, or add a header or name all the columns with --columns", o.TextKey, fmt.Sprintf("%.40q", h.names))
}

func (o Options) newScanner(text *bufio.Reader, start record.Place, h header) (*Scanner, error) {
	if o.TokensKey != "" && column(h.names, o.TextKey) < 0 {
		o.TextKey = o.TokensKey
	}
	if len(h.names) <= 1 {
		h.separator = '\n' // a cell is a whole line, whatever else is in it
	}
	s := &Scanner{rows: o.rows(text, h.separator, start), header: h, text: column(h.names, o.TextKey), id: column(h.names, o.IDKey)}
	s.hasData = len(o.Columns) == 0
	s.rows.spaced = h.spaced
	s.rows.columns = len(h.names)
	return s, s.nameColumns(o)
}

// LostCRs reports whether CRLF has become LF in a cell of the last row.
func (s *Scanner) LostCRs() bool { return s.rows.lostCRs }

// isBlank reports whether some lines hold only empty rows, whatever their separator.
func isBlank(lines []byte) bool {
	return len(bytes.TrimFunc(lines, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(separators, r) })) == 0
}

// nameColumns puts the names in lower case, so that the metadata does not depend on how a header was typed.
func (s *Scanner) nameColumns(o Options) error {
	names := s.header.names
	text, lower := s.text, map[string]int{}
	for _, name := range names {
		lower[strings.ToLower(name)]++
	}
	for i, name := range names {
		other := slices.IndexFunc(o.OtherKeys, func(key string) bool { return key != "" && column(names, key) == i })
		switch {
		case (i == text || i == s.id) && slices.Contains(names[i+1:], name):
			return fmt.Errorf("two columns are named %q; rename one", name)
		case i == text:
			name = o.TextKey
		case i == s.id:
			name = o.IDKey
		case other >= 0:
			name = o.OtherKeys[other]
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
		if err == nil && !s.hasData && !isEmpty(cells) {
			if isHeader, err := s.checkFirstRow(cells); err != nil {
				return nil, at, record.Bad{Err: err}
			} else if isHeader {
				continue
			}
		}
		switch {
		case at.Line < s.header.line && errors.Is(err, record.ErrTooLong):
			return nil, at, err
		case at.Line <= s.header.line && (err == nil || errors.As(err, &record.Bad{})):
			if at.Line < s.header.line && !s.isTitle(cells, err) {
				return nil, at, record.Bad{Err: fmt.Errorf("the row is as wide as the header or its rows, so it is no title; the header is taken to be line %d, since that has the cell %.60q; put a header on the first line if the file has none, or remove this row", s.header.line, s.header.names[s.text])}
			}
		case err != nil:
			return nil, at, err
		case len(s.keys) == 0 && isBlank(cells[0]):
		case len(s.keys) == 0:
			return nil, at, errors.New("the header is too far from the top; remove the empty rows above it")
		case len(s.keys) == 1 && len(cells) == 1 && s.rows.opensQuote: // "" is how one column writes an empty text
			return s.object(cells), at, nil
		case isEmpty(cells) || s.repeatsHeader(cells):
		case len(cells) < s.least || len(cells) > len(s.keys) && !isEmpty(cells[len(s.keys):]):
			return nil, at, record.Bad{Err: fmt.Errorf("the row has %d cells, and %v has %d; put quotes around a cell that holds a %q or a line break, or remove the row", len(cells), s.header, len(s.keys), s.header.separator)}
		default:
			return s.object(cells), at, nil
		}
	}
}

// isTitle reports whether a row above the header may be passed over. One that is as wide as the header, or as the
// rows below it, is more likely to be data, in a file without a header that happens to have the column's name in a cell.
func (s *Scanner) isTitle(cells [][]byte, fault error) bool {
	switch {
	case fault != nil || s.rows.runsOn && s.rows.firstCells >= s.header.width:
		return s.rows.firstCells < s.header.width
	case isEmpty(cells) || bytes.HasPrefix(cells[0], []byte("sep=")): // Excel's hint
		return true
	}
	names := trimmed(cells)
	tooWide := s.header.width
	if !s.header.fitsMostRows() {
		tooWide = min(tooWide, max(s.header.narrowest, 2))
	}
	if width(names) >= tooWide {
		return false
	}
	// A spreadsheet pads a title with empty cells.
	filled := len(slices.DeleteFunc(names, func(name string) bool { return name == "" }))
	return len(cells) < s.header.width || 2*filled <= s.header.width
}

// repeatsHeader reports whether a row is the header again, as in files that have been joined end to end.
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
