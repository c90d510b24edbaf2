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
)

// A Unit is what makes one record.
type Unit int

// The units of text.
const (
	File      Unit = iota // everything, its last line ending included
	Line                  // a line that is not blank, without its ending
	Paragraph             // a run of such lines, without the last ending
)

// ErrTooLong means that a record is over the scanner's limit.
var ErrTooLong = errors.New("the record is too long")

// A Scanner reads records. Unlike a bufio.Scanner, it never passes off the
// bytes before a read error as a last record.
type Scanner struct {
	source *bufio.Reader
	unit   Unit
	limit  int
	line   int64 // the number of the next line
	done   bool

	longLine, record []byte
}

// NewScanner returns a scanner for text whose first line has the given number,
// and whose records may be up to limit bytes long.
func NewScanner(source *bufio.Reader, unit Unit, firstLine int64, limit int) *Scanner {
	return &Scanner{source: source, unit: unit, limit: limit, line: firstLine}
}

// Next returns a record, valid until the next call, and the line on which it
// starts. After the last one the error is io.EOF. With any other error, the line
// is where the trouble lies.
func (s *Scanner) Next() (record []byte, line int64, err error) {
	s.record, line = s.record[:0], s.line
	for !s.done {
		text, err := s.readLine()
		if err != nil {
			return nil, s.line, err
		}
		s.line++
		if s.unit != File && isBlank(text) {
			if len(s.record) > 0 {
				break
			}
			line = s.line
			continue
		}
		if s.unit == Line {
			return text, line, nil
		}
		if len(s.record)+len(text) > s.limit {
			return nil, line, ErrTooLong
		}
		s.record = append(s.record, text...)
		if s.unit == File && s.done {
			return s.record, line, nil
		}
		s.record = append(s.record, '\n')
	}
	if len(s.record) == 0 {
		return nil, line, io.EOF
	}
	return s.record[:len(s.record)-1], line, nil
}

// readLine returns a line without its ending. The last may be empty, and has none.
func (s *Scanner) readLine() ([]byte, error) {
	text, err := s.source.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		s.longLine = append(s.longLine[:0], text...)
		for errors.Is(err, bufio.ErrBufferFull) {
			if len(s.longLine) > s.limit+len("\r") {
				return nil, ErrTooLong
			}
			text, err = s.source.ReadSlice('\n')
			s.longLine = append(s.longLine, text...)
		}
		text = s.longLine
	}
	if s.done = err == io.EOF; err == nil {
		text = bytes.TrimSuffix(text[:len(text)-1], []byte("\r"))
	} else if !s.done {
		return nil, err
	}
	if len(text) > s.limit {
		return nil, ErrTooLong
	}
	return text, nil
}

func isBlank(line []byte) bool {
	for _, b := range line {
		if b != ' ' && b != '\t' {
			return false
		}
	}
	return true
}
