package input

import (
	"bufio"
	"cmp"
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
	text              *bufio.Reader
	format            Format
	compressed, utf16 bool
	raw               *countingReader
	close             func()
}

type countingReader struct {
	io.Reader
	count int64
	ended bool // a terminal reports its end only once
}

func (r *countingReader) Read(p []byte) (int, error) {
	if r.ended {
		return 0, io.EOF
	}
	n, err := r.Reader.Read(p)
	r.count, r.ended = r.count+int64(n), errors.Is(err, io.EOF)
	return n, err
}

var errChanged = errors.New("the file has changed since the job began; run the job again once nothing is writing to it")

// checkUnchanged guards the plan: in a file that has changed, its ranges would lose or repeat records.
func checkUnchanged(ctx context.Context, file File) error {
	if file.Stream {
		return nil
	}
	now, err := storage.Stat(ctx, file.Path)
	if err != nil {
		return err
	}
	return file.checkSame(now)
}

func (f File) checkSame(now storage.Info) error {
	if !f.Stream && (now.Size != f.Size || !now.Modified.Equal(f.Modified)) {
		return &Error{Path: f.Path, Err: errChanged}
	}
	return nil
}

func openUnchanged(ctx context.Context, file File) (storage.File, error) {
	opened, now, err := storage.Open(ctx, cmp.Or(file.Spooled, file.Path))
	if err != nil {
		return nil, err
	}
	if err := file.checkSame(now); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return opened, nil
}

// openSource opens a range of a file, or all of it if r is nil.
func openSource(ctx context.Context, file File, o Options, r *Range) (*source, error) {
	opened, err := openUnchanged(ctx, file)
	if err != nil {
		return nil, err
	}
	s := &source{format: o.Format, raw: &countingReader{Reader: opened}, close: func() { _ = opened.Close() }}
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
	if err := s.decode(file.Path, o); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// decode sets up, from the first bytes of a file, the steps that turn it into text.
func (s *source) decode(path string, o Options) error {
	const magicSize = 4
	if _, named := extension(path); named {
		if head, _ := s.text.Peek(magicSize); len(head) < magicSize {
			return &Error{Path: path, Err: errors.New("the compressed file is empty or cut short; download or copy it again")}
		}
	}
	plain, err := decompress.NewReader(s.text)
	if err != nil {
		return &Error{Path: path, Line: 1, Err: err}
	}
	closeFile := s.close
	s.close = func() { plain.Close(); closeFile() }
	encoded := bufio.NewReaderSize(plain, 16)
	first, err := encoded.Peek(1)
	if err != nil && !errors.Is(err, io.EOF) {
		return &Error{Path: path, Line: 1, Err: err}
	}
	s.compressed, s.utf16 = plain.Compressed(), len(first) == 1 && first[0] >= 0xFE
	// Without a mark the bytes pass unchanged, and each record is checked later.
	s.text = bufio.NewReaderSize(transform.NewReader(encoded, unicode.BOMOverride(transform.Nop)), s.text.Size())
	if s.format == Auto {
		head, _ := s.text.Peek(headSize) // an error comes again when the records are read
		if s.format, err = o.detectFormat(path, head); err != nil {
			return &Error{Path: path, Err: err}
		}
	}
	return nil
}
