package parquet

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A footer has what is needed of a file's metadata to read all its rows. The library's own
// type has every field, and insists on some that the format makes optional.
type footer struct {
	Schema     thrift.Slice[format.SchemaElement] `thrift:"2,required"`
	RowGroups  thrift.Slice[rowGroup]             `thrift:"4,required"`
	Metadata   thrift.Slice[keyValue]             `thrift:"5,optional"`
	Encryption format.EncryptionAlgorithm         `thrift:"8,optional"`
}

type keyValue struct {
	Key   string `thrift:"1,optional"`
	Value string `thrift:"2,optional"`
}

type rowGroup struct {
	Columns thrift.Slice[columnChunk] `thrift:"1,required"`
	NumRows int64                     `thrift:"3,required"`
}

type columnChunk struct {
	FilePath string        `thrift:"1,optional"` // if the pages are in another file
	MetaData chunkMetaData `thrift:"3,optional"`
}

type chunkMetaData struct {
	Codec                 format.CompressionCodec `thrift:"4,required"`
	NumValues             int64                   `thrift:"5,required"`
	TotalUncompressedSize int64                   `thrift:"6,required"`
	DataPageOffset        int64                   `thrift:"9,required"`
	DictionaryPageOffset  int64                   `thrift:"11,optional"`
}

var errEncrypted = unsupportedError("the Parquet file is encrypted; read it with its keys, and write it again without encryption")

func readFooter(file *io.SectionReader) (*footer, error) {
	var end [8]byte // the footer's length, and the magic
	if _, err := file.ReadAt(end[:], max(file.Size()-8, 0)); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(end[:]))
	if string(end[4:]) == EncryptedMagic {
		return nil, errEncrypted
	} else if string(end[4:]) != Magic || length > file.Size()-8 {
		return nil, errors.New("it has no footer")
	}
	data := make([]byte, length)
	if n, err := file.ReadAt(data, file.Size()-8-length); n < len(data) {
		return nil, err
	}
	f := &footer{}
	if err := thrift.NewDecoder((&thrift.CompactProtocol{}).NewReaderFromBytes(data)).Decode(f); errors.Is(err, io.EOF) {
		return nil, errors.New("its footer is empty")
	} else if err != nil {
		return nil, err
	}
	if f.Encryption.Value != nil {
		return nil, errEncrypted
	}
	return f, nil
}

// leaves returns the description of each column that holds values.
func (f *footer) leaves() (elements []format.SchemaElement) {
	for _, element := range f.Schema {
		if element.Type.Valid {
			elements = append(elements, element)
		}
	}
	return elements
}
