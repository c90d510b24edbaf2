package iob

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/input/internal/record"
	"github.com/corpuspack/corpuspack/internal/view"
)

// HasMarks reports whether a text has lines with -DOCSTART- that divide it into documents.
// Label Studio starts its export with one such line and then has a task in each block, so that one does not count.
func HasMarks(text *bufio.Reader) (bool, error) {
	const labelStudioMark = documentMark + " -X- O"
	head, _ := text.Peek(len(labelStudioMark) + len("\r\n"))
	if first, _, _ := bytes.Cut(head, lineBreak); string(bytes.TrimSpace(first)) == labelStudioMark {
		_, _ = text.Discard(len(labelStudioMark)) // it is in the buffer
	}
	for atLineStart := true; ; {
		// Lines are looked at one by one only where the buffer has a mark.
		ahead, _ := text.Peek(text.Buffered())
		before, _, _ := bytes.Cut(ahead, []byte(documentMark))
		if whole := bytes.LastIndexByte(before, '\n') + 1; whole > 0 {
			_, _ = text.Discard(whole)
			atLineStart = true
		}
		line, err := text.ReadSlice('\n')
		if atLineStart && isMark(view.String(bytes.TrimRight(line, "\r\n"))) {
			return true, nil
		}
		if atLineStart = err == nil; err == io.EOF {
			return false, nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return false, err
		}
	}
}

// A Scanner is a [record.Scanner] whose records are the lines of documents, from the first token to the last.
type Scanner struct {
	lines  *plaintext.Scanner
	layout *Layout
	most   int // sentences in a document, or 0 for any number

	open, done record.Buffer
	first      record.Place // of the open document
	lastLine   int64
	sentences  int  // that it has begun
	marked     bool // a mark has ended it
	tooLong    bool
	boundaries boundaries
	cells      []string
}

// NewScanner returns a scanner whose documents end at each mark, and after so many sentences unless that is 0.
func NewScanner(text *bufio.Reader, start record.Place, layout *Layout, sentences, limit int) *Scanner {
	return &Scanner{lines: plaintext.NewScanner(text, plaintext.Line, start, limit), layout: layout, most: sentences, open: record.Buffer{Limit: limit}, done: record.Buffer{Limit: limit}}
}

// Next implements [record.Scanner].
func (s *Scanner) Next() ([]byte, record.Place, error) {
	for {
		data, at, err := s.lines.Next()
		line := view.String(data)
		switch isLong := errors.Is(err, record.ErrTooLong); {
		case err == io.EOF && s.sentences > 0: //nolint:errorlint // a wrapped EOF is a cut, not an end
			return s.finish()
		case err != nil && !isLong:
			return nil, at, err
		case !isLong && isMark(strings.TrimPrefix(line, byteOrderMark)):
			s.marked, s.boundaries = true, boundaries{}
		case !isLong && s.layout.isBlank(line):
		default:
			if document, first, err := s.add(data, at, isLong); document != nil || err != nil {
				return document, first, err
			}
		}
	}
}

// add takes a line that is not blank, and returns the document before it if that is now complete.
func (s *Scanner) add(data []byte, at record.Place, isLong bool) (document []byte, first record.Place, err error) {
	if at.Line > s.lastLine+1 {
		s.boundaries.blank(s.layout)
	}
	line := strings.TrimPrefix(view.String(data), byteOrderMark)
	if !isLong && s.boundaries.passesOver(s.layout, line) {
		return nil, at, nil
	}
	if s.cells = s.cells[:0]; s.layout.columns != nil && !s.layout.bars {
		s.cells = s.layout.split(s.cells, line)
	}
	if s.boundaries.startsSentence(s.layout, s.cells) {
		if s.sentences > 0 && (s.marked || s.sentences == s.most) {
			document, first, err = s.finish()
		}
		if s.sentences++; s.sentences == 1 {
			s.first, s.lastLine, s.marked = at, at.Line, false
		}
	}
	// The lines stay where they were, so that a fault can be placed.
	for ; s.lastLine < at.Line && !s.open.TooLong(); s.lastLine++ {
		s.open.Add(lineBreak)
	}
	s.open.Add(data[len(data)-len(line):])
	s.lastLine, s.tooLong = at.Line, s.tooLong || isLong || s.open.TooLong()
	return document, first, err
}

const byteOrderMark = "\ufeff" // files that have been joined keep theirs

var lineBreak = []byte{'\n'}

func (s *Scanner) finish() ([]byte, record.Place, error) {
	tooLong := s.tooLong
	s.open, s.done = s.done, s.open
	s.open.Reset()
	s.sentences, s.tooLong = 0, false
	if tooLong {
		return nil, s.first, record.Bad{Err: record.ErrTooLong}
	}
	return s.done.Bytes(), s.first, nil
}

// boundaries finds where sentences start, for the scanner and again for the reader.
type boundaries struct {
	inSentence bool
	name       string // in the column of the sentence
}

// blank takes a blank line, which ends a sentence unless a column says where those end.
func (b *boundaries) blank(l *Layout) {
	b.inSentence = b.inSentence && slices.Contains(l.columns, sentence)
}

// passesOver reports whether a line is the header, or a comment before a sentence.
func (b *boundaries) passesOver(l *Layout, line string) bool {
	return line == l.header || line == "" || (!b.inSentence || l.bars) && l.isComment(line)
}

// startsSentence reports whether the next line with tokens starts a sentence. Its cells are needed only if the columns are named.
func (b *boundaries) startsSentence(l *Layout, cells []string) bool {
	starts := !b.inSentence || l.bars
	if name := l.cell(cells, sentence); name != "" && name != b.name {
		b.name, starts = strings.Clone(name), true
	}
	b.inSentence = true
	return starts
}
