package binder

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/vmihailenco/msgpack/v5"
)

const copyBytes = 1 << 20

var (
	zlibHeader = []byte{0x78, 0x9C}
	finalBlock = []byte{0x03, 0x00}
)

// WriteTo writes the piece as a DocBin file: one zlib stream, and after it the
// index that [OpenPiece] needs, which spaCy ignores. It fails if two
// of the piece's words have the same id.
func (p *Piece) WriteTo(w io.Writer) (int64, error) {
	listed := startList(p.strings)
	f := &fileWriter{w: w, index: fileIndex{Documents: uint64(p.documents)}}
	header := msgpack.NewEncoder(&f.header) // its writes cannot fail
	var attrs []int
	for _, attr := range p.attrs.Columns() {
		attrs = append(attrs, int(attr))
	}
	f.write(zlibHeader)
	_ = header.EncodeMapLen(2 + len(f.index.Payloads))
	_ = header.EncodeMulti("version", "0.1", "attrs", attrs)
	for c, payload := range p.columns {
		_ = header.EncodeString(columnKeys[c])
		if column(c).isBinary() {
			_ = header.EncodeBytesLen(int(payload.plainSize))
		} else {
			_ = header.EncodeArrayLen(p.documents)
		}
		f.writeField(c, payload)
	}

	list := <-listed
	f.err = cmp.Or(f.err, list.err)
	f.index.Strings = uint64(list.count)
	_ = header.EncodeString("strings")
	_ = header.EncodeArrayLen(list.count)
	f.writeField(stringsPayload, list.entries)

	f.write(finalBlock, binary.BigEndian.AppendUint32(nil, f.stream.checksum()), f.index.encode())
	f.write(footer(f.crc))
	return f.written, f.err
}

// A fileWriter keeps its first error, and writes nothing after it.
type fileWriter struct {
	w       io.Writer
	written int64
	crc     uint32
	err     error

	header bytes.Buffer // what goes before the next payload: its key, and its length
	stream deflated     // the size and checksum of the zlib stream so far
	index  fileIndex
	buffer []byte
}

func (f *fileWriter) writeField(n int, payload deflated) {
	header := stored(f.header.Bytes())
	f.header.Reset()
	f.writeBlocks(header)
	start := f.written
	f.writeBlocks(payload)
	f.index.Payloads[n] = payloadEntry{uint64(start), uint64(f.written - start), uint64(payload.plainSize), payload.checksum()}
}

func (f *fileWriter) writeBlocks(blocks deflated) {
	for _, part := range blocks.parts {
		if part.file == nil {
			f.write(part.memory)
			continue
		}
		if f.buffer == nil {
			f.buffer = make([]byte, copyBytes)
		}
		for at, size := int64(0), part.file.Size(); at < size && f.err == nil; at += copyBytes {
			chunk := f.buffer[:min(size-at, copyBytes)]
			_, f.err = io.ReadFull(io.NewSectionReader(part.file, at, size), chunk)
			f.write(chunk)
		}
	}
	blocks.parts = nil
	f.stream.append(blocks)
}

func (f *fileWriter) write(parts ...[]byte) {
	for _, part := range parts {
		if f.err == nil {
			var n int
			n, f.err = f.w.Write(part)
			f.written += int64(n)
			f.crc = crc32.Update(f.crc, castagnoli, part)
		}
	}
}

// MarshalBinary returns what [Piece.WriteTo] writes.
func (p *Piece) MarshalBinary() ([]byte, error) {
	var file bytes.Buffer
	_, err := p.WriteTo(&file)
	return file.Bytes(), err
}
