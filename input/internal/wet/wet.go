// Package wet reads Common Crawl's WET files: WARC records that hold the text of web pages.
//
// A record is a version line, a MIME header and a body of a stated length, so net/textproto
// does the parsing. The WARC libraries read a line of any length, or pass over damage unseen.
package wet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strconv"

	"github.com/corpuspack/corpuspack/input/internal/record"
)

// Magic is how a file starts.
const Magic = "WARC/1."

const maxHeaderBytes = 1 << 20

// fields are the keys that a record gets, and the headers that they come from.
var fields = [][2]string{{"id", "Warc-Record-Id"}, {"url", "Warc-Target-Uri"}, {"date", "Warc-Date"}, {"language", "Warc-Identified-Content-Language"}}

// A Scanner is a [record.Scanner].
type Scanner struct {
	text   *bufio.Reader
	limit  int
	offset int64
	unread int64 // of the last record's body

	header, json []byte
	body         bytes.Buffer
	headerReader bufio.Reader
}

// NewScanner returns a scanner whose records may be up to limit bytes long.
func NewScanner(text *bufio.Reader, limit int) *Scanner { return &Scanner{text: text, limit: limit} }

// Next implements [record.Scanner]. It passes over the records that describe the crawl.
func (s *Scanner) Next() ([]byte, record.Place, error) {
	for {
		header, at, err := s.readHeader()
		if err != nil {
			return nil, at, err
		}
		switch kind := header.Get("Warc-Type"); {
		case kind == "warcinfo" || kind == "metadata" || kind == "request":
			continue
		case kind != "conversion":
			return nil, at, fmt.Errorf("it has a record of the type %.30q, so it is a WARC of raw pages and not their text; use the crawl's WET files", kind)
		case s.unread > int64(s.limit):
			return nil, at, record.Bad{Err: record.ErrTooLong}
		}
		s.body.Reset()
		if err := s.readBody(&s.body); err != nil {
			return nil, at, err
		}
		s.json = record.AppendString(append(s.json[:0], `{"text":`...), bytes.ReplaceAll(s.body.Bytes(), []byte("\r\n"), []byte("\n")))
		for _, field := range fields {
			if value := header.Get(field[1]); value != "" {
				s.json = record.AppendString(record.AppendKey(s.json, field[0]), value)
			}
		}
		s.json = append(s.json, '}')
		return s.json, at, nil
	}
}

var errCutShort = fmt.Errorf("the WET file is %w; download or copy it again", record.ErrCutShort)

func cutOr(err error) error {
	if err == io.EOF { //nolint:errorlint // a wrapped EOF has its own message
		return errCutShort
	}
	return err
}

// readBody checks that a line break follows, which shows that the stated length was true.
func (s *Scanner) readBody(w io.Writer) error {
	if s.unread == 0 {
		return nil
	}
	_, err := io.CopyN(w, s.text, s.unread)
	s.offset += s.unread
	s.unread = 0
	if next, _ := s.text.Peek(1); err == nil && len(next) > 0 && next[0] != '\r' && next[0] != '\n' {
		return errDamaged
	}
	return cutOr(err)
}

var errDamaged = errors.New("the WET file is damaged here, or its line endings have been converted; download it again")

func (s *Scanner) readHeader() (header textproto.MIMEHeader, at record.Place, err error) {
	if err := s.readBody(io.Discard); err != nil {
		return nil, record.Place{Byte: s.offset}, err
	}
	s.header = s.header[:0]
	for {
		if len(s.header) == 0 {
			at.Byte = s.offset
		}
		line, err := s.text.ReadSlice('\n')
		s.offset += int64(len(line))
		isBlank := len(bytes.TrimRight(line, "\r\n")) == 0
		switch {
		case err != nil && isBlank && len(s.header) == 0:
			return nil, at, err
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return nil, at, cutOr(err)
		case isBlank && len(s.header) == 0:
			continue
		}
		s.header = append(s.header, line...)
		if len(s.header) > maxHeaderBytes || !bytes.HasPrefix(s.header, []byte(Magic)) {
			return nil, at, errDamaged
		} else if bytes.HasSuffix(s.header, []byte("\n\r\n")) || bytes.HasSuffix(s.header, []byte("\n\n")) {
			break
		}
	}
	_, lines, _ := bytes.Cut(s.header, []byte("\n"))
	s.headerReader.Reset(bytes.NewReader(lines))
	header, err = textproto.NewReader(&s.headerReader).ReadMIMEHeader()
	length, lengthErr := strconv.ParseUint(header.Get("Content-Length"), 10, 63)
	s.unread = int64(length)
	if err != nil || lengthErr != nil {
		return nil, at, errDamaged
	}
	return header, at, nil
}
