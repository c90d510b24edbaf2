package binder

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/klauspost/compress/flate"
	"github.com/vmihailenco/msgpack/v5"
)

const (
	indexVersion = 1
	indexMagic   = "CPDB"
	footerSize   = 4 + 4 + len(indexMagic)

	stringsPayload = int(columnCount) // it follows the columns
)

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

// HasIndex reports whether a file ends as those that [Piece.WriteTo] writes do.
func HasIndex(file []byte) bool { return bytes.HasSuffix(file, []byte(indexMagic)) }

var errDamagedIndex = errors.New("the DocBin does not match its index; copy it again, or run the job that made it again")

// UnmarshalBinary opens a file that [Piece.WriteTo] wrote, so that it can be
// merged. Only its string list is decompressed.
func (p *Piece) UnmarshalBinary(file []byte) error {
	var index fileIndex
	indexStart, footerStart := len(file)-footerSize-binary.Size(index), len(file)-footerSize
	if indexStart < 0 || !HasIndex(file) {
		return errors.New("the DocBin has no index, so it is cut short or was not written by corpuspack; read its documents and bind them anew")
	}
	if version := binary.LittleEndian.Uint32(file[footerStart+4:]); version != indexVersion {
		return fmt.Errorf("the DocBin's index has version %d, and this build reads version %d; use a newer corpuspack", version, indexVersion)
	}
	if !bytes.Equal(file[footerStart:], footer(crc32.Checksum(file[:footerStart], castagnoli))) {
		return errDamagedIndex
	}
	if _, err := binary.Decode(file[indexStart:], binary.LittleEndian, &index); err != nil || index.Documents > MaxField {
		return errDamagedIndex
	}

	opened := Piece{documents: int(index.Documents), strings: make([]stringSet, 1)}
	for n, entry := range index.Payloads {
		if entry.Offset > uint64(indexStart) || entry.Size > uint64(indexStart)-entry.Offset || entry.PlainSize > MaxField {
			return errDamagedIndex
		}
		payload := file[entry.Offset:][:entry.Size]
		if n != stringsPayload {
			opened.columns[n] = deflated{[][]byte{bytes.Clone(payload)}, int64(entry.PlainSize), entry.Adler}
			continue
		}
		decoder := msgpack.NewDecoder(flate.NewReader(bytes.NewReader(payload)))
		previous := ""
		for range index.Strings {
			text, err := decoder.DecodeString()
			if err != nil || text <= previous {
				return errDamagedIndex
			}
			opened.strings[0], previous = opened.strings[0].add(text), text
		}
	}
	*p = opened
	return nil
}
