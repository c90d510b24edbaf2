package input

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/corpuspack/corpuspack/input/internal/huggingface"
	"github.com/corpuspack/corpuspack/input/internal/iob"
	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/input/internal/record"
	"github.com/corpuspack/corpuspack/internal/decompress"
)

const maxBufferSize = 128 << 10

// An entry is a file, or a member of an archive.
type entry struct {
	path, name string // for messages, and for ids
	named      bool   // the user named it, and it was not found in a folder or an archive
	depth      int    // in archives
	partition  string // as in [File]

	format Format
	// decoded means that it is not UTF-8, so that U+FFFD is all that is left of a bad byte.
	decoded  bool
	kind     recordKind
	entities bool // it is a treebank that has entity tags
	layout   *iob.Layout
	// names are what its schema calls the numbers in a field, by its key.
	names map[string][]string
	// folder is the name of the one that holds it, or is empty.
	folder string
	// isStream means that the plan could not look into it.
	isStream bool
}

func (f File) entry() *entry {
	return &entry{path: f.Path, name: f.Name, named: !f.Found, partition: f.Partition, folder: f.folder(), isStream: f.Stream}
}

// A source is an entry, or a range of a file, open for reading.
type source struct {
	*entry
	text       *bufio.Reader
	start      record.Place
	compressed bool
	endsInCR   bool // its lines do, and are given with LF
	// whole is the file as it is stored, if it can be read at any offset.
	whole *io.SectionReader
	raw   *countingReader
	// members is the buffer that those of an archive take turns with.
	members *bufio.Reader
	// reopen gives the source from its start a second time. It is nil for a stream or a member of an archive.
	reopen func() (*source, error)
	close  func()
}

type countingReader struct {
	io.Reader
	count int64
	// The first error is kept: a terminal reports its end only once, and a look ahead swallows a fault.
	err error
}

func (r *countingReader) Read(p []byte) (n int, _ error) {
	if r.err == nil {
		n, r.err = r.Reader.Read(p)
		r.count += int64(n)
	}
	return n, r.err
}

// newSource has the use of the buffer until it is closed.
func newSource(e *entry, raw io.Reader, buffer *bufio.Reader, release func()) *source {
	s := &source{entry: e, text: buffer, start: record.Place{Line: 1}, raw: &countingReader{Reader: raw}, close: release}
	buffer.Reset(s.raw)
	return s
}

// openSource opens a range of a file, or all of it if r is nil.
func openSource(ctx context.Context, file File, o Options, r *byteRange) (*source, error) {
	opened, err := openUnchanged(ctx, file)
	if err != nil {
		return nil, err
	}
	raw, size := io.Reader(opened), file.Size
	if file.Stream {
		size = maxBufferSize
	} else if r != nil {
		raw = io.NewSectionReader(opened, r.Start, r.End-r.Start)
		o.Format = r.Format
	}
	buffer := bufio.NewReaderSize(nil, int(min(max(size, headSize), maxBufferSize))) // a corpus may be a million tiny files
	s := newSource(file.entry(), raw, buffer, func() { _ = opened.Close() })
	if r != nil && r.Start > 0 {
		s.format = r.Format
		s.start = record.Place{Line: r.FirstLine, Byte: r.Start}
		return s, nil
	}
	if !file.Stream {
		s.whole = io.NewSectionReader(opened, 0, size)
		s.reopen = func() (*source, error) { return openSource(ctx, file, o, nil) }
	}
	if err := s.decode(o); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// peekFirstLine looks beyond the head only if that has no LF, so that a stream's first records are not held up.
func (s *source) peekFirstLine() []byte {
	head, _ := s.text.Peek(headSize)
	if bytes.IndexByte(head, '\n') < 0 {
		head, _ = s.text.Peek(s.text.Size())
	}
	return head
}

// decompressor goes by content, and by name for the two compressions that have no magic number.
// Even then the bytes must not look like text, since .br also stands for Breton and Brazil.
func (s *source) decompressor() (*decompress.Reader, error) {
	open, isNamed := decompressorsByName[strings.ToLower(filepath.Ext(s.path))]
	if _, compressed := extension(s.path); isNamed && compressed {
		if head, _ := s.text.Peek(headSize); !looksLikeText(head) {
			return open(s.text)
		}
	}
	return decompress.NewReader(s.text)
}

var decompressorsByName = map[string]func(*bufio.Reader) (*decompress.Reader, error){
	".br": decompress.NewBrotliReader, ".deflate": decompress.NewZlibReader, ".zz": decompress.NewZlibReader,
}

// decode finds out from its first bytes what a source is, and sets up the steps that turn it into text.
func (s *source) decode(o Options) error {
	const magicSize = 4
	if _, named := extension(s.path); named {
		if head, err := s.text.Peek(magicSize); len(head) < magicSize && errors.Is(err, io.EOF) {
			return &Error{Path: s.path, Err: fmt.Errorf("the compressed file is empty or %w; download or copy it again", record.ErrCutShort)}
		}
	}
	plain, err := s.decompressor()
	if err != nil {
		return &Error{Path: s.path, Line: 1, Err: err}
	}
	closeRaw := s.close
	s.close = func() { plain.Close(); closeRaw() }
	s.compressed = plain.Compressed()
	if s.compressed {
		s.text = bufio.NewReaderSize(plain, s.text.Size())
		s.whole = nil
	}
	head, _ := s.text.Peek(headSize) // an error comes again when the records are read
	s.format = o.detectBinary(s.path, head)
	if !s.named && huggingface.IsDescription(path.Base(s.name), head) {
		s.format = binary // it holds no documents, and is passed over as that is
	}
	if s.format != "" {
		return nil
	} else if err := unreadFormat(s.path, head); err != nil {
		return s.passOverOrRefuse(err)
	}

	// Without a mark or an encoding the bytes pass unchanged, and each record is checked later.
	unmarked := transform.Transformer(transform.Nop)
	if chosen, _ := o.encoding(); chosen != nil && !o.isJSON(head) {
		unmarked, s.decoded = chosen.NewDecoder(), true
	}
	if bytes.HasPrefix(head, []byte("\ufeff")) {
		s.start.Byte, s.decoded = int64(len("\ufeff")), false
	} else if bytes.HasPrefix(head, []byte("\xFF\xFE")) || bytes.HasPrefix(head, []byte("\xFE\xFF")) {
		s.decoded = true
	}
	if s.decoded || s.start.Byte > 0 {
		s.text = bufio.NewReaderSize(&countingReader{Reader: transform.NewReader(s.text, unicode.BOMOverride(unmarked))}, s.text.Size())
	}
	if plaintext.EndsLinesWithCR(s.peekFirstLine()) {
		s.text = bufio.NewReaderSize(&countingReader{Reader: plaintext.FromCR(s.text)}, s.text.Size())
		s.endsInCR = true
	}
	if s.format = o.Format; o.Format == Labelled {
		s.format = JSONL // only the decoding of a line differs
	}
	if o.Format != Auto {
		return nil
	}
	head, _ = s.text.Peek(headSize)
	if s.format, err = o.detectText(s.path, head); s.format == binary {
		return s.passOverOrRefuse(err)
	} else if err != nil {
		return &Error{Path: s.path, Err: err}
	}
	return nil
}

// passOverOrRefuse is for a binary source, which is an error only if the user or its name says that it holds documents.
func (s *source) passOverOrRefuse(cause error) error {
	s.format = binary
	if s.named || isNamedAsCorpus(s.path) {
		return &Error{Path: s.path, Err: cause}
	}
	return nil
}
