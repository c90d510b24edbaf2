// Package wet reads Common Crawl's WET files: WARC records that hold the text of web pages.
//
// A record is a version line, a MIME header and a body of a stated length. A length is believed only if a
// record ends there. After one that is wrong, the next version line starts the next record.
// The WARC libraries read a line of any length, or pass over damage unseen.
package wet

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/corpuspack/corpuspack/input/internal/record"
)

// Magic is how a file starts.
const Magic = "WARC/1."

// fields are the keys that a record gets, and the headers that they come from.
var fields = [][2]string{{"id", "warc-record-id"}, {"url", "warc-target-uri"}, {"date", "warc-date"}, {"language", "warc-identified-content-language"}}

// The types of records, besides the conversions that hold text: those that describe the crawl, and those of raw pages.
var (
	crawlTypes = []string{"warcinfo", "metadata", "request"}
	rawTypes   = []string{"response", "resource", "revisit", "continuation"}
)

// A Scanner is a [record.Scanner].
type Scanner struct {
	text    window
	limit   int
	version []byte // the first line of the last record
	hasText bool   // a conversion has been seen
	// lost means that the end of the last record is not known. It was said to be at statedEnd, if that is not 0.
	lost      bool
	statedEnd int64

	values map[string]string
	json   []byte
}

// NewScanner returns a scanner whose records may be up to limit bytes long.
func NewScanner(text *bufio.Reader, limit int) *Scanner {
	return &Scanner{text: window{source: text}, limit: limit, version: []byte(Magic + "0\r\n"), values: map[string]string{}}
}

// Next implements [record.Scanner]. It passes over the records that describe the crawl.
func (s *Scanner) Next() ([]byte, record.Place, error) {
	for {
		if err := s.findRecord(); err != nil {
			return nil, record.Place{Byte: s.text.offset}, err
		}
		at := record.Place{Byte: s.text.offset}
		if page, err := s.readRecord(); page != nil || err != nil {
			return page, at, err
		}
	}
}

// findRecord passes over what lies before the next record.
func (s *Scanner) findRecord() error {
	if s.lost && !s.text.discardUpTo(s.version) && s.text.offset < s.statedEnd {
		return s.errEnded()
	}
	s.lost, s.statedEnd = false, 0
	for {
		ahead := s.text.peek(0, 64)
		rest := bytes.TrimLeft(ahead, "\r\n")
		s.text.discard(len(ahead) - len(rest))
		if len(ahead) == 0 {
			return s.text.err
		} else if len(rest) > 0 {
			return nil
		}
	}
}

// readRecord returns nothing for a record that describes the crawl.
func (s *Scanner) readRecord() ([]byte, error) {
	h, err := s.readHeader()
	s.text.discard(h.size)
	if err == errNoHeader { //nolint:errorlint // it is never wrapped
		return nil, s.lose(err)
	} else if err != nil {
		return nil, err
	}
	kind := h.values["warc-type"]
	if slices.Contains(rawTypes, kind) && !s.hasText {
		return nil, fmt.Errorf("it has a record of the type %.30q, so it is a WARC of raw pages and not their text; use the crawl's WET files", kind)
	}
	s.hasText = s.hasText || kind == "conversion"
	length, err := h.length()
	describesCrawl := slices.Contains(crawlTypes, kind)
	switch {
	case err != nil:
		return nil, s.lose(err)
	case length > int64(s.limit) && describesCrawl:
		s.lost, s.statedEnd = true, s.text.offset+length
		return nil, nil
	case length > int64(s.limit):
		s.statedEnd = s.text.offset + length
		return nil, s.lose(fmt.Errorf("%w: its Content-Length is %d, over the limit of %s; raise --max-doc-size if that is true, or pass --on-error skip", record.ErrTooLong, length, humanize.Bytes(uint64(s.limit))))
	}
	if err := s.checkLength(int(length)); err != nil {
		return nil, err
	}
	defer s.text.discard(int(length))
	switch {
	case describesCrawl:
		return nil, nil
	case h.fault != nil:
		return nil, record.Bad{Err: h.fault}
	case kind != "conversion":
		return nil, record.Bad{Err: fmt.Errorf("its WARC-Type is %.30q, and the text of a page is a conversion; repair the record, or pass --on-error skip", kind)}
	}
	return s.object(h, s.text.peek(0, int(length))), nil
}

// checkLength returns an error unless a record ends after a body of this length.
func (s *Scanner) checkLength(length int) error {
	const ending = "\r\n\r\n"
	if s.text.fill(length) {
		after := s.text.peek(length, length+len(ending+Magic))
		next := bytes.TrimLeft(after, "\r\n")
		breaks := len(after) - len(next)
		if bytes.HasPrefix(after, []byte(ending)) {
			return nil
		}
		// Some writers put other line breaks there, or none at the end. But a length that takes part of the usual ones is too great.
		endsThere := len(after) == 0 || breaks > 0 && startsRecord(next)
		if endsThere && string(s.text.peek(max(length+breaks-len(ending), 0), length+breaks)) != ending {
			return nil
		}
	} else if !s.text.discardUpTo(s.version) {
		return s.errEnded()
	}
	return s.lose(fmt.Errorf("its Content-Length is %d, and the record does not end there, so it is damaged or its line endings have been converted; download the file again, or pass --on-error skip", length))
}

// lose notes that the record's end is not known, so that the next has to be searched for. It returns the fault as a bad record.
func (s *Scanner) lose(fault error) error {
	s.lost = true
	return record.Bad{Err: fault}
}

// errEnded returns the error for a file that ends inside a record.
func (s *Scanner) errEnded() error {
	if s.text.err == io.EOF { //nolint:errorlint // a wrapped EOF has its own message
		return fmt.Errorf("the WET file is %w; download or copy it again", record.ErrCutShort)
	}
	return s.text.err
}

func (s *Scanner) object(h header, body []byte) []byte {
	s.json = record.AppendString(append(s.json[:0], `{"text":`...), bytes.ReplaceAll(body, []byte("\r\n"), []byte("\n")))
	for _, field := range fields {
		if value := h.values[field[1]]; value != "" {
			s.json = record.AppendString(record.AppendKey(s.json, field[0]), value)
		}
	}
	s.json = append(s.json, '}')
	return s.json
}
