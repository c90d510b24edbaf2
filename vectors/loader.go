package vectors

import (
	"cmp"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/vocab"
)

// A loader makes a table of a file's rows, as they come.
type loader struct {
	Options
	table    *Table
	promised int64 // the rows that a header says there are, or -1
	seen     int64
}

// errEnough ends the reading once the table has Options.MaxRows.
var errEnough = errors.New("the table has enough rows")

var errNoVectors = errors.New("there are no vectors here; check the path")

func (l *loader) begin(format Format, width int) (err error) {
	if l.Width != 0 && l.Width != width {
		return fmt.Errorf("the file has %d dimensions, and %d were stated", width, l.Width)
	}
	if l.table, err = newTable(width); err != nil {
		return fmt.Errorf("%w; check that this is the right file", err)
	}
	l.table.origin.Format = format
	return nil
}

func (l *loader) add(word string, vector []float32) error {
	if l.seen == l.promised {
		return l.errSurplus()
	}
	l.seen++
	t, key := l.table, vocab.NewLexeme(word)
	if t.subwords.isFloret() {
		t.subwords.buckets.append(vector) // its first field means nothing
		return nil
	}
	if _, repeated := t.RowByID(key.ID); repeated {
		t.origin.Repeated.add(l.seen, word)
		return nil
	}
	if !utf8.ValidString(word) {
		t.origin.NotUTF8.add(l.seen, word)
	}
	if err := t.append(key, vector); err != nil {
		return fmt.Errorf("row %d: %w", l.seen, err)
	}
	if t.matrix.rows == l.MaxRows {
		return errEnough
	}
	return nil
}

func (l *loader) errSurplus() error {
	return fmt.Errorf("row %d: the header promises %d rows of %d values, and more follows them; correct the header's count or width", l.seen+1, l.promised, l.table.matrix.width)
}

// errCut is for a file that has ended in or before the next row.
func (l *loader) errCut(err error) error {
	if l.promised < 0 {
		return fmt.Errorf("row %d: %w", l.seen+1, explain(err, "this row lacks some of its values"))
	}
	return fmt.Errorf("row %d: %w", l.seen+1, explain(err, "its header promises %d rows of %d values, and it has %d", l.promised, l.table.matrix.width, l.seen))
}

// finish returns the table, given the error with which reading ended, if any.
func (l *loader) finish(err error) (*Table, error) {
	switch {
	case errors.Is(err, errEnough):
	case err != nil:
		return nil, err
	case l.seen < l.promised:
		return nil, l.errCut(nil)
	case l.seen == 0:
		return nil, errNoVectors
	}
	return l.table, nil
}

// limitRows applies Options.MaxRows to a table that was read whole.
func (t *Table) limitRows(rows int) error {
	if rows > 0 && t.subwords.isFloret() {
		return errFloretRows
	}
	if rows == 0 || rows >= t.matrix.rows {
		return nil
	}
	err := t.Check()
	t.keepFirst(rows)
	return err
}

var errFloretRows = errors.New("a floret table needs all its rows; leave out --max-rows")

// keepFirst drops every row after the first so many, with its keys.
func (t *Table) keepFirst(rows int) {
	keys := newKeyIndex()
	for key, row := range t.All() {
		if row < rows {
			keys.put(key, row)
		}
	}
	t.keys, t.file = keys, nil
	t.matrix.truncate(rows)
	t.matrix = t.matrix.clone() // it may be a view of a file, and can be changed from now on
}

const downloadAgain = "download or copy the file again"

// explain returns the error for a file that ends early. That is the reader's own if it gives
// a reason, such as broken compression, and otherwise one that says how the file is cut short.
func explain(err error, cut string, args ...any) error {
	if isEnd(err) {
		err = nil
	}
	return cmp.Or(err, fmt.Errorf("the file looks cut short: %s; %s", fmt.Sprintf(cut, args...), downloadAgain))
}
