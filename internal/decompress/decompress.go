// Package decompress reads compressed files, which it recognizes by content, and the members of zip archives.
package decompress

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
	"github.com/pierrec/lz4/v4"
)

// ErrCutShort is in the error for compressed data that ends too soon.
var ErrCutShort = errors.New("cut short")

// headSize is enough to recognize any codec.
const headSize = 16

// A Reader gives the plain bytes of its source: those of every member, frame or
// stream, or the source's own if it is not compressed. Zeros between and after those are padding.
type Reader struct {
	source *bufio.Reader
	codec  *codec    // nil if the source is not compressed
	plain  io.Reader // up to the next padding, or sooner
	err    error     // the first, which some decoders do not repeat
}

// NewReader looks at the first bytes of source.
func NewReader(source *bufio.Reader) (*Reader, error) {
	head, err := source.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if i := slices.IndexFunc(codecs, func(c *codec) bool { return c.starts(head) }); i >= 0 {
		return newReader(source, codecs[i])
	}
	return &Reader{plain: source}, nil
}

// NewBrotliReader is for a source that its name shows to be Brotli, which has no magic number.
func NewBrotliReader(source *bufio.Reader) (*Reader, error) { return newReader(source, brotliCodec) }

// NewZlibReader is for a source that its name shows to be zlib, whose header a text may start with.
func NewZlibReader(source *bufio.Reader) (*Reader, error) { return newReader(source, zlibCodec) }

func newReader(source *bufio.Reader, c *codec) (*Reader, error) {
	r := &Reader{source: source, codec: c}
	if err := r.open(); err != nil {
		return nil, r.explain(err)
	}
	return r, nil
}

func (r *Reader) open() error {
	plain, err := r.codec.open(r.source, r.plain)
	if err == nil {
		r.plain = plain
	} else if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return err
}

// Compressed reports whether the source is compressed.
func (r *Reader) Compressed() bool { return r.codec != nil }

func (r *Reader) Read(p []byte) (n int, _ error) {
	for n == 0 && r.err == nil && len(p) > 0 {
		if n, r.err = r.plain.Read(p); !r.Compressed() {
			break
		}
		if r.err == io.EOF { //nolint:errorlint // a wrapped EOF is a cut, not an end
			if r.err = PassZeros(r.source); r.err == nil {
				r.err = r.open()
			}
		}
		if r.err != nil && r.err != io.EOF { //nolint:errorlint // likewise
			r.err = r.explain(r.err)
		}
	}
	return n, r.err
}

// PassZeros reads up to the next byte that is not zero. If there is none, the error is io.EOF.
func PassZeros(source *bufio.Reader) error {
	for {
		if b, err := source.ReadByte(); err != nil {
			return err
		} else if b != 0 {
			return source.UnreadByte()
		}
	}
}

func (r *Reader) explain(err error) error {
	is := func(targets ...error) bool {
		return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
	}
	switch _, fromDisk := errors.AsType[*fs.PathError](err); {
	case fromDisk:
		return err
	case is(io.ErrUnexpectedEOF, io.EOF, xz.ErrBuf):
		return fmt.Errorf("the %s data is %w; download or copy the file again", r.codec.name, ErrCutShort)
	case is(zstd.ErrWindowSizeExceeded, zstd.ErrDecoderSizeExceeded, xz.ErrMemlimit):
		return fmt.Errorf("the %s data needs a window of over 2 GiB; decompress it first", r.codec.name)
	case is(zstd.ErrUnknownDictionary):
		return errors.New("the zstd data needs the dictionary that it was made with; decompress it first, with zstd -d -D DICTIONARY")
	case is(xz.ErrOptions, xz.ErrUnsupportedCheck):
		return errors.New("the xz data uses a filter or a check that cannot be read here, such as the BCJ filter for ARM64 or RISC-V; decompress it first")
	case is(gzip.ErrHeader, zstd.ErrMagicMismatch, xz.ErrFormat, lz4.ErrInvalidFrame, errAfterBzip2):
		return fmt.Errorf("the %s data is damaged here, or other bytes follow it; download the file again, or decompress it first", r.codec.name)
	default:
		return fmt.Errorf("the %s data is damaged (%w); download or copy the file again", r.codec.name, err)
	}
}

// Close releases the decoder's memory. It leaves the source open.
func (r *Reader) Close() {
	if plain, isZstd := r.plain.(*zstdReader); isZstd {
		plain.decoder.Close()
	}
}
