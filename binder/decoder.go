package binder

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/corpuspack/corpuspack/document"
)

// A decoder reads msgpack that may be hostile. It bounds nesting, and allocates as
// bytes arrive and not from a stored length, which may be wrong.
type decoder struct {
	*msgpack.Decoder
	source  recorder
	scratch []byte
}

type byteSource interface {
	io.Reader
	io.ByteScanner
}

// A recorder can keep what is read through it.
type recorder struct {
	byteSource
	on   bool
	kept []byte
}

func (r *recorder) Read(p []byte) (int, error) {
	n, err := r.byteSource.Read(p)
	if r.on {
		r.kept = append(r.kept, p[:n]...)
	}
	return n, err
}

func (r *recorder) ReadByte() (byte, error) {
	b, err := r.byteSource.ReadByte()
	if r.on && err == nil {
		r.kept = append(r.kept, b)
	}
	return b, err
}

func (r *recorder) UnreadByte() error {
	if r.on {
		r.kept = r.kept[:len(r.kept)-1]
	}
	return r.byteSource.UnreadByte()
}

func newDecoder(source byteSource) *decoder {
	d := &decoder{source: recorder{byteSource: source}}
	d.Decoder = msgpack.NewDecoder(&d.source) // it adds no buffer of its own to a ByteScanner
	return d
}

func isMap(code byte) bool {
	return msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32
}

func isArray(code byte) bool {
	return msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32
}

var errTooDeep = fmt.Errorf("values are nested more than %d deep", document.MaxMetaDepth)

// open reads the header of a map or an array, and returns how many keys and values follow.
func (d *decoder) open(code byte, depth int) (int, error) {
	if depth >= document.MaxMetaDepth {
		return 0, errTooDeep
	}
	if isArray(code) {
		return d.DecodeArrayLen()
	}
	entries, err := d.DecodeMapLen()
	return 2 * entries, err
}

// skip passes over a value that is nested so deep.
func (d *decoder) skip(depth int) error {
	code, err := d.PeekCode()
	if err != nil || !isMap(code) && !isArray(code) {
		return d.Skip()
	}
	values, err := d.open(code, depth)
	for ; err == nil && values > 0; values-- {
		err = d.skip(depth + 1)
	}
	return err
}

// raw appends the next value as it is encoded.
func (d *decoder) raw(dst []byte) ([]byte, error) {
	d.source.on, d.source.kept = true, dst
	err := d.skip(-1) // user data is a map around metadata of the full depth
	d.source.on = false
	return d.source.kept, err
}

// each calls read for every entry of an array.
func (d *decoder) each(read func() error) error {
	count, err := d.DecodeArrayLen()
	for ; err == nil && count > 0; count-- {
		err = read()
	}
	return err
}

// eachField calls read for every value of a map whose keys are strings.
func (d *decoder) eachField(read func(key string) error) error {
	count, err := d.DecodeMapLen()
	for ; err == nil && count > 0; count-- {
		var key string
		if key, err = d.DecodeString(); err == nil {
			err = read(key)
		}
	}
	return err
}

// bytes appends the content of a binary value, of which nil has none.
func (d *decoder) bytes(dst []byte) ([]byte, error) {
	left, err := d.DecodeBytesLen()
	for err == nil && left > 0 {
		start, step := len(dst), min(left, 1<<20)
		dst = slices.Grow(dst, step)[:start+step]
		left -= step
		err = d.ReadFull(dst[start:])
	}
	return dst, err
}

// textInto reads a string into a buffer, which it returns.
func (d *decoder) textInto(buffer []byte) ([]byte, error) {
	text, err := d.bytes(buffer[:0])
	if err == nil && !utf8.Valid(text) {
		err = fmt.Errorf("the string %.100q is not valid UTF-8", text)
	}
	return text, err
}

func (d *decoder) text() (string, error) {
	text, err := d.textInto(nil)
	return string(text), err
}

// checkMap fails unless a value is empty, or is exactly one map.
func checkMap(what, value string) error {
	if value == "" {
		return nil
	}
	rest := strings.NewReader(value)
	err := newDecoder(rest).skip(-1)
	if err == nil && (!isMap(value[0]) || rest.Len() > 0) {
		err = errors.New("it is not one map")
	}
	if err != nil {
		return fmt.Errorf("%s cannot be read (%w)", what, err)
	}
	return nil
}
