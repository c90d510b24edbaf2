package plaintext

import (
	"bytes"

	"github.com/corpuspack/corpuspack/input/internal/record"
)

// Reading a line has a fixed cost, which makes a long run of very short lines slow. These methods take many lines at once.

// Place returns where the next line starts.
func (s *Scanner) Place() record.Place { return s.next }

// TakeLines passes over whole lines that have been read ahead, and returns them with their endings, valid until the next call.
// It shows choose the bytes that are at hand, and takes the lines that end within as many of them as that returns.
func (s *Scanner) TakeLines(choose func(ahead []byte) int) []byte {
	if s.done || s.inLongLine {
		return nil
	}
	lines, _ := s.source.Peek(s.source.Buffered())
	lines = lines[:choose(lines)]
	lines = lines[:bytes.LastIndexByte(lines, '\n')+1]
	s.next.Line += int64(bytes.Count(lines, []byte("\n")))
	s.next.Byte += int64(len(lines))
	_, _ = s.source.Discard(len(lines)) // they are in the buffer
	return lines
}

// PassEmptyLines passes over the empty lines that come next, as far as they are buffered.
func (s *Scanner) PassEmptyLines() {
	s.TakeLines(func(ahead []byte) int {
		for i, b := range ahead {
			if b != '\n' && (b != '\r' || i > 0 && ahead[i-1] == '\r') {
				return i
			}
		}
		return len(ahead)
	})
}

// inRecord returns how many bytes, from the start of a line, cannot end the present file or paragraph.
func (s *Scanner) inRecord(ahead []byte) int {
	if s.unit == File {
		return len(ahead)
	}
	blank := true
	for i, b := range ahead {
		if b == '\n' && blank {
			return i
		}
		blank = b == '\n' || blank && (b == ' ' || b == '\t' || b == '\r')
	}
	return len(ahead)
}

// WithLF turns each CRLF into LF, in place.
func WithLF(lines []byte) []byte {
	kept := bytes.IndexByte(lines, '\r')
	if kept < 0 {
		return lines
	}
	for i := kept; i < len(lines); i++ {
		if b := lines[i]; b != '\r' || i+1 == len(lines) || lines[i+1] != '\n' {
			lines[kept] = b
			kept++
		}
	}
	return lines[:kept]
}
