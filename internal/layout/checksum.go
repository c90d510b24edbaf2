package layout

import (
	"bufio"
	"fmt"
	"hash/crc32"
	"io"
)

// A byteCount counts what is written to it.
type byteCount int64

func (n *byteCount) Write(p []byte) (int, error) {
	*n += byteCount(len(p))
	return len(p), nil
}

// Measure returns the size and the checksum of what write writes.
func Measure(w io.Writer, write func(io.Writer) error) (bytes int64, checksum string, err error) {
	var size byteCount
	crc := crc32.NewIEEE()
	err = write(io.MultiWriter(w, crc, &size))
	return int64(size), FormatChecksum(crc.Sum32()), err
}

// FormatChecksum writes an IEEE CRC as a manifest lists it. A CRC-32C would not do: shards contain
// their own, and the CRC of data that is followed by its own CRC is the same for any data.
func FormatChecksum(crc uint32) string { return fmt.Sprintf("crc32:%08x", crc) }

// Checksum returns the checksum of a whole file, as a manifest lists it.
func Checksum(file *io.SectionReader) (string, error) {
	_, checksum, err := Measure(io.Discard, Writing(Buffered(file, 0, file.Size())))
	return checksum, err
}

// Buffered reads part of a file in large steps, since each read opens the file anew.
func Buffered(file io.ReaderAt, offset, size int64) *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(file, offset, size), int(min(size, 1<<20)))
}
