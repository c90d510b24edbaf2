package input

import (
	"bufio"
	"context"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/corpuspack/corpuspack/internal/decompress"
	"github.com/corpuspack/corpuspack/internal/storage"
)

const maxBufferSize = 128 << 10

// A source is a file, or a range of it, open for reading as text.
type source struct {
	text   *bufio.Reader
	format Format
	// divisible is whether offsets in the file are offsets in UTF-8 text.
	divisible bool
	raw       *countingReader
	close     func()
}

type countingReader struct {
	io.Reader
	count int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	return n, err
}

var errChanged = errors.New("the file has changed since the job began; run the job again once nothing is writing to it")

// checkUnchanged guards the plan: in a file that has changed, its ranges would lose or repeat records.
func checkUnchanged(file File, now storage.Info) error {
	if now.Size != file.Size || !now.Modified.Equal(file.Modified) {
		return &Error{Path: file.Path, Err: errChanged}
	}
	return nil
}

func openUnchanged(ctx context.Context, file File) (storage.File, error) {
	opened, now, err := storage.Open(ctx, file.Path)
	if err != nil {
		return nil, err
	}
	if err := checkUnchanged(file, now); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return opened, nil
}

// openSource opens a range of a file, or all of it if r is nil.
func openSource(ctx context.Context, file File, format Format, r *Range) (*source, error) {
	opened, err := openUnchanged(ctx, file)
	if err != nil {
		return nil, err
	}
	s := &source{format: format, raw: &countingReader{Reader: opened}, close: func() { _ = opened.Close() }}
	bufferSize := maxBufferSize
	if !file.Stream {
		bufferSize = int(min(max(file.Size, headSize), maxBufferSize)) // a corpus may be a million tiny files
	}
	if r != nil {
		s.format, s.raw.Reader = r.Format, io.NewSectionReader(opened, r.Start, r.End-r.Start)
	}
	s.text = bufio.NewReaderSize(s.raw, bufferSize)
	if r != nil && r.Start > 0 {
		return s, nil
	}
	if err := s.decode(file.Path); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// decode sets up, from the first bytes of a file, the steps that turn it into text.
func (s *source) decode(path string) error {
	plain, err := decompress.NewReader(s.text)
	if err != nil {
		return &Error{Path: path, Line: 1, Err: err}
	}
	closeFile := s.close
	s.close = func() { plain.Close(); closeFile() }
	if !plain.Compressed() {
		first, _ := s.text.Peek(1)
		s.divisible = len(first) == 1 && first[0] < 0xFE // those two begin UTF-16's byte order marks
	}
	// Without a mark the bytes pass unchanged, and each record is checked later.
	s.text = bufio.NewReaderSize(transform.NewReader(plain, unicode.BOMOverride(transform.Nop)), s.text.Size())
	if s.format == Auto {
		head, _ := s.text.Peek(headSize) // an error comes again when the records are read
		if s.format, err = detectFormat(path, head); err != nil {
			return &Error{Path: path, Err: err}
		}
	}
	return nil
}
