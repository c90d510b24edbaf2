package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/input/internal/record"
)

// A rowReader cuts lines into cells. encoding/csv would not do: it has no bound on a record,
// and takes a quote inside a bare cell only together with quoting that can swallow whole rows.
type rowReader struct {
	lines     *plaintext.Scanner
	separator byte
	noQuotes  bool
	spaced    bool // spaces follow the separators, and are not text
	limit     int

	cells      [][]byte
	text       []byte // of the cells
	ends       []int
	opensQuote bool
	// The lines after a row's first, which are read again if that proves to be broken.
	taken, again []line
	overran      bool // there were too many, and taken has only some and the last
	// Of a row that is too long: where it starts, and how far it has been followed.
	refused record.Place
	state   state
}

type line struct {
	text []byte
	at   record.Place
	err  error
}

func (r *rowReader) nextLine() (l line) {
	if len(r.again) > 0 {
		l = r.again[0]
		r.again = r.again[1:]
		return l
	}
	l.text, l.at, l.err = r.lines.Next()
	return l
}

// ErrOpenQuote is the fault of a row, or of the rest of a file, in which a quoted cell does not end.
var ErrOpenQuote = errors.New(`a cell opens a quote that is not closed before a separator; put the cell in quotes and double those in it, or pass --no-quotes if the file uses none`)

// next returns a row's cells, valid until the next call.
func (r *rowReader) next() (cells [][]byte, at record.Place, err error) {
	if at, err := r.passRefused(); err != nil {
		return nil, at, err
	}
	r.text = r.text[:0]
	r.ends = r.ends[:0]
	r.taken = r.taken[:0]
	r.overran = false
	r.state = atCell
	first := r.nextLine()
	if errors.Is(first.err, record.ErrTooLong) {
		r.refused = first.at
	}
	if first.err != nil {
		return nil, first.at, first.err
	}
	r.opensQuote = !r.noQuotes && bytes.HasPrefix(first.text, []byte{'"'})
	firstCells := bytes.Count(first.text, []byte{r.separator})
	for rest, more := first.text, true; more && err == nil; r.ends = append(r.ends, len(r.text)) {
		rest, more, err = r.cell(rest)
	}
	// In a file without quoting, one stray quote can pair with another some rows on.
	if last := len(r.taken) - 1; err == nil && last >= 0 && r.separator == '\t' && firstCells > 0 &&
		firstCells == len(r.ends)-1 && firstCells == bytes.Count(r.taken[last].text, []byte{r.separator}) {
		err = fmt.Errorf("a quoted cell runs on to line %d, and both lines look like whole rows; pass --no-quotes if the file uses none, or save it with commas", r.taken[last].at.Line)
	}
	switch {
	case errors.Is(err, record.ErrTooLong):
		r.refused = first.at
		return nil, first.at, record.Bad{Err: record.ErrTooLong}
	case errors.As(err, &readError{}):
		return nil, first.at, errors.Unwrap(err)
	case err != nil && r.overran:
		return nil, first.at, err
	case err != nil:
		if len(r.taken) > 0 {
			r.again = slices.Concat(r.taken, r.again)
			err = fmt.Errorf("%w (skipping it reads the lines after its first as rows)", err)
		}
		return nil, first.at, record.Bad{Err: err}
	}
	r.cells = r.cells[:0]
	for i, start := 0, 0; i < len(r.ends); i, start = i+1, r.ends[i] {
		r.cells = append(r.cells, r.text[start:r.ends[i]])
	}
	return r.cells, first.at, nil
}

// These bound what is kept for reading again. A row that proves broken beyond them ends the file.
const maxTakenLines, maxTakenBytes = 1 << 19, 64 << 20

func (r *rowReader) take(l line) {
	if len(r.taken) == maxTakenLines || len(r.taken) > 0 && len(r.text) > maxTakenBytes {
		r.taken = r.taken[:len(r.taken)-1]
		r.overran = true
	}
	l.text = bytes.Clone(l.text)
	r.taken = append(r.taken, l)
}

// ranOut reports whether the text ended inside the last row's quotes.
func (r *rowReader) ranOut() bool {
	return len(r.taken) > 0 && r.taken[len(r.taken)-1].err == io.EOF //nolint:errorlint // a wrapped EOF is a cut, not an end
}

// A readError is no fault of the row in which it comes.
type readError struct{ error }

func (e readError) Unwrap() error { return e.error }

// cell takes one off a line, and reports whether another follows.
func (r *rowReader) cell(text []byte) (rest []byte, more bool, err error) {
	if r.spaced {
		text = bytes.TrimLeft(text, " ")
	}
	if len(text) > 0 && text[0] == '"' && !r.noQuotes {
		start, lines := len(r.text), len(r.taken)
		if rest, err = r.quoted(text[1:]); err != nil {
			return nil, false, err
		}
		rest = bytes.TrimLeft(rest, " ")
		if len(rest) == 0 || rest[0] == r.separator {
			return rest[min(1, len(rest)):], len(rest) > 0, nil
		}
		// Between tabs, a cell such as "Go," she said can only mean itself.
		r.text = r.text[:start]
		if len(r.taken) > lines || r.overran || r.separator != '\t' {
			return nil, false, ErrOpenQuote
		}
	}
	cell, rest, more := bytes.Cut(text, []byte{r.separator})
	r.text = append(r.text, cell...)
	return rest, more, nil
}

// quoted reads up to the closing quote, and returns what follows that on its line.
func (r *rowReader) quoted(text []byte) (rest []byte, err error) {
	for {
		part, after, closed := bytes.Cut(text, []byte{'"'})
		r.text = append(r.text, part...)
		switch {
		case len(r.text) > r.limit:
			r.state = inQuotes
			r.follow(text)
			return nil, record.ErrTooLong
		case closed && !bytes.HasPrefix(after, []byte{'"'}):
			return after, nil
		case closed:
			r.text = append(r.text, '"')
			text = after[1:]
		default:
			r.state = inQuotes // in case the line is too long
			next := r.nextLine()
			r.take(next)
			if r.ranOut() {
				return nil, ErrOpenQuote
			} else if errors.Is(next.err, record.ErrTooLong) {
				return nil, record.ErrTooLong
			} else if next.err != nil {
				return nil, readError{next.err}
			}
			r.text = append(r.text, '\n')
			text = next.text
		}
	}
}
