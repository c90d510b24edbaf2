package binder

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"

	"github.com/corpuspack/corpuspack/internal/view"
)

const (
	indexVersion = 1
	indexMagic   = "CPDB"
	footerSize   = 4 + 4 + len(indexMagic)

	stringsPayload = int(columnCount) // it follows the columns
)

// indexSize includes the footer.
var indexSize = binary.Size(fileIndex{}) + footerSize

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A fileIndex says where the compressed payload of each field lies in a file.
type fileIndex struct {
	Documents, Strings uint64
	Payloads           [columnCount + 1]payloadEntry
}

type payloadEntry struct {
	Offset, Size, PlainSize uint64
	Adler                   uint32
}

func (x *fileIndex) encode() []byte {
	encoded, _ := binary.Append(nil, binary.LittleEndian, x) // it has a fixed size
	return encoded
}

func footer(crc uint32) []byte {
	end := binary.LittleEndian.AppendUint32(nil, crc)
	return append(binary.LittleEndian.AppendUint32(end, indexVersion), indexMagic...)
}

// ErrNoIndex means that a DocBin was not written by [Piece.WriteTo], so that its documents have to be read and bound anew.
var ErrNoIndex = errors.New("the DocBin has no index")

var errDamagedIndex = errors.New("the DocBin does not match its index, so it is damaged or is several files joined; copy it again, or run the job that made it again")

func readIndex(file io.ReaderAt, size int64) (index fileIndex, err error) {
	tail := make([]byte, indexSize)
	if size < int64(indexSize) {
		return index, ErrNoIndex
	}
	if _, err := io.ReadFull(io.NewSectionReader(file, size-int64(indexSize), size), tail); err != nil {
		return index, err
	}
	end := tail[indexSize-footerSize:]
	if !bytes.HasSuffix(end, []byte(indexMagic)) {
		return index, ErrNoIndex
	}
	if version := binary.LittleEndian.Uint32(end[4:]); version != indexVersion {
		return index, fmt.Errorf("the DocBin's index has version %d, and this build reads version %d; use a newer corpuspack", version, indexVersion)
	}
	crc := crc32.New(castagnoli)
	if _, err := io.CopyBuffer(crc, io.NewSectionReader(file, 0, size-int64(footerSize)), make([]byte, min(size, copyBytes))); err != nil {
		return index, err
	}
	if _, err := binary.Decode(tail, binary.LittleEndian, &index); err != nil || index.Documents > MaxField || !bytes.Equal(end, footer(crc.Sum32())) {
		return index, errDamagedIndex
	}
	return index, nil
}

// OpenPiece checks a file that [Piece.WriteTo] wrote, so that it can be merged. Only its
// strings are decompressed. The rest stays in the file, which must not change while
// the piece, or one merged from it, is in use. Any other DocBin gives [ErrNoIndex].
func OpenPiece(file io.ReaderAt, size int64) (*Piece, error) {
	index, err := readIndex(file, size)
	if err != nil {
		return nil, err
	}
	header, err := ReadHeader(file, size)
	if err != nil {
		return nil, err
	}
	p := &Piece{attrs: header.Attrs(), documents: int(index.Documents)}
	limit := uint64(size)
	for n, entry := range index.Payloads {
		if entry.Offset > limit || entry.Size > limit-entry.Offset || entry.PlainSize > MaxField {
			return nil, errDamagedIndex
		}
		payload := io.NewSectionReader(file, int64(entry.Offset), int64(entry.Size))
		if n != stringsPayload {
			p.columns[n] = deflated{[]part{{file: payload}}, int64(entry.PlainSize), entry.Adler}
			continue
		}
		set, ok := readStringSet(payload, index.Strings)
		if !ok {
			return nil, errDamagedIndex
		}
		p.strings = []stringSet{set}
	}
	return p, nil
}

func readStringSet(payload *io.SectionReader, count uint64) (set stringSet, ok bool) {
	d := newDecoder(bufio.NewReader(flate.NewReader(bufio.NewReaderSize(payload, int(min(payload.Size(), copyBytes))))))
	var text, previous []byte
	for range count {
		var err error
		if text, err = d.bytes(text[:0]); err != nil || bytes.Compare(text, previous) <= 0 {
			return nil, false
		}
		set = set.add(view.String(text))
		text, previous = previous, text
	}
	return set, true
}

// UnmarshalBinary opens any file that [Read] takes. One that lacks an index is compressed anew.
func (p *Piece) UnmarshalBinary(data []byte) error {
	file, size := bytes.NewReader(data), int64(len(data))
	opened, err := OpenPiece(file, size)
	if errors.Is(err, ErrNoIndex) {
		opened, err = rebind(file, size)
	}
	if err != nil {
		return err
	}
	for _, c := range opened.columns {
		for i, p := range c.parts {
			if p.file != nil {
				_, offset, size := p.file.Outer()
				c.parts[i] = part{memory: bytes.Clone(data[offset:][:size])}
			}
		}
	}
	*p = *opened
	return nil
}

func rebind(file io.ReaderAt, size int64) (*Piece, error) {
	header, err := ReadHeader(file, size)
	if err != nil {
		return nil, err
	}
	pieces := []*Piece{{attrs: header.Attrs()}}
	for batch, err := range Read(file, size, "") {
		var piece *Piece
		if err == nil {
			piece, err = Bind(batch)
		}
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, piece)
	}
	return Merge(pieces...)
}
