// Package jsonarray cuts JSON that is not on lines into its records: the elements
// of arrays, or objects that follow each other. It finds only where each ends.
package jsonarray

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input/internal/record"
)

// A Scanner is a [record.Scanner].
type Scanner struct {
	text  *bufio.Reader
	at    record.Place
	value record.Buffer

	inArray, afterValue bool
	// Where the scanner is in a value. One that has been refused is left open until the caller goes on.
	open, inString, escaped bool
	depth                   int
}

// NewScanner returns a scanner whose records may be up to limit bytes long.
func NewScanner(text *bufio.Reader, start record.Place, limit int) *Scanner {
	return &Scanner{text: text, at: start, value: record.Buffer{Limit: limit}}
}

var errCutShort = fmt.Errorf("the JSON is %w, or a bracket or a quote is not closed; repair it, or download or copy the file again", record.ErrCutShort)

// Next implements [record.Scanner].
func (s *Scanner) Next() ([]byte, record.Place, error) {
	if err := s.readValue(false); err != nil {
		return nil, s.at, err
	}
	if err := s.findValue(); err != nil {
		return nil, s.at, err
	}
	s.value.Reset()
	at := s.at
	s.open, s.afterValue = true, true
	if err := s.readValue(true); err != nil {
		return nil, at, err
	}
	return s.value.Bytes(), at, nil
}

func (s *Scanner) advance(passed []byte) {
	s.at.Line += int64(bytes.Count(passed, []byte("\n")))
	s.at.Byte += int64(len(passed))
	_, _ = s.text.Discard(len(passed)) // they are in the buffer
}

// findValue passes over what lies between records.
func (s *Scanner) findValue() error {
	for {
		next, err := s.text.Peek(1)
		switch {
		case err == io.EOF && s.inArray:
			return errCutShort
		case err != nil:
			return err
		case isSpace(next[0]):
		case next[0] == '[' && !s.inArray:
			s.inArray, s.afterValue = true, false
		case next[0] == ']' && s.inArray:
			s.inArray = false
		case next[0] == ',' && s.inArray && s.afterValue:
			s.afterValue = false
		case s.inArray && !s.afterValue && next[0] != ',' && next[0] != '}' || !s.inArray && next[0] == '{':
			return nil
		default:
			return fmt.Errorf("broken JSON: %q is where a record, a comma or the end should be; repair the file, or pass --input-format text if it is not JSON", next)
		}
		s.advance(next)
	}
}

func isSpace(b byte) bool { return b == ' ' || b == '\n' || b == '\t' || b == '\r' }

// readValue reads to the end of the open value.
func (s *Scanner) readValue(keep bool) error {
	for s.open {
		if _, err := s.text.Peek(1); err == io.EOF {
			return errCutShort
		} else if err != nil {
			return err
		}
		data, _ := s.text.Peek(s.text.Buffered())
		data = data[:s.scan(data)]
		if keep {
			s.value.Add(data)
		}
		s.advance(data)
		switch {
		case keep && s.depth > document.MaxMetaDepth:
			return record.Bad{Err: fmt.Errorf("the record is nested more than %d deep; flatten it", document.MaxMetaDepth)}
		case keep && s.value.TooLong():
			return record.Bad{Err: record.ErrTooLong}
		}
	}
	return nil
}

// scan returns how many of the bytes belong to the open value.
func (s *Scanner) scan(data []byte) (at int) {
	for ; at < len(data); at++ {
		if s.inString {
			at += s.scanString(data[at:])
			if at == len(data) {
				break
			}
			s.inString = false
			if s.depth > 0 {
				continue
			}
			s.open = false
			return at + 1
		}
		switch b := data[at]; {
		case b == '"':
			s.inString = true
		case b == '{' || b == '[':
			s.depth++
		case s.depth == 0 && (b == ',' || b == ']' || b == '}' || isSpace(b)):
			s.open = false // a number, or a word such as null
			return at
		case b == '}' || b == ']':
			s.depth--
			if s.depth == 0 {
				s.open = false
				return at + 1
			}
		}
	}
	return at
}

// scanString returns the index of the closing quote, or the length of the data.
func (s *Scanner) scanString(data []byte) int {
	for from := 0; ; {
		end := bytes.IndexByte(data[from:], '"')
		end += from
		if end < from {
			end = len(data)
		}
		// A quote is escaped by an odd run of backslashes, which may have begun in the last data.
		run := end - from - len(bytes.TrimRight(data[from:end], `\`))
		s.escaped = (run%2 == 1) != (s.escaped && run == end-from)
		if end == len(data) || !s.escaped {
			return end
		}
		from, s.escaped = end+1, false
	}
}
