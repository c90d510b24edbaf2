// Package decompress reads gzip and zstd, which it recognizes by content.
package decompress

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// maxZstdWindow admits files made with zstd --long=31.
const maxZstdWindow = 1 << 31

// A Reader gives the plain bytes of its source: those of every gzip member or
// zstd frame, or the source's own if it is neither.
type Reader struct {
	codec string // empty if the source is not compressed
	plain io.Reader
	close func()
}

// NewReader looks at the first bytes of source.
func NewReader(source *bufio.Reader) (*Reader, error) {
	r := &Reader{plain: source, close: func() {}}
	head, err := source.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case bytes.HasPrefix(head, []byte{0x1F, 0x8B}):
		r.codec = "gzip"
		if r.plain, err = gzip.NewReader(source); err != nil {
			return nil, r.explain(err)
		}
	case bytes.Equal(head, []byte("\xFD7zX")):
		return nil, errors.New("xz is not supported; pipe the file through xzcat, and give - as the input")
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
	return len(head) == 4 && (string(head) == "\x28\xB5\x2F\xFD" || head[0]&0xF0 == 0x50 && string(head[1:]) == "\x2A\x4D\x18")
}

// Compressed reports whether the source is compressed.
func (r *Reader) Compressed() bool { return r.codec != "" }

func (r *Reader) Read(p []byte) (int, error) {
	n, err := r.plain.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a cut, not an end
		err = r.explain(err)
	}
	return n, err
}

func (r *Reader) explain(err error) error {
	var fromDisk *fs.PathError
	switch {
	case !r.Compressed() || errors.As(err, &fromDisk):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return fmt.Errorf("the %s data is cut short; download or copy the file again", r.codec)
	case errors.Is(err, gzip.ErrHeader) || errors.Is(err, zstd.ErrMagicMismatch):
		return fmt.Errorf("the %s data is damaged here, or other bytes follow it; download the file again, or decompress it first", r.codec)
	default:
		return fmt.Errorf("the %s data is damaged (%w); download or copy the file again", r.codec, err)
	}
}

// Close releases the decoder's memory. It leaves the source open.
func (r *Reader) Close() { r.close() }
