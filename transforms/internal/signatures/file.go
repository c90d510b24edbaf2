// Package signatures stores the keys of a job's documents, and finds the copies among them.
//
// Each split gets a file of signatures. The documents in those files are numbered from 0, in the order of the
// splits, and the numbers go on through every append. A job then gets one file of copies, by which its
// main pipeline drops them. Both kinds of file are laid out alike, and docs/formats.md specifies them:
//
//	file   = magic[7] version[1] block* block* footer
//	block  = size[4] crc32c[4] data[size]
//	footer = records[8] second[8] keys[4] crc32[4] crc32c[4]
//
// Numbers are little-endian. The blocks make two sections, of which the second starts at the offset in the footer.
package signatures

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"slices"

	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/spill"
	"github.com/corpuspack/corpuspack/internal/storage"
)

const (
	signaturesMagic = "CPSIGNS"
	copiesMagic     = "CPCOPYS"
	version         = 1

	headerBytes      = 8
	blockHeaderBytes = 8
	footerBytes      = 28
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// ErrDamaged means that a file is not as it was written.
var ErrDamaged = errors.New("the file is damaged; restore it, or if the manifest does not list it, remove it and run the job again")

// startBlock appends room for a block's header, which [endBlock] fills in once the data has been appended.
func startBlock(dst []byte) []byte { return append(dst, make([]byte, blockHeaderBytes)...) }

// endBlock fills in a block's header, and returns the block. It returns no bytes for a block without data.
func endBlock(block []byte) []byte {
	data := block[blockHeaderBytes:]
	if len(data) == 0 {
		return block[:0]
	}
	le.PutUint32(block, uint32(len(data)))
	le.PutUint32(block[4:], crc32.Checksum(data, castagnoli))
	return block
}

// A fileWriter remembers its first error.
type fileWriter struct {
	out  io.Writer
	size int64
	crc  uint32
	err  error
}

func newFileWriter(out io.Writer, magic string) *fileWriter {
	w := &fileWriter{out: out}
	_, _ = w.Write(append([]byte(magic), version))
	return w
}

func (w *fileWriter) Write(p []byte) (int, error) {
	if w.err == nil {
		_, w.err = w.out.Write(p)
	}
	w.size, w.crc = w.size+int64(len(p)), crc32.Update(w.crc, crc32.IEEETable, p)
	return len(p), w.err
}

func (w *fileWriter) copyFrom(blocks *spill.Buffer) error {
	section, err := blocks.Section(0, blocks.Size())
	if err == nil {
		_, err = io.CopyBuffer(w, section, make([]byte, min(1+blocks.Size(), 1<<20)))
	}
	return err
}

// finish writes the footer. That has the checksum of all before it, so a file can be described for a manifest without being read.
func (w *fileWriter) finish(records, second int64, keys int) error {
	footer := le.AppendUint64(le.AppendUint64(nil, uint64(records)), uint64(second))
	footer = le.AppendUint32(le.AppendUint32(footer, uint32(keys)), w.crc)
	_, err := w.Write(le.AppendUint32(footer, crc32.Checksum(footer, castagnoli)))
	return err
}

// A file is open for reading. It holds nothing that needs closing.
type file struct {
	layout.File
	path            string
	in              io.ReaderAt
	records, second int64
	keys            int // of each record
}

func openFile(ctx context.Context, folder, name, magic string) (*file, error) {
	path := storage.Join(folder, name)
	in, err := storage.Ranges(ctx, path)
	if err != nil {
		return nil, err
	}
	return parseFile(in, path, name, magic)
}

func parseFile(in *io.SectionReader, path, name, magic string) (*file, error) {
	f := &file{File: layout.File{Name: name, Bytes: in.Size()}, path: path, in: in}
	if f.Bytes < headerBytes+footerBytes {
		return nil, f.damaged()
	}
	header, footer := make([]byte, headerBytes), make([]byte, footerBytes)
	if _, err := in.ReadAt(header, 0); err != nil {
		return nil, err
	}
	if string(header[:len(magic)]) != magic {
		return nil, f.damaged()
	} else if found := header[len(magic)]; found != version {
		return nil, fmt.Errorf("%s: the file has version %d, and this build reads version %d; upgrade corpuspack", path, found, version)
	}
	if read, err := in.ReadAt(footer, f.end()); read < footerBytes {
		return nil, err
	}
	f.records, f.second, f.keys = int64(le.Uint64(footer)), int64(le.Uint64(footer[8:])), int(le.Uint32(footer[16:]))
	f.Checksum = layout.FormatChecksum(crc32.Update(le.Uint32(footer[20:]), crc32.IEEETable, footer))
	fits := 0 <= f.records && f.records <= f.Bytes && headerBytes <= f.second && f.second <= f.end()
	if !fits || crc32.Checksum(footer[:24], castagnoli) != le.Uint32(footer[24:]) {
		return nil, f.damaged()
	}
	return f, nil
}

// end returns the offset at which the second section ends.
func (f *file) end() int64 { return f.Bytes - footerBytes }

func (f *file) damaged() error { return fmt.Errorf("%s: %w", f.path, ErrDamaged) }

// blocks yields the data of the blocks between two offsets, each valid until the next. An error ends the sequence.
func (f *file) blocks(ctx context.Context, start, end int64) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		in := layout.Buffered(f.in, start, end-start)
		var data []byte
		for start < end {
			var err error
			if data, err = f.readBlock(in, data, end-start); err == nil {
				err = ctx.Err()
			}
			if !yield(data, err) || err != nil {
				return
			}
			start += blockHeaderBytes + int64(len(data))
		}
	}
}

// readBlock reads the next block into the memory of data. It refuses a size over left, the bytes that remain of the
// section.
func (f *file) readBlock(in *bufio.Reader, data []byte, left int64) ([]byte, error) {
	var header [blockHeaderBytes]byte
	if left < blockHeaderBytes {
		return nil, f.damaged()
	}
	if _, err := io.ReadFull(in, header[:]); err != nil {
		return nil, err
	}
	size := int64(le.Uint32(header[:]))
	if size == 0 || size > left-blockHeaderBytes {
		return nil, f.damaged()
	}
	data = slices.Grow(data[:0], int(size))[:size]
	if _, err := io.ReadFull(in, data); err != nil {
		return nil, err
	}
	if crc32.Checksum(data, castagnoli) != le.Uint32(header[4:]) {
		return nil, f.damaged()
	}
	return data, nil
}

// A decoder reads the fields of a block. Past a malformed one it gives zeros, and is empty.
type decoder struct {
	data      []byte
	malformed bool
}

func (d *decoder) hasMore() bool { return len(d.data) > 0 }

func (d *decoder) number() uint64 {
	value, size := binary.Uvarint(d.data)
	if size <= 0 {
		*d = decoder{malformed: true}
		return 0
	}
	d.data = d.data[size:]
	return value
}

func (d *decoder) bytes() []byte {
	size := d.number()
	if size > uint64(len(d.data)) {
		*d = decoder{malformed: true}
		return nil
	}
	value := d.data[:size]
	d.data = d.data[size:]
	return value
}

func appendNumbers(dst []byte, numbers ...uint64) []byte {
	for _, number := range numbers {
		dst = binary.AppendUvarint(dst, number)
	}
	return dst
}
