package binder

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/corpuspack/corpuspack/internal/spill"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// An outline is what a first pass keeps of a DocBin: its strings, where its rows are,
// and its other columns, which are small beside the rows and go to a spill buffer.
type outline struct {
	Header
	rowsOffset int64 // in the decompressed stream
	strings    *vocab.StringStore
	spilled    spill.Buffer
	columns    [columnCount]spilledColumn
}

type spilledColumn struct {
	start, end int64
	entries    int64 // if it is an array
	present    bool
}

func (o *outline) read(s *stream) error {
	o.strings = vocab.NewStringStore()
	o.strings.AddSymbols()
	if err := s.eachField(func(key string) error { return o.readField(s, key) }); errors.Is(err, spill.Err) {
		return err
	} else if err != nil {
		return s.damagedHere(err)
	}
	if err := s.checkEnd(); err != nil {
		return err
	}
	if err := o.finish(); err != nil {
		return err
	}
	return o.check()
}

func (o *outline) readField(s *stream, key string) (err error) {
	switch c := column(slices.Index(columnKeys[:], key)); {
	case key == "attrs":
		return o.readAttrs(s)
	case key == "strings":
		var text []byte
		return s.each(func() (err error) {
			text, err = s.textInto(text)
			o.strings.Add(view.String(text))
			return err
		})
	case c == tokensColumn:
		if o.rowsSize, err = s.binarySize(); err != nil {
			return err
		}
		o.rowsOffset = s.offset()
		return s.skipRows(o.rowsSize)
	case c > tokensColumn:
		o.columns[c] = spilledColumn{start: o.spilled.Size(), present: true}
		err = o.spill(s, c)
		o.columns[c].end = o.spilled.Size()
		return err
	default:
		return s.skip(0)
	}
}

func (o *outline) spill(s *stream, c column) error {
	if c.isBinary() {
		size, err := s.binarySize()
		if err != nil {
			return err
		}
		return s.copy(&o.spilled, size)
	}
	count, err := s.DecodeArrayLen()
	var entry []byte
	for kept := &o.columns[c].entries; err == nil && *kept < int64(count); {
		buffered, _ := s.plain.Peek(s.plain.Buffered())
		size, entries := simpleEntries(buffered, int64(count)-*kept)
		if entries > 0 {
			_, err = o.spilled.Write(buffered[:size])
			_, _ = s.plain.Discard(size)
		} else if entry, err = s.raw(entry[:0]); err == nil {
			_, err = o.spilled.Write(entry)
		}
		*kept += max(entries, 1)
	}
	return err
}

// simpleEntries measures the entries, up to a limit, that some bytes start with and whose ends can be found without decoding them.
func simpleEntries(data []byte, limit int64) (size int, count int64) {
	for ; count < limit && size+len(knownSpaces) <= len(data); count++ {
		switch next := data[size:]; {
		case next[0] == emptyMap[0]:
			size++
		case next[0] == msgpcode.Bin8 && 2+int(next[1]) <= len(next):
			size += 2 + int(next[1])
		case string(next[:len(knownSpaces)]) == knownSpaces:
			size += len(knownSpaces)
		default:
			return size, count
		}
	}
	return size, count
}

// cursor reads a column other than the rows from its start.
func (o *outline) cursor(c column) (*bufio.Reader, error) {
	section, err := o.spilled.Section(o.columns[c].start, o.columns[c].end)
	return bufio.NewReaderSize(section, int(min(section.Size(), 64<<10))), err
}

func (o *outline) size(c column) int64 { return o.columns[c].end - o.columns[c].start }

func (o *outline) documents() int64 { return o.size(lengthsColumn) / 4 }

func readLength(lengths *bufio.Reader) (int, error) {
	length, err := lengths.Peek(4)
	if err != nil {
		return 0, err
	}
	_, err = lengths.Discard(4)
	return int(binary.LittleEndian.Uint32(length)), err
}

// check catches what spaCy lets pass: with wrong lengths it drops tokens silently.
func (o *outline) check() error {
	lengths, err := o.cursor(lengthsColumn)
	var tokens int64
	for doc := int64(0); doc < o.documents() && err == nil; doc++ {
		var length int
		length, err = readLength(lengths)
		tokens += int64(length)
	}
	switch {
	case err != nil:
		return err
	case !o.columns[lengthsColumn].present || o.size(lengthsColumn)%4 != 0:
		return damaged(errors.New("its lengths are missing, or are not numbers of four bytes"))
	case tokens != o.size(spacesColumn) || tokens*cellBytes*int64(len(o.Columns)) != o.rowsSize:
		return damaged(fmt.Errorf("its lengths add up to %d tokens, but it has %d space flags and %d bytes of rows of %d attributes",
			tokens, o.size(spacesColumn), o.rowsSize, len(o.Columns)))
	}
	for c := catsColumn; c < columnCount; c++ {
		n, needsAll := o.columns[c].entries, o.columns[c].present && c != userDataColumn
		if n > o.documents() || needsAll && n < o.documents() {
			return damaged(fmt.Errorf("it has %d documents, and %d entries of %s", o.documents(), n, columnKeys[c]))
		}
	}
	return nil
}
