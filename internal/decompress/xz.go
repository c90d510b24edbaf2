package decompress

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/ulikunitz/xz"
)

// An xzReader checks that the data ends with a footer, since the library takes a cut between blocks for the end.
type xzReader struct {
	plain *xz.Reader
	end   xzEnd
}

func newXZReader(source io.Reader) (r *xzReader, err error) {
	r = &xzReader{}
	r.plain, err = xz.NewReader(bufio.NewReader(io.TeeReader(source, &r.end)))
	return r, err
}

func (r *xzReader) Read(p []byte) (int, error) {
	n, err := r.plain.Read(p)
	if err == io.EOF && !r.end.isFooter() { //nolint:errorlint // a wrapped EOF is a cut, not an end
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// A footer is a CRC-32 of the next six bytes, those, and "YZ". Zeros may follow as padding.
const xzFooterSize = 12

// An xzEnd keeps the last bytes that are written to it, before any zeros.
type xzEnd struct {
	last  []byte
	zeros int
}

func (e *xzEnd) Write(p []byte) (int, error) {
	data := bytes.TrimRight(p, "\x00")
	if len(data) > 0 {
		e.last = append(append(e.last, make([]byte, e.zeros)...), data[max(len(data)-xzFooterSize, 0):]...)
		e.last = e.last[max(len(e.last)-xzFooterSize, 0):]
		e.zeros = 0
	}
	e.zeros = min(e.zeros+len(p)-len(data), xzFooterSize)
	return len(p), nil
}

func (e *xzEnd) isFooter() bool {
	return len(e.last) == xzFooterSize && string(e.last[10:]) == "YZ" && binary.LittleEndian.Uint32(e.last) == crc32.ChecksumIEEE(e.last[4:10])
}
