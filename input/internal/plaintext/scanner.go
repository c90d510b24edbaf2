// Package plaintext cuts text into lines, paragraphs or whole files.
//
// A line ends at LF or CRLF. Within a paragraph or a file either becomes LF, so
// a text gives the same documents on whatever system it was saved.
// A blank line holds nothing but spaces and tabs.
package plaintext

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/corpuspack/corpuspack/input/internal/record"
)

// A Unit is what makes one record.
type Unit int

// The units of text.
const (
	File      Unit = iota // everything, its last line ending included
	Line                  // a line that is not blank, without its ending
	Paragraph             // a run of such lines, without the last ending
	AnyLine               // a line, even a blank one, without its ending
)

var errTooLong = record.Bad{Err: record.ErrTooLong}

// A Scanner is a [record.Scanner]. Unlike a bufio.Scanner, it never passes off the
// bytes before a read error as a last record.
type Scanner struct {
	source *bufio.Reader
	unit   Unit
	next   record.Place // of the next line
	done   bool
	// A record that is too long is refused at once, and the rest of it is read only if the caller goes on.
	inLongLine, inLongRecord bool

	longLine, record record.Buffer

	// Refused, if it is set, is shown all of each line that is too long, in pieces.
	Refused func([]byte)
}

// NewScanner returns a scanner for text that starts at a place, and whose records may be up to limit bytes long.
func NewScanner(source *bufio.Reader, unit Unit, start record.Place, limit int) *Scanner {
	return &Scanner{source: source, unit: unit, next: start, longLine: record.Buffer{Limit: limit + len("\r\n")}, record: record.Buffer{Limit: limit}}
}

// Next implements [record.Scanner]. With an error that ends the reading, the place is where the trouble lies.
func (s *Scanner) Next() (_ []byte, at record.Place, err error) {
	if err := s.PassRefused(); err != nil {
		return nil, s.next, err
	}
	s.record.Reset()
	for lines := 0; !s.done; lines++ {
		if lines == 0 {
			at = s.next
		}
		text, err := s.readLine()
		switch {
		case errors.Is(err, errTooLong):
			s.inLongRecord = true
			return nil, at, err
		case err != nil:
			return nil, s.next, err
		case s.unit == AnyLine && (len(text) > 0 || !s.done):
			return text, at, nil
		case s.unit != File && isBlank(text) && lines > 0:
			return s.record.Bytes(), at, nil
		case s.unit != File && isBlank(text):
			lines = -1
			s.PassEmptyLines()
			continue
		case s.unit == Line:
			return text, at, nil
		case lines > 0:
			s.record.Add([]byte{'\n'})
		}
		s.record.Add(text)
		if len(text) < shortLine && lines >= manyLines {
			s.addLines()
		}
		if s.record.TooLong() {
			s.inLongRecord = true
			return nil, at, errTooLong
		} else if s.done {
			return s.record.Bytes(), at, nil
		}
	}
	return nil, s.next, io.EOF
}

// A record that has many lines, and then a short one, is read on in bulk.
const manyLines, shortLine = 4, 16

// addLines adds the buffered lines that belong to the record.
func (s *Scanner) addLines() {
	if lines := WithLF(s.TakeLines(s.inRecord)); len(lines) > 0 {
		s.record.Add([]byte{'\n'})
		s.record.Add(lines[:len(lines)-1])
	}
}

// RefusedStart returns the first lines of a paragraph that [Scanner.Next] has just refused as too long.
func (s *Scanner) RefusedStart() []byte { return s.record.Start() }

// PassRefused reads to the end of the last record, if that was refused as too long. [Scanner.Next] calls it.
func (s *Scanner) PassRefused() error {
	if s.inLongRecord && s.unit == File {
		s.done = true
	}
	for !s.done && (s.inLongLine || s.inLongRecord && s.unit == Paragraph) {
		wasInLine := s.inLongLine
		s.TakeLines(s.inRecord)
		text, err := s.readLine()
		if err != nil && !errors.Is(err, errTooLong) {
			return err
		} else if err == nil && !wasInLine && isBlank(text) {
			break
		}
	}
	s.inLongRecord = false
	return nil
}

// readLine returns a line without its ending. The last may be empty, and has none.
func (s *Scanner) readLine() ([]byte, error) {
	text, err := s.source.ReadSlice('\n')
	s.next.Byte += int64(len(text))
	if errors.Is(err, bufio.ErrBufferFull) || s.inLongLine {
		text, err = s.readLongLine(text, err)
	}
	s.done = err == io.EOF //nolint:errorlint // a wrapped EOF is a cut, not an end
	if err == nil {
		text = bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("\n")), []byte("\r"))
	} else if !s.done {
		return nil, err
	}
	s.next.Line++
	if len(text) > s.record.Limit {
		s.show(text)
		return nil, errTooLong
	}
	return text, nil
}

// readLongLine finishes a line that did not fit the buffer, given its first part. The rest of a refused line comes back empty.
func (s *Scanner) readLongLine(text []byte, err error) ([]byte, error) {
	s.longLine.Reset()
	for {
		if s.inLongLine {
			s.show(text)
		} else {
			if s.longLine.Len()+len(text) > s.longLine.Limit {
				s.longLine.Each(s.show)
				s.show(text)
			}
			s.longLine.Add(text)
		}
		goesOn := errors.Is(err, bufio.ErrBufferFull)
		if s.longLine.TooLong() && goesOn {
			s.inLongLine = true
			return nil, errTooLong
		} else if s.longLine.TooLong() {
			s.next.Line++
			return nil, errTooLong
		} else if !goesOn {
			s.inLongLine = false
			return s.longLine.Bytes(), err
		}
		text, err = s.source.ReadSlice('\n')
		s.next.Byte += int64(len(text))
	}
}

func (s *Scanner) show(refused []byte) {
	if s.Refused != nil {
		s.Refused(refused)
	}
}

func isBlank(line []byte) bool {
	for _, b := range line {
		if b != ' ' && b != '\t' {
			return false
		}
	}
	return true
}
