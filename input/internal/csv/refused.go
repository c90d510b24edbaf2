package csv

import (
	"errors"
	"fmt"
	"io"

	"github.com/corpuspack/corpuspack/input/internal/record"
)

// A state is where in a row some text ends. A row that is too long is followed
// to its end without being kept, so that the lines of its cells are not taken for rows.
type state uint8

const (
	atCell state = iota
	inBareCell
	inQuotes
	afterQuote // which closes the cell, unless another follows
)

func (r *rowReader) follow(text []byte) {
	if r.noQuotes {
		return
	}
	for _, b := range text {
		switch {
		case r.state == inQuotes:
			if b == '"' {
				r.state = afterQuote
			}
		case b == '"' && r.state != inBareCell:
			r.state = inQuotes
		case b == r.separator:
			r.state = atCell
		case b != ' ' || !r.spaced || r.state != atCell:
			r.state = inBareCell
		}
	}
}

// passRefused reads to the end of the last row, if that was too long.
func (r *rowReader) passRefused() (at record.Place, err error) {
	at, r.refused = r.refused, record.Place{}
	for at.Line > 0 {
		if err := r.lines.PassRefused(); err != nil || r.state != inQuotes {
			return at, err
		}
		switch next := r.nextLine(); {
		case next.err == io.EOF: //nolint:errorlint // a wrapped EOF is a cut, not an end
			return at, fmt.Errorf("the rest of the file is in this row: %w", ErrOpenQuote)
		case next.err != nil && !errors.Is(next.err, record.ErrTooLong):
			return next.at, next.err
		default:
			r.follow(next.text)
		}
	}
	return at, nil
}
