package vectors

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	"github.com/corpuspack/corpuspack/vectors/internal/decimal"
)

// A rowSyntax says how a line of text is a key and its values. The values are the
// last fields, and the key is all that comes before them, spaces included.
type rowSyntax struct {
	width      int
	separators string
	separates  [256]bool
	// trusted means that the width was stated, so a key that ends in a number is no sign of a wrong one.
	trusted bool
	// singleSpaced means that a program has put one space between fields, so any more after a key are part of it.
	singleSpaced bool
}

func newRowSyntax(o Options) *rowSyntax {
	s := &rowSyntax{width: o.Width, separators: " \t", trusted: o.Width > 0}
	if o.Delimiter != 0 {
		s.separators = string([]byte{o.Delimiter})
	}
	for _, b := range []byte(s.separators) {
		s.separates[b] = true
	}
	return s
}

// trimLine takes off a line's ending, and the space that C programs leave before it.
func trimLine(line []byte) []byte { return bytes.TrimRight(line, " \t\r\n") }

// parse fills values from a trimmed line, and returns its key.
func (s *rowSyntax) parse(line []byte, values []float32) (key []byte, err error) {
	if key, ok := s.parseUsual(line, values); ok {
		return key, nil
	}
	rest := line
	for i := len(values) - 1; i >= 0; i-- {
		var field []byte
		var ok bool
		rest, field = s.cutLast(s.trimEnd(rest))
		if len(rest) > 0 {
			values[i], ok = decimal.Parse(field)
		}
		if !ok {
			return nil, s.describeFault(line, rest, field)
		}
	}
	key = s.trimEnd(rest)
	if len(key) == 0 {
		return rest[:len(rest)-1], nil // the key is itself white space
	}
	if !s.trusted {
		err = s.checkKey(key, rest[len(key):], line[len(rest):])
	}
	if s.singleSpaced && isSingleSpaced(line[len(rest)-1:]) {
		key = rest[:len(rest)-1]
	}
	return key, err
}

func isSingleSpaced(text []byte) bool {
	return !bytes.Contains(text, []byte("  ")) && bytes.IndexByte(text, '\t') < 0
}

// areSingleSpaced reports whether two thirds of the lines are. Where spaces line up the columns, few are.
func areSingleSpaced(lines [][]byte) bool {
	count := 0
	for _, line := range lines {
		if isSingleSpaced(line) {
			count++
		}
	}
	return 3*count >= 2*len(lines)
}

// parseUsual is for a key without spaces, and single separators.
func (s *rowSyntax) parseUsual(line []byte, values []float32) (key []byte, ok bool) {
	at := 0
	for at < len(line) && !s.separates[line[at]] {
		at++
	}
	key = line[:at]
	for i := range values {
		if at >= len(line) || !s.separates[line[at]] {
			return nil, false
		}
		start := at + 1
		if values[i], at, ok = decimal.Scan(line, start); !ok {
			for at < len(line) && !s.separates[line[at]] {
				at++
			}
			if values[i], ok = decimal.Parse(line[start:at]); !ok {
				return nil, false
			}
		}
	}
	return key, at == len(line)
}

func (s *rowSyntax) trimEnd(text []byte) []byte {
	for len(text) > 0 && s.separates[text[len(text)-1]] {
		text = text[:len(text)-1]
	}
	return text
}

// cutLast returns the last field, and all before it with its separator.
func (s *rowSyntax) cutLast(text []byte) (before, field []byte) {
	start := len(text)
	for start > 0 && !s.separates[text[start-1]] {
		start--
	}
	return text[:start], text[start:]
}

// countValues returns how many fields after the first are numbers, and how many of those end the text.
func (s *rowSyntax) countValues(text []byte) (all, trailing int) {
	for seen := 1; ; seen++ {
		var field []byte
		text, field = s.cutLast(s.trimEnd(text))
		if len(text) == 0 {
			return all, trailing
		}
		if _, ok := decimal.Parse(field); ok {
			all++
			if all == seen {
				trailing++
			}
		}
	}
}

func (s *rowSyntax) describeFault(line, before, field []byte) error {
	all, trailing := s.countValues(line)
	if len(before) > 0 && (all > trailing || trailing == 0 || hasDigit(field)) {
		return fmt.Errorf("%.40q is not a number that a float32 can hold; correct it, with a point for decimals, or remove the row", field)
	}
	return s.errWidth(trailing)
}

func (s *rowSyntax) errWidth(values int) error {
	return fmt.Errorf("the table's width is %d, and this row's is %d; correct or remove the row", s.width, values)
}

// checkKey keeps a row that is too long from passing as a key with spaces. A key
// may end in a number only where that stands out from the values, as in "route 66 0.1 0.2".
func (s *rowSyntax) checkKey(key, gap, values []byte) error {
	all, trailing := s.countValues(key)
	before, last := s.cutLast(key)
	byTab := func(text []byte) bool { return bytes.IndexByte(text, '\t') >= 0 }
	switch {
	case all > 0 && bytes.IndexByte(key, '\r') >= 0:
		return errors.New("its lines end in CR alone; convert them to LF")
	case byTab(gap) && !byTab(key):
		return nil
	case all-trailing >= max(s.width, 2) || trailing == 0 && len(fraction.FindAll(key, 2)) == 2:
		return fmt.Errorf("two rows seem to be on one line, or values have more than white space between them; correct the row, or if %.60q is its key, put a tab after that", key)
	case trailing == 0 || trailing == 1 && !hasDigit(last):
		return nil
	case trailing == 1 && isWhole(last) && bytes.IndexByte(values, '.') >= 0 && !byTab(before):
		return nil
	}
	return fmt.Errorf("%w, or if %.60q is its key, put a tab after that", s.errWidth(s.width+trailing), key)
}

var (
	// fraction and number find what looks like a value after the first word of a key.
	fraction = regexp.MustCompile(`[ \t]\[?-?\d+\.\d`)
	number   = regexp.MustCompile(`[ \t]\[?-?\d[\d.eE+-]*[,;]?$`)
	indented = regexp.MustCompile(`^[ \t]+\S`)
)

// checkSample refuses a table in which most keys end in a number or are indented. One such key
// may be real, but many mean that the rows are misread.
func (s *rowSyntax) checkSample(lines [][]byte) error {
	for _, sign := range []struct {
		pattern *regexp.Regexp
		cause   string
	}{
		{number, "most rows have more than their %d values, or more than white space between them; correct them, or if %.60q is a key, put a tab after each key"},
		{indented, "most rows of %d values are indented, so that their keys would be like %.60q; remove the white space before them"},
	} {
		var keys [][]byte
		for _, line := range lines {
			key, err := s.parse(line, make([]float32, s.width))
			if err == nil && line[len(key)] != '\t' && sign.pattern.Match(key) {
				keys = append(keys, key)
			}
		}
		if !s.trusted && len(keys) > max(len(lines)/2, 1) {
			return fmt.Errorf("row 1: "+sign.cause, s.width, keys[0])
		}
	}
	return nil
}

func hasDigit(field []byte) bool { return bytes.ContainsAny(field, "0123456789") }

func isWhole(field []byte) bool { return len(field) > 0 && len(bytes.Trim(field, "0123456789")) == 0 }

// inferWidth returns the width under which most of the lines are rows, or 0 if few have a number.
func (s rowSyntax) inferWidth(lines [][]byte) (width int) {
	tried, most, numbered := map[int]bool{0: true}, -1, 0
	for _, line := range lines {
		_, s.width = s.countValues(line)
		numbered += min(s.width, 1)
		if tried[s.width] {
			continue
		}
		tried[s.width] = true
		rows, values := 0, make([]float32, s.width)
		for _, other := range lines {
			// A key that ends in something like "0.1 N/A" is a broken row, which must not set the width.
			if key, err := s.parse(other, values); err == nil && (other[len(key)] == '\t' || !fraction.Match(key)) {
				rows++
			}
		}
		// In a tie the earlier line is believed, so that an error names the later.
		if rows > most {
			width, most = s.width, rows
		}
	}
	if 2*numbered < len(lines) {
		return 0
	}
	return width
}
