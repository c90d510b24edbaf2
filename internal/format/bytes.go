package format

import (
	"bytes"
	"hash/crc32"
	"io"
)

// Bytes is the simplest [Piece]: the file itself.
type Bytes []byte

// WriteTo writes the file.
func (b Bytes) WriteTo(w io.Writer) (int64, error) { return bytes.NewReader(b).WriteTo(w) }

// Usage returns the size of the file.
func (b Bytes) Usage() int64 { return int64(len(b)) }

// Size returns the size of the file.
func (b Bytes) Size() int64 { return int64(len(b)) }

// Checksum returns the file's CRC.
func (b Bytes) Checksum() uint32 { return crc32.ChecksumIEEE(b) }

// FileOf returns the file that a piece writes, which must not be changed.
func FileOf(piece Piece) ([]byte, error) {
	if file, ok := piece.(Bytes); ok {
		return file, nil
	}
	var file bytes.Buffer
	_, err := piece.WriteTo(&file)
	return file.Bytes(), err
}
