package binder

import (
	"bytes"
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
// index that [Piece.UnmarshalBinary] needs, which spaCy ignores.
func (p *Piece) WriteTo(w io.Writer) (int64, error) {
	list, count := p.strings.compressed()
	if err := p.strings.checkIDs(count); err != nil {
		return 0, err
	}

	// Between the payloads go the map's keys and the lengths that only the whole knows.
	var stream deflated
	var header bytes.Buffer
	encoder := msgpack.NewEncoder(&header) // its writes cannot fail
	index := fileIndex{Documents: uint64(p.documents), Strings: uint64(count)}
	addField := func(n int, payload deflated) {
		stream.append(stored(header.Bytes()))
		header.Reset()
		index.Payloads[n] = payloadEntry{
			Offset: uint64(len(zlibHeader)) + uint64(stream.size()), Size: uint64(payload.size()),
			PlainSize: uint64(payload.plainSize), Adler: payload.checksum(),
		}
		stream.append(payload)
	}
	_ = encoder.EncodeMapLen(2 + len(index.Payloads))
	_ = encoder.EncodeMulti("version", "0.1", "attrs", []int{attrOrth, attrNorm})
	for c, payload := range p.columns {
		_ = encoder.EncodeString(columnKeys[c])
		if column(c) <= lengthsColumn {
			_ = encoder.EncodeBytesLen(int(payload.plainSize))
		} else {
			_ = encoder.EncodeArrayLen(p.documents)
		}
		addField(c, payload)
	}
	_ = encoder.EncodeString("strings")
	_ = encoder.EncodeArrayLen(count)
	addField(stringsPayload, list)

	parts := append([][]byte{zlibHeader}, stream.parts...)
	parts = append(parts, finalBlock, binary.BigEndian.AppendUint32(nil, stream.checksum()), index.encode())
	var crc uint32
	for _, part := range parts {
		crc = crc32.Update(crc, castagnoli, part)
	}
	return writeAll(w, append(parts, footer(crc)))
}

func writeAll(w io.Writer, parts [][]byte) (written int64, err error) {
	for _, part := range parts {
		n, err := w.Write(part)
		if written += int64(n); err != nil {
			return written, err
		}
	}
	return written, nil
}

// MarshalBinary returns what [Piece.WriteTo] writes.
func (p *Piece) MarshalBinary() ([]byte, error) {
	var file bytes.Buffer
	_, err := p.WriteTo(&file)
	return file.Bytes(), err
}
