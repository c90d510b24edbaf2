// Package jsonarray cuts JSON that is not on lines into its records: the elements
// of arrays, or objects that follow each other. It finds only where each ends.
package jsonarray

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/dustin/go-humanize"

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
	open, isObject, inString, escaped bool
	depth                             int
	last                              byte // of the value so far, besides white space

	// indent is the white space since the last line break, while atLineStart says that there is nothing else.
	indent      []byte
	atLineStart bool
	// opening is a line break, an indent and a brace, if the last object began its line so. After a fault, the next record is looked for there.
	opening []byte
	lost    bool // what comes next is no record
	// inWrapper means that the array is the last field of an object, whose closing brace is still to come.
	inWrapper bool
}

const (
	maxIndent = 8
	// maxSearch bounds one search for an opening, or each of many short values would search the whole buffer.
	maxSearch = 8 << 10
)

// NewScanner returns a scanner whose records may be up to limit bytes long.
func NewScanner(text *bufio.Reader, start record.Place, limit int) *Scanner {
	s := &Scanner{text: text, at: start, value: record.Buffer{Limit: limit}, atLineStart: true}
	head, _ := text.Peek(min(text.Size(), maxSearch)) // an error comes again when the records are read
	if opening := wrapper.Find(head); opening != nil {
		s.advance(opening[:len(opening)-1])
		s.inWrapper = true
	}
	return s
}

// wrapper is what NER Annotator writes before its array of texts and their annotations.
var wrapper = regexp.MustCompile(`^\s*\{\s*"classes"\s*:\s*\[[^\]]*\]\s*,\s*"annotations"\s*:\s*\[`)

// IsWrapped reports whether a text starts with an object whose records are in a field.
func IsWrapped(head []byte) bool { return wrapper.Match(head) }

var errCutShort = fmt.Errorf("the JSON is %w, or a bracket or a quote is not closed; repair it, or download or copy the file again", record.ErrCutShort)

var (
	errNotClosed = record.Bad{Err: errors.New("broken JSON: a bracket or a quote is not closed before the next record; repair or remove this one")}
	errNoComma   = record.Bad{Err: errors.New("broken JSON: there is no comma before this line's record; add one")}
)

// Next implements [record.Scanner].
func (s *Scanner) Next() ([]byte, record.Place, error) {
	if err := s.readValue(false); err != nil && !errors.Is(err, errNotClosed) {
		return nil, s.at, err
	}
	if at := s.at; s.lost {
		if err := s.findOpening(); err != nil {
			return nil, at, err
		}
	}
	if err := s.findValue(); err != nil {
		return nil, s.at, err
	}
	s.value.Reset()
	at := s.at
	next, _ := s.text.Peek(1) // findValue has seen it
	s.isObject = next[0] == '{'
	s.open, s.afterValue, s.atLineStart = true, true, false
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
		case next[0] == '}' && s.inWrapper && !s.inArray:
			s.inWrapper = false
		case next[0] == ',' && s.inArray && s.afterValue:
			s.afterValue = false
		case next[0] == '{' && s.inArray && s.afterValue:
			s.afterValue = false
			return errNoComma
		case next[0] == '{':
			if s.opening = s.opening[:0]; s.atLineStart {
				s.opening = append(append(append(s.opening, '\n'), s.indent...), '{')
			}
			return nil
		case s.inArray && !s.afterValue && next[0] != ',' && next[0] != '}':
			return nil
		default:
			err := fmt.Errorf("broken JSON: %q is where a record, a comma or the end should be; repair the file, or pass --input-format text if it is not JSON", next)
			if s.lost = len(s.opening) > 0; s.lost {
				return record.Bad{Err: err}
			}
			return err
		}
		s.noteIndent(next[0])
		s.advance(next)
	}
}

func (s *Scanner) noteIndent(passed byte) {
	if passed == '\n' {
		s.indent, s.atLineStart = s.indent[:0], true
	} else if s.atLineStart = s.atLineStart && isSpace(passed) && len(s.indent) < maxIndent; s.atLineStart {
		s.indent = append(s.indent, passed)
	}
}

// ahead returns buffered bytes up to the next occurrence of s.opening. atOpening means that the bytes start with one.
func (s *Scanner) ahead() (data []byte, atOpening bool, err error) {
	data, err = s.text.Peek(max(len(s.opening), 1))
	if len(data) == 0 {
		return nil, false, err
	} else if err != nil {
		return data, false, nil //nolint:nilerr // it comes again after these bytes
	}
	data, _ = s.text.Peek(s.text.Buffered())
	if len(s.opening) == 0 {
		return data, false, nil
	}
	data = data[:min(len(data), maxSearch)]
	end := bytes.Index(data[1:], s.opening) + 1
	if end == 0 {
		end = len(data) - len(s.opening) + 1 // the next opening may have begun
	}
	return data[:end], bytes.HasPrefix(data, s.opening), nil
}

// findOpening passes over broken JSON, up to the next line that starts as the last record's did.
func (s *Scanner) findOpening() error {
	for s.lost {
		data, atOpening, err := s.ahead()
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped EOF has its own message
			return errors.New("no record follows the broken JSON here; repair the file")
		case err != nil:
			return err
		case atOpening:
			s.lost, s.afterValue = false, false
		default:
			s.advance(data)
		}
	}
	return nil
}

func isSpace(b byte) bool { return b == ' ' || b == '\n' || b == '\t' || b == '\r' }

// readValue reads to the end of the open value.
func (s *Scanner) readValue(keep bool) error {
	for s.open {
		data, atOpening, err := s.ahead()
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped EOF has its own message
			return errCutShort
		case err != nil:
			return err
		// No valid JSON has a line break in a string, or a brace in an object that does not follow a colon.
		case atOpening && (s.inString || s.isObject && s.depth == 1 && s.last != ':'):
			s.open, s.afterValue, s.inString, s.escaped, s.depth = false, false, false, false, 0
			return errNotClosed
		}
		data = data[:s.scan(data)]
		if text := bytes.TrimRight(data, " \t\r\n"); len(text) > 0 {
			s.last = text[len(text)-1]
		}
		if keep {
			s.value.Add(data)
		}
		s.advance(data)
		switch {
		case keep && s.depth > document.MaxMetaDepth:
			return record.Bad{Err: record.ErrTooDeep}
		case keep && s.value.TooLong():
			return record.Bad{Err: fmt.Errorf("%w: it runs on past the limit of %s; close its brackets and quotes if they are open, or raise --max-doc-size", record.ErrTooLong, humanize.Bytes(uint64(s.value.Limit)))}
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
