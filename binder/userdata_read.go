package binder

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/view"
)

// A userDataReader turns entries of user_data into ids and JSON metadata.
type userDataReader struct {
	entry, value     sliceDecoder
	key, raw         []byte
	id, meta, asJSON []byte
	writer           userDataWriter
}

// A sliceDecoder is a decoder that is given one slice after another.
type sliceDecoder struct {
	source bytes.Reader
	*decoder
}

func (d *sliceDecoder) of(data []byte) *decoder {
	if d.decoder == nil {
		d.decoder = newDecoder(&d.source)
	}
	d.source.Reset(data)
	return d.decoder
}

// idAlone returns the id in an entry that has nothing else, if it is written as we write a short one.
func idAlone(entry []byte) (id string, ok bool) {
	rest, found := bytes.CutPrefix(entry, []byte("\x81\xa2id"))
	switch {
	case !found || len(rest) == 0:
		return "", false
	case msgpcode.IsFixedString(rest[0]) && int(rest[0]&msgpcode.FixedStrMask) == len(rest)-1:
		id = view.String(rest[1:])
	case rest[0] == msgpcode.Str8 && len(rest)-2 > int(msgpcode.FixedStrMask) && int(rest[1]) == len(rest)-2:
		id = view.String(rest[2:])
	default:
		return "", false
	}
	return id, utf8.ValidString(id)
}

// read returns the id and the metadata in an entry, valid as long as that is and until the next. What JSON has no form for is null.
func (u *userDataReader) read(entry []byte) (record document.Record, hasID bool) {
	if id, ok := idAlone(entry); ok {
		return document.Record{ID: id}, true
	}
	u.id, u.meta = u.id[:0], u.meta[:0]
	d := u.entry.of(entry)
	count, err := d.DecodeMapLen()
	for ; err == nil && count > 0; count-- {
		if u.key, err = d.raw(u.key[:0]); err == nil {
			u.raw, err = d.raw(u.raw[:0])
		}
		isID := string(u.key) == "\xa2id"
		if err != nil || !isID && string(u.key) != "\xa4meta" {
			continue
		}
		json, err := appendJSON(u.asJSON[:0], u.value.of(u.raw), 0)
		switch u.asJSON = json; {
		case err != nil || string(json) == "null":
		case isID && json[0] == '"':
			u.id, _ = jsontext.AppendUnquote(u.id[:0], json) // it has just been quoted
			hasID = true
		case isID:
			u.id, hasID = append(u.id[:0], json...), true
		case json[0] == '{':
			u.meta = append(u.meta[:0], json...)
		default:
			u.meta = fmt.Appendf(u.meta[:0], `{"meta":%s}`, json)
		}
	}
	return document.Record{ID: view.String(u.id), Meta: view.String(u.meta)}, hasID
}

// isAllOf reports whether the record's id and metadata would be written as this very entry.
func (u *userDataReader) isAllOf(record document.Record, entry []byte) bool {
	_, isAlone := idAlone(entry)
	return isAlone || u.writer.encode(record) == nil && bytes.Equal(u.writer.entry.Bytes(), entry)
}

// appendJSON appends the decoder's next value as JSON.
func appendJSON(dst []byte, d *decoder, depth int) ([]byte, error) {
	code, err := d.PeekCode()
	if err != nil {
		return nil, err
	}
	if !isMap(code) && !isArray(code) {
		return appendScalar(dst, d, code)
	}
	opening := len(dst)
	brackets := "[]"
	if isMap(code) {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	values, err := d.open(code, depth)
	for i := 0; err == nil && i < values; i++ {
		isKey := isMap(code) && i%2 == 0
		if isMap(code) && !isKey {
			dst = append(dst, ':')
		} else if i > 0 {
			dst = append(dst, ',')
		}
		if next, _ := d.PeekCode(); isKey && msgpcode.IsBin(next) {
			// Such a map is how spaCy stores a NumPy value.
			for ; err == nil && i < values; i++ {
				err = d.skip(depth + 1)
			}
			return append(dst[:opening], "null"...), err
		}
		start := len(dst)
		if dst, err = appendJSON(dst, d, depth+1); err == nil && isKey && dst[start] != '"' {
			dst, err = jsontext.AppendQuote(dst[:start], string(dst[start:])) // as Python writes such keys
		}
	}
	return append(dst, brackets[1]), err
}

func appendScalar(dst []byte, d *decoder, code byte) (_ []byte, err error) {
	if msgpcode.IsBin(code) || msgpcode.IsExt(code) {
		return append(dst, "null"...), d.Skip() // JSON has no form for it
	}
	if msgpcode.IsString(code) {
		if d.scratch, err = d.bytes(d.scratch[:0]); err != nil {
			return nil, err
		}
		return jsontext.AppendQuote(dst, d.scratch)
	}
	value, err := d.DecodeInterfaceLoose()
	switch value := value.(type) {
	case nil:
		return append(dst, "null"...), err
	case int64:
		return strconv.AppendInt(dst, value, 10), err
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return jsontext.AppendQuote(dst, fmt.Sprint(value))
		}
		start := len(dst)
		dst = jsontext.AppendFloat(dst, value, 64)
		if !bytes.ContainsAny(dst[start:], ".e") {
			dst = append(dst, ".0"...)
		}
		return dst, err
	default:
		return fmt.Append(dst, value), err
	}
}
