package parquet

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A plainFile is what the library reads in place of the real file: one row group, whose pages are checked and
// decompressed already. The library decodes pages only from a file. Given the real one, it would allocate whatever
// a damaged header says, refuse some sound pages, and take the first row group's codecs for those of all.
//
// The file is divided into regions of one size. Each column has one, which can only be read in order, and the footer comes last.
type plainFile struct {
	columns []pageReader // of the row group that is being read
	footer  []byte
}

// regionSize is more than any column of a row group holds.
const regionSize = 1 << 44

// openPlain returns a file without pages, and the library's view of it.
func openPlain(f *footer) (*plainFile, *parquet.File, error) {
	group := format.RowGroup{NumRows: 1}
	for i, leaf := range f.leaves() {
		pages := format.ColumnMetaData{Type: leaf.Type.V, DataPageOffset: int64(i) * regionSize, TotalCompressedSize: regionSize}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: pages})
	}
	encoded, err := thrift.Marshal(&thrift.CompactProtocol{}, &format.FileMetaData{Schema: readableSchema(f.Schema), RowGroups: []format.RowGroup{group}})
	if err != nil {
		return nil, nil, err
	}
	plain := &plainFile{columns: make([]pageReader, len(group.Columns))}
	plain.footer = append(binary.LittleEndian.AppendUint32(encoded, uint32(len(encoded))), Magic...)
	size := int64(len(plain.columns))*regionSize + int64(len(plain.footer))
	file, err := parquet.OpenFile(plain, size, parquet.SkipMagicBytes(true), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	return plain, file, err
}

// readableSchema drops the logical type that pyarrow gives to a column without values.
// The library fails on such a column, but reads it as the integers that it is stored as.
func readableSchema(schema []format.SchemaElement) []format.SchemaElement {
	schema = slices.Clone(schema)
	for i := range schema {
		if _, isNull := schema[i].LogicalType.Value.(*format.NullType); isNull {
			schema[i].LogicalType = format.LogicalType{}
		}
	}
	return schema
}

// startGroup makes the columns those of a row group of the real file.
func (f *plainFile) startGroup(file *io.SectionReader, group rowGroup) error {
	if len(group.Columns) != len(f.columns) || group.NumRows < 0 {
		return errors.New("a row group does not fit the schema")
	}
	for i, chunk := range group.Columns {
		if chunk.FilePath != "" {
			return unsupportedError("this is a Parquet summary file, which only describes the rows of other files; give those, or their folder")
		}
		f.columns[i].reset(file, chunk.MetaData)
	}
	return nil
}

func (f *plainFile) ReadAt(p []byte, offset int64) (int, error) {
	region, offset := int(offset/regionSize), offset%regionSize
	if region == len(f.columns) {
		return copy(p, f.footer[offset:]), nil
	}
	column := &f.columns[region]
	if offset != column.given {
		return 0, errors.New("a column's dictionary is missing") // for which alone the library goes back
	}
	n, err := io.ReadFull(column, p)
	if err != nil {
		err = column.err // as it is, since the end of the pages is no fault
	}
	return n, err
}
