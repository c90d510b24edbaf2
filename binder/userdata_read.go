package binder

import (
	"bytes"
	"fmt"
	"math"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/corpuspack/corpuspack/document"
)

// readUserData returns the id and the metadata in one entry of user_data. What JSON has no form for is null.
func readUserData(entry []byte) (record document.Record, hasID bool) {
	d := newDecoder(bytes.NewReader(entry))
	count, err := d.DecodeMapLen()
	var key, value []byte
	for ; err == nil && count > 0; count-- {
		if key, err = d.raw(key[:0]); err == nil {
			value, err = d.raw(value[:0])
		}
		isID := string(key) == "\xa2id"
		if err != nil || !isID && string(key) != "\xa4meta" {
			continue
		}
		switch json, err := appendJSON(nil, newDecoder(bytes.NewReader(value)), 0); {
		case err != nil || string(json) == "null":
		case isID && json[0] == '"':
			json, _ = jsontext.AppendUnquote(nil, json) // it has just been quoted
			fallthrough
		case isID:
			record.ID, hasID = string(json), true
		case json[0] == '{':
			record.Meta = string(json)
		default:
			record.Meta = fmt.Sprintf(`{"meta":%s}`, json)
		}
	}
	return record, hasID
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

func appendScalar(dst []byte, d *decoder, code byte) ([]byte, error) {
	if msgpcode.IsBin(code) || msgpcode.IsExt(code) {
		return append(dst, "null"...), d.Skip() // JSON has no form for it
	}
	value, err := d.DecodeInterfaceLoose()
	switch value := value.(type) {
	case nil:
		return append(dst, "null"...), err
	case string:
		if err != nil {
			return nil, err
		}
		return jsontext.AppendQuote(dst, value)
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
