package csv

import (
	"bytes"
	"errors"
	"fmt"
)

// A syntax says how the cells of a table are written.
type syntax struct {
	separator byte
	noQuotes  bool
	backslash bool // in quotes, \" is a quote and \\ a backslash, and quotes are not doubled
	spaced    bool // spaces follow the separators, and are not text
}

// ErrOpenQuote is the fault of a row, or of the rest of a file, in which a quoted cell does not end.
var ErrOpenQuote = errors.New("a cell opens a quote that is not closed before a separator")

func (s syntax) errOpenQuote() error {
	if s.backslash {
		return fmt.Errorf("%w; put a backslash before each quote and backslash in the cell, or leave out --quote-escape if the file doubles its quotes", ErrOpenQuote)
	}
	return fmt.Errorf("%w; put the cell in quotes and double those in it, or pass --no-quotes if the file uses none", ErrOpenQuote)
}

// closingQuote takes text from inside quotes. It returns the index of the quote that ends them, or else the text's length.
func (s syntax) closingQuote(text []byte) int {
	for at := 0; ; at++ {
		found := bytes.IndexByte(text[at:], '"')
		if found < 0 {
			return len(text)
		}
		at += found
		switch {
		case s.backslash && endsInEscape(text[:at]):
		case !s.backslash && at+1 < len(text) && text[at+1] == '"':
			at++
		default:
			return at
		}
	}
}

// endsInEscape reports whether a text ends in an odd number of backslashes.
func endsInEscape(text []byte) (odd bool) {
	for i := len(text) - 1; i >= 0 && text[i] == '\\'; i-- {
		odd = !odd
	}
	return odd
}

// A splitter gathers the cells of a row.
type splitter struct {
	syntax
	text []byte // of the cells
	ends []int
	// escapedQuote means that a backslash comes before a quote in a quoted cell, and literal that such a cell was taken as it stands.
	escapedQuote, literal bool
}

func (s *splitter) reset() {
	s.text, s.ends = s.text[:0], s.ends[:0]
	s.escapedQuote, s.literal = false, false
}

// split adds the cells of a text, which may start inside quotes. It reports whether the text ends inside them.
func (s *splitter) split(text []byte, inQuotes bool) (open bool, err error) {
	for more := true; more; inQuotes = false {
		if s.spaced && !inQuotes {
			text = bytes.TrimLeft(text, " ")
		}
		if inQuotes || len(text) > 0 && text[0] == '"' && !s.noQuotes {
			start, inside := len(s.text), text
			if !inQuotes {
				inside = text[1:]
			}
			rest, closed := s.unquote(inside)
			if !closed {
				return true, nil
			}
			if rest = bytes.TrimLeft(rest, " "); len(rest) == 0 || rest[0] == s.separator {
				text, more = rest[min(1, len(rest)):], len(rest) > 0
				s.ends = append(s.ends, len(s.text))
				continue
			}
			// Between tabs, a cell such as "Go," she said can only mean itself.
			if inQuotes || s.separator != '\t' || s.backslash {
				return false, s.errOpenQuote()
			}
			s.text, s.literal = s.text[:start], true
		}
		var cell []byte
		cell, text, more = bytes.Cut(text, []byte{s.separator})
		s.text = append(s.text, cell...)
		s.ends = append(s.ends, len(s.text))
	}
	return false, nil
}

// unquote adds text up to the closing quote, and returns what follows that.
func (s *splitter) unquote(text []byte) (rest []byte, closed bool) {
	if s.backslash {
		end := s.closingQuote(text)
		s.text = appendUnescaped(s.text, text[:end])
		return text[min(end+1, len(text)):], end < len(text)
	}
	for {
		part, after, found := bytes.Cut(text, []byte{'"'})
		s.text = append(s.text, part...)
		s.escapedQuote = s.escapedQuote || found && endsInEscape(part)
		if !bytes.HasPrefix(after, []byte{'"'}) {
			return after, found
		}
		s.text = append(s.text, '"')
		text = after[1:]
	}
}

// appendUnescaped drops the backslash of \" and \\. As in Spark, any other is text.
func appendUnescaped(dst, text []byte) []byte {
	for {
		part, after, found := bytes.Cut(text, []byte{'\\'})
		dst, text = append(dst, part...), after
		switch {
		case !found:
			return dst
		case len(after) > 0 && (after[0] == '"' || after[0] == '\\'):
			dst, text = append(dst, after[0]), after[1:]
		default:
			dst = append(dst, '\\')
		}
	}
}
