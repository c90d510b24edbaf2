// Package decompress reads gzip, zstd, bzip2 and xz, which it recognizes by content.
package decompress

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// ErrCutShort is in the error for compressed data that ends too soon.
var ErrCutShort = errors.New("cut short")

// maxZstdWindow admits files made with zstd --long=31.
const maxZstdWindow = 1 << 31

// A Reader gives the plain bytes of its source: those of every member, frame or
// stream, or the source's own if it is not compressed.
type Reader struct {
	codec string // empty if the source is not compressed
	plain io.Reader
	close func()
	err   error // the first, which some decoders do not repeat
}

// NewReader looks at the first bytes of source.
func NewReader(source *bufio.Reader) (*Reader, error) {
	r := &Reader{plain: source, close: func() {}}
	head, err := source.Peek(10)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case bytes.HasPrefix(head, []byte{0x1F, 0x8B}):
		r.codec = "gzip"
		if r.plain, err = gzip.NewReader(source); err != nil {
			return nil, r.explain(err)
		}
	case bytes.HasPrefix(head, []byte("\xFD7zX")):
		r.codec = "xz"
		if r.plain, err = newXZReader(source); err != nil {
			return nil, r.explain(err)
		}
	case isBzip2(head):
		r.codec, r.plain = "bzip2", bzip2.NewReader(source)
	case isZstd(head):
		r.codec = "zstd"
		decoder, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, r.explain(err)
		}
		r.plain, r.close = decoder, decoder.Close
	}
	return r, nil
}

// isZstd also accepts a skippable frame, which pzstd writes first.
func isZstd(head []byte) bool {
	return len(head) >= 4 && (string(head[:4]) == "\x28\xB5\x2F\xFD" || head[0]&0xF0 == 0x50 && string(head[1:4]) == "\x2A\x4D\x18")
}

// isBzip2 looks past the three letters, with which a text may start, to the mark of a block or of the end.
func isBzip2(head []byte) bool {
	if len(head) < 4 || string(head[:3]) != "BZh" || head[3] < '1' || head[3] > '9' {
		return false
	}
	return strings.HasPrefix("1AY&SY", string(head[4:])) || strings.HasPrefix("\x17\x72\x45\x38\x50\x90", string(head[4:]))
}

// Compressed reports whether the source is compressed.
func (r *Reader) Compressed() bool { return r.codec != "" }

func (r *Reader) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.plain.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a cut, not an end
		err = r.explain(err)
	}
	r.err = err
	return n, err
}

func (r *Reader) explain(err error) error {
	var fromDisk *fs.PathError
	switch {
	case !r.Compressed() || errors.As(err, &fromDisk):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return fmt.Errorf("the %s data is %w; download or copy the file again", r.codec, ErrCutShort)
	case errors.Is(err, zstd.ErrWindowSizeExceeded):
		return errors.New("the zstd data needs a window of over 2 GiB; decompress it first")
	case errors.Is(err, gzip.ErrHeader) || errors.Is(err, zstd.ErrMagicMismatch):
		return fmt.Errorf("the %s data is damaged here, or other bytes follow it; download the file again, or decompress it first", r.codec)
	default:
		return fmt.Errorf("the %s data is damaged (%w); download or copy the file again", r.codec, err)
	}
}

// Close releases the decoder's memory. It leaves the source open.
func (r *Reader) Close() { r.close() }
