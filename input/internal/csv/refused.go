package csv

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/corpuspack/corpuspack/input/internal/record"
)

// refuse returns the fault of a row that has passed the limit in a quoted cell of several lines.
func (r *rowReader) refuse(start record.Place) error {
	r.refused = start
	return record.Bad{Err: fmt.Errorf("%w: a quoted cell runs on past the limit of %s, so its quote may not be closed; close it, pass --no-quotes if the file uses none, or raise --max-doc-size",
		record.ErrTooLong, humanize.Bytes(uint64(r.limit)))}
}

// passRefused reads to the end of the last row, if that was too long, so that the lines of its cells are not taken for rows.
func (r *rowReader) passRefused() (at record.Place, err error) {
	at, r.refused = r.refused, record.Place{}
	for at.Line > 0 {
		if err := r.lines.PassRefused(); err != nil || !r.followed.isOpen() {
			return at, err
		}
		r.lines.TakeLines(r.closingQuote)
		r.followed = tracker{syntax: r.syntax, state: inQuotes}
		next := readLine(r.lines)
		r.followed.follow(next.text)
		switch {
		case next.isEnd():
			return at, fmt.Errorf("the rest of the file is in this row: %w", r.errOpenQuote())
		case next.err != nil && !errors.Is(next.err, record.ErrTooLong):
			return next.at, next.err
		case next.err == nil && r.followed.broken:
			return at, record.Bad{Err: fmt.Errorf("the rows up to line %d are lost in this one: %w", next.at.Line, r.errOpenQuote())}
		}
	}
	return at, nil
}
