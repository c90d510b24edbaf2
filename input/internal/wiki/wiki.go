// Package wiki reads the articles that WikiExtractor writes, as the JSON objects that its option --json would give.
//
//	<doc id="12" url="https://en.wikipedia.org/wiki?curid=12" title="Anarchism">
//	Anarchism
//
//	The paragraphs, one on each line.
//
//	</doc>
package wiki

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"regexp"

	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/input/internal/record"
)

var (
	start = regexp.MustCompile(`^\s*<doc id="[^"\n]*" [^\n]*title="`)
	// A value may hold a quote, so it ends only where another attribute starts or the tag ends.
	attribute = regexp.MustCompile(`^ +([a-z_]+)="(.*?)"( +[a-z_]+=".*|>)$`)
)

const openingTag, closingTag, byteOrderMark = "<doc", "</doc>", "\ufeff"

// Detect reports whether a text starts with an article.
func Detect(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte(openingTag)) && start.Match(head) // the first test is much quicker
}

// A Scanner is a [record.Scanner].
type Scanner struct {
	lines *plaintext.Scanner
	// opening is the tag of the open article, and is empty between articles.
	opening []byte
	first   record.Place
	body    record.Buffer
	tooLong bool
	isLost  bool // it is among lines outside any article, and that has been said
	json    []byte
}

// NewScanner returns a scanner whose articles may be up to limit bytes long.
func NewScanner(text *bufio.Reader, start record.Place, limit int) *Scanner {
	return &Scanner{lines: plaintext.NewScanner(text, plaintext.AnyLine, start, limit), body: record.Buffer{Limit: limit}}
}

// Next implements [record.Scanner].
func (s *Scanner) Next() ([]byte, record.Place, error) {
	for {
		line, at, err := s.lines.Next()
		isOpen, bare := len(s.opening) > 0, bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark)))
		switch {
		case err == io.EOF && isOpen: //nolint:errorlint // a wrapped EOF is a cut, not an end
			return nil, s.first, fmt.Errorf("the article has no %s, so the file is %w; copy or extract it again", closingTag, record.ErrCutShort)
		case errors.Is(err, record.ErrTooLong) && isOpen:
			s.tooLong = true
		case err != nil:
			return nil, at, err
		case bytes.HasPrefix(bare, []byte(openingTag+` id="`)):
			unclosed := s.first
			s.opening, s.first, s.tooLong, s.isLost = append(s.opening[:0], bare...), at, false, false
			if s.body.Reset(); isOpen {
				return nil, unclosed, record.Bad{Err: fmt.Errorf("the article has no %s before the next; add one, or remove the article", closingTag)}
			}
		case isOpen && string(bare) == closingTag:
			article, err := s.article()
			s.opening = s.opening[:0]
			return article, s.first, err
		case isOpen:
			s.body.Add(line)
			s.body.Add([]byte{'\n'})
		case len(bare) > 0 && !s.isLost:
			s.isLost = true
			return nil, at, record.Bad{Err: errors.New("this text is outside any <doc>; remove it, or pass --input-format text if WikiExtractor has not written the file")}
		}
	}
}

func (s *Scanner) article() ([]byte, error) {
	if s.tooLong || s.body.TooLong() {
		return nil, record.Bad{Err: record.ErrTooLong}
	}
	s.json = append(s.json[:0], '{')
	body := s.body.Bytes()
	for rest := s.opening[len(openingTag):]; string(rest) != ">"; {
		parts := attribute.FindSubmatch(rest)
		if parts == nil {
			return nil, record.Bad{Err: errors.New(`the tag is broken; write it as <doc id="1" url="…" title="…">`)}
		}
		s.json, rest = record.AppendString(record.AppendKey(s.json, string(parts[1])), parts[2]), parts[3]
		first, after, _ := bytes.Cut(body, []byte("\n"))
		if string(parts[1]) == "title" && html.UnescapeString(string(bytes.TrimSpace(first))) == html.UnescapeString(string(parts[2])) {
			body = after
		}
	}
	s.json = append(record.AppendString(record.AppendKey(s.json, "text"), bytes.Trim(body, "\n")), '}')
	return s.json, nil
}
