package parquet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// maxUnchecked is the greatest length in a page's header that is not compared with the footer. Some writers get the
// footer's totals wrong, and so small a length is safe to allocate.
const maxUnchecked = 1 << 20

const maxPageHeaderBytes = 16 << 20

var errPageHeader = errors.New("a page's header does not fit its column")

// A pageReader gives the pages of one column of a row group, as they would be stored without compression.
type pageReader struct {
	file       *io.SectionReader
	chunk      chunkMetaData
	offset     int64 // of the next page in the file
	valuesLeft int64
	given      int64 // bytes
	err        error

	header, body  bytes.Reader // what is left of the present page
	stored, plain []byte       // the page before and after decompression
}

func (r *pageReader) reset(file *io.SectionReader, chunk chunkMetaData) {
	offset := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
	*r = pageReader{file: file, chunk: chunk, offset: offset, valuesLeft: chunk.NumValues, stored: r.stored, plain: r.plain}
}

func (r *pageReader) Read(p []byte) (n int, err error) {
	for r.err == nil && r.header.Len()+r.body.Len() == 0 {
		r.err = r.nextPage()
	}
	switch {
	case r.err != nil:
		return 0, r.err
	case r.header.Len() > 0:
		n, err = r.header.Read(p)
	default:
		n, err = r.body.Read(p)
	}
	r.given += int64(n)
	return n, err
}

// nextPage reads, checks and decompresses a page. It leaves nothing to read if the page holds no values.
func (r *pageReader) nextPage() error {
	if r.valuesLeft <= 0 {
		return io.EOF
	}
	header, length, err := readPageHeader(r.file, r.offset)
	if err != nil {
		return err
	}
	start := r.offset + length
	r.offset = start + int64(header.CompressedPageSize)
	values := int64(cmp.Or(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues))
	if !r.fits(&header, values) {
		return errPageHeader
	}
	r.valuesLeft -= values
	if values == 0 && header.Type != format.DictionaryPage {
		return nil
	}
	if err := checkEncodings(&header); err != nil {
		return err
	}
	r.stored = resize(r.stored, header.CompressedPageSize)
	if n, err := r.file.ReadAt(r.stored, start); n < len(r.stored) {
		return err
	}
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(r.stored) {
		return errors.New("a page's checksum is wrong")
	}
	body, err := r.decompress(&header)
	if err != nil {
		return err
	}
	header.CRC, header.CompressedPageSize = 0, int32(len(body))
	encoded, err := thrift.Marshal(&thrift.CompactProtocol{}, &header)
	r.header.Reset(encoded)
	r.body.Reset(body)
	return err
}

// fits compares the lengths in a header with the file and its footer, before anything is allocated by them.
func (r *pageReader) fits(header *format.PageHeader, values int64) bool {
	isInFile := header.CompressedPageSize >= 0 && r.offset <= r.file.Size()
	valuesFit := values >= 0 && values <= max(r.valuesLeft, maxUnchecked)
	sizeFits := header.UncompressedPageSize >= 0 && int64(header.UncompressedPageSize) <= max(r.chunk.TotalUncompressedSize, maxUnchecked)
	dictionaryFits := header.DictionaryPageHeader.V.NumValues <= max(header.UncompressedPageSize, maxUnchecked)
	return isInFile && valuesFit && sizeFits && dictionaryFits
}

func (r *pageReader) decompress(header *format.PageHeader) ([]byte, error) {
	v2 := &header.DataPageHeaderV2.V
	// A page of version 2 starts with its levels, which are never compressed. If all its values are null, nothing need follow.
	levels := int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
	isStoredPlain := r.chunk.Codec == format.Uncompressed || v2.IsCompressed.Valid && !v2.IsCompressed.V
	if isStoredPlain || levels == len(r.stored) {
		return r.stored, nil
	} else if levels < 0 || levels > min(len(r.stored), int(header.UncompressedPageSize)) {
		return nil, errPageHeader
	}
	r.plain = resize(r.plain, header.UncompressedPageSize)
	copy(r.plain, r.stored[:levels])
	return r.plain, decompress(r.chunk.Codec, r.plain[levels:], r.stored[levels:])
}

func resize(buffer []byte, size int32) []byte { return slices.Grow(buffer[:0], int(size))[:size] }

// checkEncodings refuses the encodings that the library lacks.
func checkEncodings(header *format.PageHeader) error {
	if encoding := max(header.DataPageHeader.V.Encoding, header.DataPageHeaderV2.V.Encoding); encoding > format.ByteStreamSplit {
		return errFeature(fmt.Sprintf("a newer encoding (number %d)", encoding))
	}
	return nil
}

// readPageHeader returns a header and its length. It tries more and more bytes, since nothing says how long a header is.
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
