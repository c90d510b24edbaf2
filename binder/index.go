package binder

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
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

func (e payloadEntry) liesWithin(fileSize int64) bool {
	return e.Offset <= uint64(fileSize) && e.Size <= uint64(fileSize)-e.Offset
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

// hasIndex reports whether a file ends in an index. One of another version is an error: every version ends with its number and the magic.
func hasIndex(file io.ReaderAt, size int64) (bool, error) {
	var end [4 + len(indexMagic)]byte
	if size < int64(len(end)) {
		return false, nil
	}
	if _, err := io.ReadFull(io.NewSectionReader(file, size-int64(len(end)), size), end[:]); err != nil {
		return false, err
	}
	if string(end[4:]) != indexMagic {
		return false, nil
	}
	if version := binary.LittleEndian.Uint32(end[:]); version != indexVersion {
		return false, fmt.Errorf("the DocBin's index has version %d, and this build reads version %d; use a newer corpuspack", version, indexVersion)
	}
	return true, nil
}

func readIndex(file io.ReaderAt, size int64) (index fileIndex, err error) {
	indexed, err := hasIndex(file, size)
	if err != nil {
		return index, err
	}
	if !indexed || size < int64(indexSize) {
		return index, ErrNoIndex
	}
	tail := make([]byte, indexSize)
	if _, err := io.ReadFull(io.NewSectionReader(file, size-int64(indexSize), size), tail); err != nil {
		return index, err
	}
	end := tail[indexSize-footerSize:]
	crc := crc32.New(castagnoli)
	if _, err := io.CopyBuffer(crc, io.NewSectionReader(file, 0, size-int64(footerSize)), make([]byte, min(size, copyBytes))); err != nil {
		return index, err
	}
	_, err = binary.Decode(tail, binary.LittleEndian, &index)
	if err != nil || index.Documents > MaxField || !bytes.Equal(end, footer(crc.Sum32())) {
		return index, errDamagedIndex
	}
	return index, nil
}

// indexedRows is a file from the start of its compressed rows, and from their end.
type indexedRows struct {
	rows, after *io.SectionReader
	plainSize   int64
}

// findRows returns where the compressed rows are, if the file has an index that matches all its bytes.
// Otherwise it returns nil, and the file can still be read as one stream.
func findRows(file io.ReaderAt, size int64) (*indexedRows, error) {
	index, err := readIndex(file, size)
	entry := index.Payloads[tokensColumn]
	switch {
	case errors.Is(err, ErrNoIndex) || errors.Is(err, errDamagedIndex):
		return nil, nil
	case err != nil || !entry.liesWithin(size):
		return nil, err
	}
	start, end := int64(entry.Offset), int64(entry.Offset+entry.Size)
	return &indexedRows{io.NewSectionReader(file, start, size-start), io.NewSectionReader(file, end, size-end), int64(entry.PlainSize)}, nil
}
