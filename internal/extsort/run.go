package extsort

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"iter"
)

// A Run says where a file has some sorted items. Only the build that wrote a run reads it, so the layout has no version.
//
//	run   = block*
//	block = size[8] crc[4] items[size]
//
// Numbers are little-endian. The crc is the IEEE CRC-32 of the items.
type Run struct{ Offset, Size, LargestBlock int64 }

const (
	headerBytes = 12
	// blockBytes is the size at which a block ends. No item is divided, so a block may be larger.
	blockBytes = 32 << 10
)

// A Writer writes runs one after another, from the start of a file.
type Writer[T any] struct {
	format Format[T]
	out    io.Writer
	block  []byte
	run    Run
}

// NewWriter returns a writer whose first run is open.
func NewWriter[T any](format Format[T], out io.Writer) *Writer[T] {
	return &Writer[T]{format: format, out: out, block: make([]byte, headerBytes)}
}

// Add appends an item to the open run. It must not sort before the one that was added last.
func (w *Writer[T]) Add(item T) error {
	if w.block = w.format.Append(w.block, item); len(w.block) < blockBytes {
		return nil
	}
	return w.endBlock()
}

// EndRun returns the open run, which may be empty, and opens another.
func (w *Writer[T]) EndRun() (Run, error) {
	err := w.endBlock()
	ended := w.run
	w.run = Run{Offset: ended.Offset + ended.Size}
	return ended, err
}

// WriteRun adds some items, and ends the run.
func (w *Writer[T]) WriteRun(sorted iter.Seq2[T, error]) (Run, error) {
	for item, err := range sorted {
		if err == nil {
			err = w.Add(item)
		}
		if err != nil {
			return Run{}, err
		}
	}
	return w.EndRun()
}

func (w *Writer[T]) endBlock() error {
	items := w.block[headerBytes:]
	if len(items) == 0 {
		return nil
	}
	binary.LittleEndian.PutUint64(w.block, uint64(len(items)))
	binary.LittleEndian.PutUint32(w.block[8:], crc32.ChecksumIEEE(items))
	w.run.Size += int64(len(w.block))
	w.run.LargestBlock = max(w.run.LargestBlock, int64(len(w.block)))
	_, err := w.out.Write(w.block)
	w.block = w.block[:headerBytes]
	return err
}

// AppendString appends a string, after its length, for [Decoder.Bytes].
func AppendString(dst []byte, s string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

// A Decoder is encoded bytes that have not been read. They have passed their checksum, so reading them cannot fail.
// The slices that it returns stay valid, and keep their whole block in memory.
type Decoder []byte

// Next reads so many bytes.
func (d *Decoder) Next(n int) []byte {
	next := (*d)[:n:n]
	*d = (*d)[n:]
	return next
}

// Uvarint reads what [binary.AppendUvarint] has appended.
func (d *Decoder) Uvarint() uint64 {
	number, size := binary.Uvarint(*d)
	*d = (*d)[size:]
	return number
}

// Bytes reads what [AppendString] has appended.
func (d *Decoder) Bytes() []byte { return d.Next(int(d.Uvarint())) }
