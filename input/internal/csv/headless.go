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

// firstRows returns the sound rows that are not empty at the start of a table.
func (o Options) firstRows(head []byte, separator byte) (first [][]string) {
	o.Limit = len(head)
	rows := o.rows(bufio.NewReader(bytes.NewReader(head)), separator, record.Place{Line: 1})
	rows.spaced = true
	for range 2 * maxTitleRows {
		cells, _, err := rows.next()
		if err != nil && !errors.As(err, &record.Bad{}) {
			break
		} else if err == nil && !isEmpty(cells) {
			first = append(first, trimmed(cells))
		}
	}
	return first
}

// headlessSeparators are in the order of preference, since prose has commas more often than tabs.
const headlessSeparators = "\t|;,"

// FirstRows returns some rows at the start of a table, under the separator that divides most of them as it does the first.
// It returns nil if none does.
func FirstRows(head []byte, o Options) (best [][]string) {
	for _, separator := range []byte(headlessSeparators) {
		rows := o.firstRows(head, separator)
		if len(rows) == 0 || len(rows[0]) < 2 {
			continue
		}
		all, columns := len(rows), len(rows[0])
		if rows = slices.DeleteFunc(rows, func(row []string) bool { return len(row) != columns }); 2*len(rows) > all && len(rows) > len(best) {
			best = rows
		}
	}
	return best
}

// givenHeader makes a header of o.Columns. Its separator is the one that gives the most rows that many cells.
func (o Options) givenHeader(head []byte) (h header, _ error) {
	h = header{names: o.Columns, width: width(o.Columns)}
	most, widest := 0, 1
	for _, separator := range []byte(headlessSeparators) {
		fitting := 0
		for i, row := range o.firstRows(head, separator) {
			if len(row) >= len(o.Columns) && width(row) <= len(o.Columns) {
				fitting++
			} else if i == 0 {
				widest = max(widest, len(row))
			}
		}
		if fitting > most {
			h.separator, most = separator, fitting
		}
	}
	if most == 0 && len(o.Columns) > 1 && !isBlank(head) {
		return h, fmt.Errorf("--columns has %d names, and no row near the top has as many cells: the first has %d; give a name for each column", len(o.Columns), widest)
	}
	// The names cannot show whether a space follows each separator, so the first lines have to.
	separator, spaced := []byte{h.separator}, []byte{h.separator, ' '}
	h.spaced = h.separator != '\t' && bytes.Count(head, separator) == bytes.Count(head, spaced)
	return h, nil
}

// checkFirstRow checks a row that comes before any data, in a table with given Columns. It reports whether the row only repeats their names.
func (s *Scanner) checkFirstRow(cells [][]byte) (isHeader bool, _ error) {
	names, same := trimmed(cells), 0
	for i, name := range names[:min(len(names), len(s.header.names))] {
		if name != "" && strings.EqualFold(name, s.header.names[i]) {
			same++
		}
	}
	switch {
	case len(s.keys) == 1:
	case same == len(s.keys) || strings.HasPrefix(names[0], "sep=") && len(names[0]) <= len("sep=;"): // Excel's hint
		return true, nil
	case same > 1:
		return false, errors.New("the row seems to be a header, and --columns is for a table without one; leave that out, and name the columns that you want with --text-key and the like")
	case width(names) == 1 && (s.text > 0 || len(names) == 1):
		return false, errors.New("the row has only its first cell, so it seems to be a title, which a table without a header cannot have; remove it")
	}
	s.hasData = true
	return false, nil
}
