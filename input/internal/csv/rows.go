package csv

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/input/internal/record"
)

// A rowReader cuts lines into rows. encoding/csv would not do: it has no bound on a record,
// and takes a quote inside a bare cell only together with quoting that can swallow whole rows.
type rowReader struct {
	splitter
	source *bufio.Reader
	lines  *plaintext.Scanner
	limit  int
	// doubtsQuotes means that the options do not say how the file uses quotes, so a row that suggests another way is refused.
	doubtsQuotes bool
	columns      int // of the header, once that is found

	cells      [][]byte
	opensQuote bool
	// firstCells is how many cells the row's first line would have if it had no quotes.
	firstCells int

	// A row that runs over several lines is kept as it stands until it is known to be sound.
	// Each line of middle starts and ends inside quotes.
	runsOn   bool
	lostCRs  bool // some of its lines end in CRLF, and are joined with LF
	first    []byte
	middle   record.Buffer
	middleAt record.Place
	last     line
	// If the row is broken, the lines after its first are read again: those of middle, and then last.
	again     *plaintext.Scanner
	lastAgain bool

	// Of a row that is too long: where it starts, and how far it has been followed.
	refused  record.Place
	followed tracker
}

type line struct {
	text []byte
	at   record.Place
	err  error
}

func (l line) isEnd() bool { return l.err == io.EOF } //nolint:errorlint // a wrapped EOF is a cut, not an end

func readLine(lines *plaintext.Scanner) (l line) {
	l.text, l.at, l.err = lines.Next()
	return l
}

// firstLine returns the line that starts the next row.
func (r *rowReader) firstLine() line {
	if r.again != nil {
		r.again.PassEmptyLines()
		if l := readLine(r.again); !l.isEnd() {
			return l
		}
		r.again = nil
	}
	if r.lastAgain {
		r.lastAgain = false
		return r.last
	}
	l := readLine(r.lines)
	if l.err == nil && len(l.text) == 0 {
		r.lines.PassEmptyLines()
	}
	return l
}

// next returns a row's cells, valid until the next call. It may pass over empty lines.
func (r *rowReader) next() (cells [][]byte, at record.Place, err error) {
	if at, err := r.passRefused(); err != nil {
		return nil, at, err
	}
	r.runsOn, r.lostCRs, r.followed = false, false, tracker{syntax: r.syntax}
	first := r.firstLine()
	if errors.Is(first.err, record.ErrTooLong) {
		r.refused = first.at
	}
	if first.err != nil {
		return nil, first.at, first.err
	}
	r.opensQuote = !r.noQuotes && bytes.HasPrefix(first.text, []byte{'"'})
	r.firstCells = 1 + bytes.Count(first.text, []byte{r.separator})
	r.reset()
	open, fault := r.split(first.text, false)
	if open && r.again != nil {
		fault = r.errOpenQuote() // it would run on as the broken row did, and finding that out each time would be quadratic
	} else if open {
		r.runsOn = true
		r.first = append(r.first[:0], first.text...)
		first.text = r.first
		if fault, err = r.readOn(first.at); err != nil {
			return nil, first.at, err
		}
	}
	if r.seemsEscapedByBackslashes(first.text, fault) {
		fault = errBackslash
	}
	if fault != nil && r.runsOn {
		r.readAgain()
		fault = fmt.Errorf("%w (skipping it reads the lines after its first as rows)", fault)
	}
	if fault != nil {
		return nil, first.at, record.Bad{Err: fault}
	}
	r.cells = r.cells[:0]
	for i, start := 0, 0; i < len(r.ends); i, start = i+1, r.ends[i] {
		r.cells = append(r.cells, r.text[start:r.ends[i]])
	}
	return r.cells, first.at, nil
}

// readOn reads the rest of a row whose first line ends inside quotes. A fault is one of quoting, after which the lines can be read again.
func (r *rowReader) readOn(start record.Place) (fault, err error) {
	r.middle.Reset()
	r.middleAt = r.lines.Place()
	r.lostCRs = r.middleAt.Byte-start.Byte-int64(len(r.first)) == int64(len("\r\n"))
	for open := true; open; {
		r.middle.Add(r.lines.TakeLines(r.closingQuote))
		r.followed = tracker{syntax: r.syntax, state: inQuotes}
		if len(r.first)+r.middle.Len() > r.limit {
			return nil, r.refuse(start)
		}
		l := readLine(r.lines)
		r.last = line{append(r.last.text[:0], l.text...), l.at, l.err}
		switch {
		case l.isEnd():
			return r.errOpenQuote(), nil
		case errors.Is(l.err, record.ErrTooLong):
			return nil, r.refuse(start)
		case l.err != nil:
			return nil, l.err
		}
		r.reset()
		if open, fault = r.split(l.text, true); fault != nil {
			return fault, nil
		} else if open {
			ending := r.lines.Place().Byte - l.at.Byte - int64(len(l.text))
			r.middle.Add(append(r.last.text, "\r\n"[2-max(ending, 1):]...))
		}
	}
	if len(r.first)+r.middle.Len()+len(r.last.text) > r.limit {
		return nil, record.Bad{Err: record.ErrTooLong}
	}
	r.splitWhole()
	// In a file without quoting, one stray quote can pair with another some rows on.
	firstIsWhole := r.firstCells > 1 && r.firstCells == len(r.ends)
	if r.doubtsQuotes && r.separator == '\t' && firstIsWhole && r.firstCells == 1+bytes.Count(r.last.text, []byte{r.separator}) {
		return fmt.Errorf("a quoted cell runs on to line %d, and both lines look like whole rows; pass --no-quotes if the file uses none, or --quote-escape double or backslash if it does", r.last.at.Line), nil
	}
	return nil, nil
}

// splitWhole cuts a row of several lines into its cells. Each line has been found sound.
func (r *rowReader) splitWhole() {
	r.reset()
	_, _ = r.split(r.first, false)
	r.text = append(r.text, '\n')
	r.middle.Each(func(lines []byte) {
		if bytes.IndexByte(lines, '\r') >= 0 {
			r.lostCRs = true
			lines = plaintext.WithLF(bytes.Clone(lines)) // they may yet be read again
		}
		_, _ = r.split(lines, true)
	})
	_, _ = r.split(r.last.text, true)
}

func (r *rowReader) readAgain() {
	r.again = plaintext.NewScanner(bufio.NewReader(r.middle.Reader()), plaintext.AnyLine, r.middleAt, r.limit)
	r.lastAgain = true
}

// ranOut reports whether the text ended inside the last row's quotes.
func (r *rowReader) ranOut() bool { return r.runsOn && r.last.isEnd() }
