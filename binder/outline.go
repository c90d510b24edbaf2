package binder

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/spill"
	"github.com/corpuspack/corpuspack/vocab"
)

// maxAttrs is far more columns than spaCy has attributes.
const maxAttrs = 1000

// A Header is what the start of a DocBin says of it.
type Header struct {
	// Columns are its attributes, in the file's order. They may include ones such as LOWER,
	// which spaCy works out from the text on loading, and which are not read here either.
	Columns []document.Attr
	Tokens  int64
	// Indexed means that the file ends as ours do, so that it is one for [OpenPiece].
	Indexed bool

	rowsSize int64
}

// Attrs returns the attributes that are read.
func (h *Header) Attrs() (set document.AttrSet) {
	for _, attr := range h.Columns {
		set |= attr.Set()
	}
	return set
}

// Unread returns the other attributes, in ascending order.
func (h *Header) Unread() []document.Attr {
	unread := slices.DeleteFunc(slices.Clone(h.Columns), func(a document.Attr) bool { return a == document.Orth || a.Set() != 0 })
	slices.Sort(unread)
	return slices.Compact(unread)
}

var errEnough = errors.New("the header is complete")

// ReadHeader decompresses only as much of a file as it has to, which is usually a few bytes.
func ReadHeader(file io.ReaderAt, size int64) (*Header, error) {
	s, err := openStream(file, size)
	if err != nil {
		return nil, err
	}
	end := make([]byte, len(indexMagic))
	_, _ = file.ReadAt(end, max(size-int64(len(end)), 0)) // any fault comes again
	h := &Header{Indexed: string(end) == indexMagic}
	err = s.eachField(func(key string) (err error) {
		switch key {
		case "attrs":
			return h.readAttrs(s)
		case columnKeys[tokensColumn]:
			if h.rowsSize, err = s.binarySize(); err == nil && h.Columns != nil {
				return errEnough
			}
			return cmp.Or(err, s.copy(io.Discard, h.rowsSize))
		default:
			return s.skip(0)
		}
	})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, s.blame(err)
	}
	return h, h.finish()
}

func (h *Header) readAttrs(s *stream) error {
	return s.each(func() error {
		attr, err := s.DecodeInt64()
		if attr < 0 || attr > math.MaxUint16 || len(h.Columns) == maxAttrs {
			return errors.New("its attributes are not a list of spaCy's numbers for them")
		}
		h.Columns = append(h.Columns, document.Attr(attr))
		return err
	})
}

func (h *Header) finish() error {
	if !slices.Contains(h.Columns, document.Orth) {
		return damaged(errors.New("its attributes lack ORTH"))
	}
	h.Tokens = h.rowsSize / int64(cellBytes*len(h.Columns))
	return nil
}

func (s *stream) binarySize() (int64, error) {
	size, err := s.DecodeBytesLen()
	return int64(max(size, 0)), err
}

func (s *stream) copy(w io.Writer, size int64) error {
	if w == io.Discard {
		_, err := s.plain.Discard(int(size))
		return err
	}
	_, err := io.CopyN(w, s.plain, size)
	return err
}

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
		return s.blame(err)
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
		return s.each(func() error {
			text, err := s.text()
			o.strings.Add(text)
			return err
		})
	case c == tokensColumn:
		if o.rowsSize, err = s.binarySize(); err != nil {
			return err
		}
		o.rowsOffset = s.offset()
		return s.copy(io.Discard, o.rowsSize)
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
	var entry []byte
	return s.each(func() (err error) {
		if entry, err = s.raw(entry[:0]); err == nil {
			_, err = o.spilled.Write(entry)
		}
		o.columns[c].entries++
		return err
	})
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
		if n := o.columns[c].entries; n > o.documents() || n < o.documents() && o.columns[c].present && c != userDataColumn {
			return damaged(fmt.Errorf("it has %d documents, and %d entries of %s", o.documents(), n, columnKeys[c]))
		}
	}
	return nil
}
