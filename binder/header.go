package binder

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/corpuspack/corpuspack/document"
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
	h := &Header{}
	if h.Indexed, err = hasIndex(file, size); err != nil {
		return nil, err
	}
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
		return nil, s.damagedHere(err)
	}
	if err := h.finish(); err != nil {
		return nil, err
	}
	return h, nil
}

func (h *Header) readAttrs(s *stream) error {
	return s.each(func() error {
		attr, err := s.attr()
		if attr < 0 || attr > math.MaxUint16 || len(h.Columns) == maxAttrs {
			return errors.New("its attributes are not a list of spaCy's numbers for them")
		}
		h.Columns = append(h.Columns, document.Attr(attr))
		return err
	})
}

// attr reads an attribute's number, or its name, which early versions of spaCy stored as they were given it.
func (d *decoder) attr() (int64, error) {
	if code, err := d.PeekCode(); err != nil || !msgpcode.IsString(code) {
		return d.DecodeInt64()
	}
	name, err := d.DecodeString()
	return int64(vocab.ID(strings.ToUpper(name))), err
}

func (h *Header) finish() error {
	if !slices.Contains(h.Columns, document.Orth) {
		return damaged(errors.New("its attributes lack ORTH"))
	}
	h.Tokens = h.rowsSize / int64(cellBytes*len(h.Columns))
	return nil
}
