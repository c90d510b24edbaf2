package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

func open(data io.ReaderAt, size int64) (*parquet.File, error) {
	if err := checkFooter(data, size); err != nil {
		return nil, err
	}
	options := []parquet.FileOption{parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64 << 10)}
	file, err := parquet.OpenFile(data, size, options...)
	if err != nil || !forgetNullTypes(file.Metadata()) {
		return file, err
	}
	footer, err := thrift.Marshal(&thrift.CompactProtocol{}, file.Metadata())
	if err != nil {
		return nil, err
	}
	footer = append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), Magic...)
	return parquet.OpenFile(withFooter{io.NewSectionReader(data, 0, size), bytes.NewReader(footer)}, size+int64(len(footer)), options...)
}

// checkFooter comes first because the library allocates what the footer's length says.
func checkFooter(file io.ReaderAt, size int64) error {
	var end [8]byte
	if _, err := file.ReadAt(end[:], max(size-8, 0)); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if string(end[4:]) != Magic || int64(binary.LittleEndian.Uint32(end[:])) > size {
		return errors.New("it has no footer")
	}
	return nil
}

// forgetNullTypes reports whether there were any. The library fails on columns of that type,
// which pyarrow gives to those that have no values. As the integers they are stored as, it reads them.
func forgetNullTypes(metadata *format.FileMetaData) (found bool) {
	for i := range metadata.Schema {
		if _, isNull := metadata.Schema[i].LogicalType.Value.(*format.NullType); isNull {
			metadata.Schema[i].LogicalType = format.LogicalType{}
			found = true
		}
	}
	return found
}

// A withFooter is a file with a second footer after its own. No read spans the two.
type withFooter struct {
	file   *io.SectionReader
	footer io.ReaderAt
}

func (f withFooter) ReadAt(p []byte, offset int64) (int, error) {
	if offset < f.file.Size() {
		return f.file.ReadAt(p, offset)
	}
	return f.footer.ReadAt(p, offset-f.file.Size())
}

// leaves returns the footer's description of each column that holds values.
func leaves(metadata *format.FileMetaData) (elements []format.SchemaElement) {
	for _, element := range metadata.Schema[1:] {
		if element.NumChildren.V == 0 {
			elements = append(elements, element)
		}
	}
	return elements
}
