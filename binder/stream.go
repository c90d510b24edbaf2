package binder

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/adler32"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
)

// A stream is the decompressed bytes of a DocBin.
type stream struct {
	*decoder
	file     *bufio.Reader // the decompressor takes no more from it than it needs
	inflate  io.Reader
	inflated int64
	plain    *bufio.Reader
	indexed  *indexedRows // nil unless the file has a sound index
	jumped   bool         // skipRows has used that index
}

const gzipMagic = "\x1f\x8b"

var errNotADocBin = errors.New("this is not a DocBin; give a .spacy file, or convert this one with --input and --output")

// openStream starts to decompress a file: zlib, or the gzip of spaCy 2.0's Binder.
func openStream(file io.ReaderAt, size int64) (_ *stream, err error) {
	s := &stream{file: bufio.NewReaderSize(io.NewSectionReader(file, 0, size), int(min(size, 256<<10)))}
	magic, err := s.file.Peek(len(gzipMagic))
	if errors.Is(err, io.EOF) {
		return nil, damaged(errCutShort)
	} else if err != nil {
		return nil, err
	}
	if string(magic) == gzipMagic {
		var z *gzip.Reader
		if z, err = gzip.NewReader(s.file); err == nil {
			z.Multistream(false)
			s.inflate = z
		}
	} else {
		s.inflate, err = zlib.NewReader(s.file)
	}
	if err != nil {
		return nil, errNotADocBin
	}
	s.plain = bufio.NewReaderSize(s, 64<<10)
	if first, err := s.plain.Peek(1); err == nil && !isMap(first[0]) {
		return nil, errNotADocBin
	}
	s.decoder = newDecoder(s.plain)
	return s, nil
}

// rewind starts again a stream that has been read to its end. It does not work out zlib's checksum a second time.
func (s *stream) rewind(file io.Reader) (err error) {
	s.file.Reset(file)
	if z, isGzip := s.inflate.(*gzip.Reader); isGzip {
		err = z.Reset(s.file)
	} else {
		_, err = s.file.Discard(len(zlibHeader))
		s.inflate = flate.NewReader(s.file)
	}
	s.inflated = 0
	s.plain.Reset(s)
	return err
}

func (s *stream) Read(p []byte) (int, error) {
	n, err := s.inflate.Read(p)
	s.inflated += int64(n)
	return n, err
}

func (s *stream) offset() int64 { return s.inflated - int64(s.plain.Buffered()) }

type cutShortError struct{}

var errCutShort error = cutShortError{}

func (cutShortError) Error() string { return "it is cut short" }

func (cutShortError) Unwrap() error { return io.ErrUnexpectedEOF }

func damaged(cause error) error {
	return fmt.Errorf("the DocBin is damaged: %w; copy it again, or run the job that made it again", cause)
}

// damagedHere wraps an error as damage at the stream's present place.
func (s *stream) damagedHere(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutShort
	}
	return damaged(fmt.Errorf("at decompressed byte %d: %w", s.offset(), err))
}

// checkEnd checks that nothing but an index follows the DocBin's map. Reaching the stream's end is also what verifies its checksum.
func (s *stream) checkEnd() error {
	if _, err := s.plain.ReadByte(); err == nil {
		return s.damagedHere(errors.New("more data follows the documents"))
	} else if !errors.Is(err, io.EOF) {
		return s.damagedHere(err)
	}
	if s.jumped {
		_, _ = s.file.Discard(adler32.Size) // any fault comes again
	}
	rest, err := io.ReadAll(io.LimitReader(s.file, int64(indexSize+1)))
	isIndex := len(rest) == indexSize && bytes.HasSuffix(rest, []byte(indexMagic))
	if err != nil || len(rest) == 0 || isIndex {
		return err
	}
	return errors.New("data follows the end of the DocBin, and spaCy would ignore it; if files were joined with cat, merge the originals instead, and otherwise copy the file again")
}

func (s *stream) binarySize() (int64, error) {
	size, err := s.DecodeBytesLen()
	return int64(max(size, 0)), err
}

// skipRows passes over the rows. If the file has an index, it jumps over them without decompressing,
// and the index's checksum then stands in for the stream's own.
func (s *stream) skipRows(size int64) error {
	if s.indexed == nil || s.indexed.plainSize != size || s.jumped {
		return s.copy(io.Discard, size)
	}
	s.jumped = true
	s.inflated = s.offset() + size
	s.file.Reset(s.indexed.after)
	s.inflate = flate.NewReader(s.file)
	s.plain.Reset(s)
	return nil
}

func (s *stream) copy(w io.Writer, size int64) error {
	if w == io.Discard {
		_, err := s.plain.Discard(int(size))
		return err
	}
	_, err := io.CopyN(w, s.plain, size)
	return err
}
