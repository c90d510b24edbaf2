package parquet

import (
	"cmp"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A length up to harmless need not agree with the footer, whose totals not every writer gets right.
const harmless = 1 << 20

const maxPageHeaderBytes = 16 << 20

var errPageHeader = errors.New("a page's header does not fit its column")

// checkPages compares the headers of a column's pages with the footer, since the library allocates whatever they say.
func checkPages(file *io.SectionReader, column *format.ColumnMetaData) error {
	offset := cmp.Or(column.DictionaryPageOffset, column.DataPageOffset)
	for left := column.NumValues; left > 0; {
		header, length, err := readPageHeader(file, offset)
		if err != nil {
			return err
		}
		offset += length + int64(header.CompressedPageSize)
		values := int64(cmp.Or(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues))
		if header.CompressedPageSize < 0 || offset > file.Size() || values < 0 || values > max(left, harmless) ||
			int64(header.UncompressedPageSize) > max(column.TotalUncompressedSize, harmless) ||
			header.DictionaryPageHeader.V.NumValues > max(header.UncompressedPageSize, harmless) {
			return errPageHeader
		}
		left -= values
	}
	return nil
}

// readPageHeader tries more and more bytes, since nothing says how long a header is.
func readPageHeader(file *io.SectionReader, offset int64) (header format.PageHeader, length int64, err error) {
	for size := int64(256); size <= maxPageHeaderBytes && offset >= 0 && offset < file.Size(); size *= 16 {
		data := make([]byte, min(size, file.Size()-offset))
		if n, err := file.ReadAt(data, offset); n < len(data) {
			return header, 0, err
		}
		reader := (&thrift.CompactProtocol{}).NewReaderFromBytes(data)
		if thrift.NewDecoder(reader).Decode(&header) == nil {
			return header, int64(reader.BytesRead()), nil
		} else if int64(len(data)) < size {
			break
		}
	}
	return header, 0, errPageHeader
}
