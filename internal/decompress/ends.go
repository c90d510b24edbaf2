package decompress

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// A watchedSource notes what a decoder read last, which tells padding and a cut from damage.
type watchedSource struct {
	source *bufio.Reader
	zeros  int // in a row
	ended  bool
}

func (s *watchedSource) Read(p []byte) (int, error) {
	n, err := s.source.Read(p)
	others := len(bytes.TrimRight(p[:n], "\x00"))
	if others > 0 {
		s.zeros = 0
	}
	s.zeros += n - others
	s.ended = err == io.EOF
	return n, err
}

// ReadByte keeps a decoder from adding a buffer, which would read ahead.
func (s *watchedSource) ReadByte() (byte, error) {
	b, err := s.source.ReadByte()
	if s.zeros++; b != 0 {
		s.zeros = 0
	}
	s.ended = err == io.EOF
	return b, err
}

// asCut replaces a decoder's error with io.ErrUnexpectedEOF if the decoder has run out of bytes.
func (s *watchedSource) asCut(err error) error {
	if err != nil && err != io.EOF && s.ended { //nolint:errorlint // a wrapped EOF is a cut, not an end
		return io.ErrUnexpectedEOF
	}
	return err
}

// A cutDetector wraps a decoder whose errors do not say whether the data was cut short or damaged.
type cutDetector struct {
	decoder io.Reader
	source  *watchedSource
}

func (r cutDetector) Read(p []byte) (int, error) {
	n, err := r.decoder.Read(p)
	return n, r.source.asCut(err)
}

// A paddedDecoder wraps a decoder that goes on to the next stream by itself.
// It returns io.EOF where that decoder finds zeros in place of a magic number.
type paddedDecoder struct {
	plain      io.Reader
	source     *watchedSource
	wrongMagic error
	magicSize  int
}

func (r paddedDecoder) Read(p []byte) (int, error) {
	n, err := r.plain.Read(p)
	if errors.Is(err, r.wrongMagic) && r.source.zeros >= r.magicSize {
		err = io.EOF
	}
	return n, err
}

// An xzPadder fills up the zeros at the end of an xz file to a multiple of four, which is all the padding that the format allows.
type xzPadder struct {
	source io.Reader
	size   int64
	last   byte // that is not zero
}

func (r *xzPadder) Read(p []byte) (int, error) {
	const endOfFooter = 'Z'
	n, err := r.source.Read(p)
	if others := bytes.TrimRight(p[:n], "\x00"); len(others) > 0 {
		r.last = others[len(others)-1]
	}
	if n == 0 && err == io.EOF && r.last == endOfFooter && r.size%4 != 0 {
		n, err = copy(p, "\x00"), nil
	}
	r.size += int64(n)
	return n, err
}
