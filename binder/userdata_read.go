package binder

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/corpuspack/corpuspack/document"
)

// readUserData returns the id and the metadata in one entry of user_data.
func readUserData(entry []byte) (id, meta string, err error) {
	if len(entry) == 0 {
		return "", "", nil
	}
	decoder := msgpack.NewDecoder(bytes.NewReader(entry))
	count, err := decoder.DecodeMapLen()
	for ; err == nil && count > 0; count-- {
		var key []byte // as JSON, since spaCy's own keys are arrays
		if key, err = appendJSON(nil, decoder, 0); err != nil {
			break
		}
		var value []byte
		switch string(key) {
		case `"id"`:
			if value, err = appendJSON(nil, decoder, 0); err == nil && value[0] == '"' {
				value, err = jsontext.AppendUnquote(nil, value)
			}
			id = string(value)
		case `"meta"`:
			if value, err = appendJSON(nil, decoder, 0); err == nil && value[0] != '{' {
				value = fmt.Appendf(nil, `{"meta":%s}`, value)
			}
			meta = string(value)
		default:
			err = skip(decoder, 0)
		}
	}
	return id, meta, err
}

func isMap(code byte) bool {
	return msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32
}

func isArray(code byte) bool {
	return msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32
}

var errTooDeep = fmt.Errorf("values are nested more than %d deep", document.MaxMetaDepth)

// open reads the header of a map or an array, and returns how many keys and values follow.
func open(decoder *msgpack.Decoder, code byte, depth int) (int, error) {
	if depth >= document.MaxMetaDepth {
		return 0, errTooDeep
	}
	if isArray(code) {
		return decoder.DecodeArrayLen()
	}
	entries, err := decoder.DecodeMapLen()
	return 2 * entries, err
}

// skip is the decoder's Skip with a bound on nesting, without which a small file overflows the stack.
func skip(decoder *msgpack.Decoder, depth int) error {
	code, err := decoder.PeekCode()
	if err != nil || !isMap(code) && !isArray(code) {
		return decoder.Skip()
	}
	values, err := open(decoder, code, depth)
	for ; err == nil && values > 0; values-- {
		err = skip(decoder, depth+1)
	}
	return err
}

// appendJSON appends the decoder's next value as JSON.
func appendJSON(dst []byte, decoder *msgpack.Decoder, depth int) ([]byte, error) {
	code, err := decoder.PeekCode()
	if err != nil {
		return nil, err
	}
	if !isMap(code) && !isArray(code) {
		return appendScalar(dst, decoder, code)
	}
	brackets := "[]"
	if isMap(code) {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	values, err := open(decoder, code, depth)
	for i := 0; err == nil && i < values; i++ {
		isKey := isMap(code) && i%2 == 0
		if isMap(code) && !isKey {
			dst = append(dst, ':')
		} else if i > 0 {
			dst = append(dst, ',')
		}
		start := len(dst)
		if dst, err = appendJSON(dst, decoder, depth+1); err == nil && isKey && dst[start] != '"' {
			dst, err = jsontext.AppendQuote(dst[:start], string(dst[start:])) // as Python writes such keys
		}
	}
	return append(dst, brackets[1]), err
}

func appendScalar(dst []byte, decoder *msgpack.Decoder, code byte) ([]byte, error) {
	if msgpcode.IsBin(code) || msgpcode.IsExt(code) {
		return nil, errors.New("JSON has no form for its binary values")
	}
	value, err := decoder.DecodeInterfaceLoose()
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
		if dst = jsontext.AppendFloat(dst, value, 64); !bytes.ContainsAny(dst[start:], ".e") {
			dst = append(dst, ".0"...)
		}
		return dst, err
	default:
		return fmt.Append(dst, value), err
	}
}
