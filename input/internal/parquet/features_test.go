package parquet_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/corpuspack/corpuspack/input/internal/parquet"
)

// A page is the only one of a row group, and holds one row of an optional string.
type page struct {
	codec  format.CompressionCodec
	header format.PageHeader
	body   []byte
}

// plainBody has the levels of a value that is there, and the value "abc".
var plainBody = []byte("\x02\x00\x00\x00\x02\x01" + "\x03\x00\x00\x00abc")

func pageV1(codec format.CompressionCodec, body []byte) page {
	data := format.DataPageHeader{NumValues: 1, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE}
	return page{codec, format.PageHeader{UncompressedPageSize: int32(len(plainBody)), DataPageHeader: thrift.New(data)}, body}
}

func inLZ4(plain []byte) []byte {
	block := make([]byte, lz4.CompressBlockBound(len(plain)))
	size, _ := lz4.CompressBlock(plain, block, nil)
	return block[:size]
}

// hadoopFrame has a block for each part.
func hadoopFrame(parts ...[]byte) []byte {
	frame := binary.BigEndian.AppendUint32(nil, uint32(len(slices.Concat(parts...))))
	for _, part := range parts {
		frame = append(binary.BigEndian.AppendUint32(frame, uint32(len(inLZ4(part)))), inLZ4(part)...)
	}
	return frame
}

// A bareKey is an entry of metadata without a value, which the library's type cannot write.
type bareKey struct {
	Key string `thrift:"1,required"`
}

type fileMetaData struct {
	Schema     []format.SchemaElement     `thrift:"2,required"`
	RowGroups  []format.RowGroup          `thrift:"4,required"`
	Keys       []bareKey                  `thrift:"5,optional"`
	Encryption format.EncryptionAlgorithm `thrift:"8,optional"`
}

func fileOf(t testing.TB, edit func(*fileMetaData), pages ...page) []byte {
	t.Helper()
	marshal := func(value any) []byte {
		data, err := thrift.Marshal(&thrift.CompactProtocol{}, value)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	file := []byte(parquet.Magic)
	footer := fileMetaData{Schema: []format.SchemaElement{
		{Name: "root", NumChildren: thrift.New[int32](1)},
		{Name: "text", Type: thrift.New(format.ByteArray), RepetitionType: thrift.New(format.Optional)},
	}}
	for _, p := range pages {
		chunk := format.ColumnMetaData{Type: format.ByteArray, Codec: p.codec, NumValues: 1, DataPageOffset: int64(len(file))}
		footer.RowGroups = append(footer.RowGroups, format.RowGroup{NumRows: 1, Columns: []format.ColumnChunk{{MetaData: chunk}}})
		p.header.CompressedPageSize = int32(len(p.body))
		file = slices.Concat(file, marshal(&p.header), p.body)
	}
	if edit != nil {
		edit(&footer)
	}
	encoded := marshal(&footer)
	return append(binary.LittleEndian.AppendUint32(append(file, encoded...), uint32(len(encoded))), parquet.Magic...)
}

func readRows(file []byte) (rows string, err error) {
	scanner, err := parquet.NewScanner(bytes.NewReader(file), int64(len(file)), 1000)
	if err != nil {
		return "", err
	}
	defer scanner.Close()
	for {
		row, _, err := scanner.Next()
		if errors.Is(err, io.EOF) && errors.Unwrap(err) == nil {
			return rows, nil
		} else if err != nil {
			return rows, err
		}
		rows += string(row)
	}
}

func TestUnusualFilesAreRead(t *testing.T) {
	const row = `{"text":"abc"}`
	plain := pageV1(format.Uncompressed, plainBody)
	onlyLevels := format.DataPageHeaderV2{NumValues: 1, NumNulls: 1, NumRows: 1, DefinitionLevelsByteLength: 2}
	emptyV2 := page{format.Snappy, format.PageHeader{Type: format.DataPageV2, UncompressedPageSize: 2, DataPageHeaderV2: thrift.New(onlyLevels)}, []byte{2, 0}}
	for _, c := range []struct {
		name string
		file []byte
		want string
	}{
		{"LZ4 without frames", fileOf(t, nil, pageV1(format.Lz4, inLZ4(plainBody))), row},
		{"LZ4 in two frames", fileOf(t, nil, pageV1(format.Lz4, append(hadoopFrame(plainBody[:5]), hadoopFrame(plainBody[5:])...))), row},
		{"LZ4 in two blocks", fileOf(t, nil, pageV1(format.Lz4, hadoopFrame(plainBody[:5], plainBody[5:]))), row},
		{"an empty page of version 2", fileOf(t, nil, emptyV2), `{"text":null}`},
		{"a key without a value", fileOf(t, func(f *fileMetaData) { f.Keys = []bareKey{{"key"}} }, plain), row},
		{"a codec for each row group", fileOf(t, nil, plain, pageV1(format.Snappy, snappy.Encode(nil, plainBody))), row + row},
	} {
		if got, err := readRows(c.file); got != c.want || err != nil {
			t.Errorf("%s: got %s, %v", c.name, got, err)
		}
	}
}

func TestAMissingFeatureIsNotDamage(t *testing.T) {
	plain := pageV1(format.Uncompressed, plainBody)
	newer := plain
	newer.header.DataPageHeader.V.Encoding = 30
	for want, file := range map[string][]byte{
		"LZO compression":                 fileOf(t, nil, pageV1(format.LZO, plainBody)),
		"a newer compression (number 20)": fileOf(t, nil, pageV1(20, plainBody)),
		"a newer encoding (number 30)":    fileOf(t, nil, newer),
		"is encrypted":                    fileOf(t, func(f *fileMetaData) { f.Encryption.Value = &format.AesGcmV1{} }, plain),
		"summary file":                    fileOf(t, func(f *fileMetaData) { f.RowGroups[0].Columns[0].FilePath = "part.0.parquet" }, plain),
	} {
		if _, err := readRows(file); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "damaged") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestADamagedPageIsRefused(t *testing.T) {
	wrongSum := pageV1(format.Uncompressed, plainBody)
	wrongSum.header.CRC = 1
	for _, p := range []page{
		wrongSum, pageV1(format.Lz4Raw, []byte("\x0F\xFF\xFF")), pageV1(format.Lz4, hadoopFrame(plainBody[1:])),
		pageV1(format.Snappy, []byte("\xFF\xFF\xFF\x7F")), pageV1(format.Gzip, []byte("\x1F\x8B")),
	} {
		if _, err := readRows(fileOf(t, nil, p)); !strings.Contains(fmt.Sprint(err), "damaged") {
			t.Errorf("%v: got %v", p.codec, err)
		}
	}
}
