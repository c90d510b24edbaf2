// Package npy writes and reads the header of NumPy's .npy files. The values follow it as they lie in memory.
package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// The types of value, by NumPy's names.
const (
	Float32 = "<f4"
	Int32   = "<i4"
	Int64   = "<i8"
)

// Magic is how a file starts.
const Magic = "\x93NUMPY"

// A Header describes an array of one or two dimensions, in C order.
type Header struct {
	Type  string
	Rows  int64
	Width int64 // 0 if there is one dimension
}

// Bytes returns the header in version 1.0, padded so that the values are aligned.
func (h Header) Bytes() []byte {
	const alignment, prefixSize = 64, len(Magic) + 4
	shape := fmt.Sprintf("(%d,)", h.Rows)
	if h.Width > 0 {
		shape = fmt.Sprintf("(%d, %d)", h.Rows, h.Width)
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", h.Type, shape)
	text += strings.Repeat(" ", alignment-1-(prefixSize+len(text))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(text))), text...)
}

var description = regexp.MustCompile(`^\{'descr': '([^']*)', 'fortran_order': False, 'shape': \((\d{1,15}), ?(\d{0,15})\),? ?\}\s*$`)

// ErrFortranOrder is for an array that is whole, and is stored by columns.
var ErrFortranOrder = errors.New("the matrix is in Fortran order; save it again after numpy.ascontiguousarray")

// ReadHeader reads up to the first value.
func ReadHeader(r io.Reader) (Header, error) {
	var prefix struct {
		Magic   [len(Magic)]byte
		Version [2]byte
		Size    uint16
	}
	if err := binary.Read(r, binary.LittleEndian, &prefix); err != nil || string(prefix.Magic[:]) != Magic || prefix.Version[0] != 1 {
		return Header{}, errors.New("it is not a NumPy array of version 1")
	}
	text := make([]byte, prefix.Size)
	if _, err := io.ReadFull(r, text); err != nil {
		return Header{}, errors.New("its header is cut short")
	}
	parts := description.FindSubmatch(text)
	if bytes.Contains(text, []byte("'fortran_order': True")) {
		return Header{}, ErrFortranOrder
	} else if parts == nil {
		return Header{}, fmt.Errorf("it is not a matrix in C order, but %.100s", text)
	}
	rows, _ := strconv.ParseInt(string(parts[2]), 10, 64)
	width, _ := strconv.ParseInt(string(parts[3]), 10, 64)
	return Header{string(parts[1]), rows, width}, nil
}
