package binder

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/vmihailenco/msgpack/v5"
)

var (
	zlibHeader = []byte{0x78, 0x9C}
	finalBlock = []byte{0x03, 0x00}
)

// WriteTo writes the piece as a DocBin file: one zlib stream, and after it the
// index that [Piece.UnmarshalBinary] needs, which spaCy ignores. It fails if two
// of the piece's words have the same id.
func (p *Piece) WriteTo(w io.Writer) (int64, error) {
	listed := startList(p.strings)
	f := &fileWriter{w: w, index: fileIndex{Documents: uint64(p.documents)}}
	header := msgpack.NewEncoder(&f.header) // its writes cannot fail
	f.write(zlibHeader)
	_ = header.EncodeMapLen(2 + len(f.index.Payloads))
	_ = header.EncodeMulti("version", "0.1", "attrs", []int{attrOrth, attrNorm})
	for c, payload := range p.columns {
		_ = header.EncodeString(columnKeys[c])
		if column(c) <= lengthsColumn {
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
	stream deflated     // all of the zlib stream so far
	index  fileIndex
}

func (f *fileWriter) writeField(n int, payload deflated) {
	header := stored(f.header.Bytes())
	f.header.Reset()
	f.write(header.parts...)
	f.index.Payloads[n] = payloadEntry{uint64(f.written), uint64(payload.size()), uint64(payload.plainSize), payload.checksum()}
	f.write(payload.parts...)
	f.stream.append(header)
	f.stream.append(payload)
}

func (f *fileWriter) write(parts ...[]byte) {
	for _, part := range parts {
		if f.err == nil {
			var n int
			n, f.err = f.w.Write(part)
			f.written, f.crc = f.written+int64(n), crc32.Update(f.crc, castagnoli, part)
		}
	}
}

// MarshalBinary returns what [Piece.WriteTo] writes.
func (p *Piece) MarshalBinary() ([]byte, error) {
	var file bytes.Buffer
	_, err := p.WriteTo(&file)
	return file.Bytes(), err
}
