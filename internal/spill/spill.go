// Package spill holds bytes that are written once and then read, in memory while
// they are few and in a temporary file after that.
package spill

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

const memoryBytes = 16 << 20

// A Buffer serves one goroutine at a time. The zero value is ready.
type Buffer struct {
	// Folder is where the file goes, under a hidden name. The default is the system's for temporary files.
	Folder string

	memory []byte
	file   *os.File
	out    *bufio.Writer
	size   int64
}

// Size returns the number of bytes written.
func (b *Buffer) Size() int64 { return b.size }

func (b *Buffer) Write(p []byte) (int, error) {
	if b.file == nil && len(b.memory)+len(p) > memoryBytes {
		if err := b.moveToFile(); err != nil {
			return 0, explain(err)
		}
	}
	b.size += int64(len(p))
	if b.file == nil {
		b.memory = append(b.memory, p...)
		return len(p), nil
	}
	n, err := b.out.Write(p)
	return n, explain(err)
}

func (b *Buffer) moveToFile() (err error) {
	if b.Folder != "" {
		if err := os.MkdirAll(b.Folder, 0o777); err != nil {
			return err
		}
	}
	if b.file, err = os.CreateTemp(b.Folder, ".corpuspack-*.tmp"); err != nil {
		return err
	}
	_ = os.Remove(b.file.Name()) // where the system allows it, so that not even a kill leaves the file behind
	b.out = bufio.NewWriterSize(b.file, 256<<10)
	_, err = b.out.Write(b.memory)
	b.memory = nil
	return err
}

// Section returns the bytes from start to end. It is valid until the buffer is closed.
func (b *Buffer) Section(start, end int64) (*io.SectionReader, error) {
	return io.NewSectionReader(b, start, end-start), b.flush()
}

func (b *Buffer) flush() error {
	if b.file == nil {
		return nil
	}
	return explain(b.out.Flush())
}

// ReadAt reads what was written before the last call of [Buffer.Section].
func (b *Buffer) ReadAt(p []byte, offset int64) (int, error) {
	if b.file == nil {
		return bytes.NewReader(b.memory).ReadAt(p, offset)
	}
	return b.file.ReadAt(p, offset)
}

// Close empties the buffer, which may then be used again.
func (b *Buffer) Close() {
	if b.file != nil {
		_ = b.file.Close()
		_ = os.Remove(b.file.Name())
	}
	*b = Buffer{Folder: b.Folder}
}

// Err marks a fault of the temporary file, which is none of the data's.
var Err = errors.New("a temporary file cannot be written")

func explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w (%w); check that folder's permissions and free space", Err, err)
}
