package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/corpuspack/corpuspack/internal/view"
)

// Each column of a row group is one data page of version 1, with its values in the encoding PLAIN. The library's own
// reader allocates whatever a page's header says, and its writer has no place for the index.
//
// In a column of lists, each entry has two levels. The repetition level is 0 at the start of a row, and otherwise the depth of
// the list that goes on. The definition level is 0 for null, the depth of a list that is empty, or else one more than that.

// A pageWriter collects the values of one column.
type pageWriter struct {
	repetitions, definitions levelWriter
	entries                  int64 // in a column of lists
	values                   []byte
	booleans                 int
}

// list enters the levels of a list of n elements, at depth 1 or 2. The first entry gets the given repetition level.
func (p *pageWriter) list(depth, repetition byte, n int) {
	p.repetitions.add(repetition, 1)
	if n == 0 {
		p.definitions.add(depth, 1)
		p.entries++
		return
	}
	p.repetitions.add(depth, n-1)
	p.definitions.add(depth+1, n)
	p.entries += int64(n)
}

// null enters a row that has no list.
func (p *pageWriter) null() { p.list(0, 0, 0) }

func (p *pageWriter) string(s string) {
	p.values = append(littleEndian.AppendUint32(p.values, uint32(len(s))), s...)
}

func (p *pageWriter) number(n int32) { p.values = littleEndian.AppendUint32(p.values, uint32(n)) }

func (p *pageWriter) float(f float64) {
	p.values = littleEndian.AppendUint64(p.values, math.Float64bits(f))
}

func (p *pageWriter) boolean(b bool) {
	if p.booleans%8 == 0 {
		p.values = append(p.values, 0)
	}
	if b {
		p.values[len(p.values)-1] |= 1 << (p.booleans % 8)
	}
	p.booleans++
}

// appendPage appends the page's header and its compressed body.
func (p *pageWriter) appendPage(dst []byte, rows int64) ([]byte, chunk, error) {
	body, count := p.values, rows
	if p.entries > 0 {
		body, count = append(p.definitions.appendTo(p.repetitions.appendTo(nil)), p.values...), p.entries
	}
	compressed := compress(nil, body)
	if size := max(len(body), len(compressed)); size > math.MaxInt32 || count > math.MaxInt32 {
		return nil, chunk{}, fmt.Errorf("a column needs %d bytes, and a page of Parquet holds under 2 GiB; cut long documents with --max-tokens", size)
	}
	header, err := thrift.Marshal(&thrift.CompactProtocol{}, &format.PageHeader{
		Type:                 format.DataPage,
		UncompressedPageSize: int32(len(body)),
		CompressedPageSize:   int32(len(compressed)),
		CRC:                  int32(crc32.ChecksumIEEE(compressed)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(count), Encoding: format.Plain, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		}),
	})
	c := chunk{Bytes: int64(len(header) + len(compressed)), Plain: int64(len(header) + len(body)), Values: count}
	return append(append(dst, header...), compressed...), c, err
}

// A levelWriter stores levels as runs of equal ones.
type levelWriter struct {
	runs  []byte
	level byte
	count int // of the run that is open
}

func (w *levelWriter) add(level byte, count int) {
	if level != w.level && count > 0 {
		w.endRun()
		w.level = level
	}
	w.count += count
}

func (w *levelWriter) endRun() {
	if w.count > 0 {
		w.runs = append(binary.AppendUvarint(w.runs, uint64(w.count)<<1), w.level)
		w.count = 0
	}
}

func (w *levelWriter) appendTo(dst []byte) []byte {
	w.endRun()
	return append(littleEndian.AppendUint32(dst, uint32(len(w.runs))), w.runs...)
}

var errPage = errors.New("a page does not hold the values of its rows")

// A pageReader reads what a pageWriter has written. Past the end of its data it gives zeros, and sets failed.
type pageReader struct {
	repetitions, definitions levelReader
	values                   []byte // that are still to be read
	booleans                 int
	bits                     byte
	failed                   bool
}

func newPageReader(page []byte, c chunk, isInList bool) (*pageReader, error) {
	reader := (&thrift.CompactProtocol{}).NewReaderFromBytes(page)
	var header struct {
		Plain int32 `thrift:"2,required"`
	}
	err := thrift.NewDecoder(reader).Decode(&header)
	if err != nil || header.Plain < 0 || int64(reader.BytesRead())+int64(header.Plain) != c.Plain {
		return nil, errors.New("a page's header does not fit the index")
	}
	body, err := decompress(page[reader.BytesRead():], int64(header.Plain))
	return readerOfBody(body, isInList), err
}

func readerOfBody(body []byte, isInList bool) *pageReader {
	p := &pageReader{values: body}
	if isInList {
		p.repetitions.runs = p.bytes()
		p.definitions.runs = p.bytes()
	}
	return p
}

// list returns the length of the next list at depth 1 or 2, and whether it is there at all.
func (p *pageReader) list(depth byte) (n int, present bool) {
	p.repetitions.next()
	definition, ok := p.definitions.next()
	p.failed = p.failed || !ok
	if definition <= depth {
		return 0, definition > 0
	}
	for n = 1; p.repetitions.peek() == depth; n++ {
		if n > 8*len(p.values)+8 { // each value takes at least a bit
			p.failed = true
			return 0, false
		}
		p.repetitions.next()
		p.definitions.next()
	}
	return n, true
}

func (p *pageReader) take(size uint32) []byte {
	if int64(size) > int64(len(p.values)) {
		p.failed, p.values = true, nil
		return make([]byte, min(size, 8))
	}
	taken := p.values[:size]
	p.values = p.values[size:]
	return taken
}

func (p *pageReader) bytes() []byte { return p.take(uint32(p.number())) }

// string returns a view of the page.
func (p *pageReader) string() string { return view.String(p.bytes()) }

func (p *pageReader) number() int32 { return int32(littleEndian.Uint32(p.take(4))) }

func (p *pageReader) float() float64 { return math.Float64frombits(littleEndian.Uint64(p.take(8))) }

func (p *pageReader) boolean() bool {
	if p.booleans%8 == 0 {
		p.bits = p.take(1)[0]
	}
	b := p.bits>>(p.booleans%8)&1 == 1
	p.booleans++
	return b
}

// A levelReader reads runs of levels.
type levelReader struct {
	runs  []byte
	level byte
	left  uint64 // of the run that is open
}

// peek returns the next level, or 0 if there is none.
func (r *levelReader) peek() byte {
	if r.left == 0 {
		header, size := binary.Uvarint(r.runs)
		if size <= 0 || size == len(r.runs) || header < 2 || header%2 == 1 {
			return 0
		}
		r.left, r.level, r.runs = header>>1, r.runs[size], r.runs[size+1:]
	}
	return r.level
}

func (r *levelReader) next() (level byte, ok bool) {
	if level = r.peek(); r.left == 0 {
		return 0, false
	}
	r.left--
	return level, true
}
