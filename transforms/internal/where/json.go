package where

import (
	"bytes"
	"iter"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// An object is valid JSON, or empty. Only the members that are asked for are decoded.
type object string

var decoders = sync.Pool{New: func() any { return new(decoder) }}

type decoder struct {
	jsontext.Decoder
	source bytes.Buffer
}

// open returns a decoder that has read the opening bracket. Put it back in [decoders].
func open(container string) *decoder {
	d := decoders.Get().(*decoder)
	d.source.Reset()
	d.source.WriteString(container)
	d.Reset(&d.source, jsontext.AllowDuplicateNames(true))
	_, _ = d.ReadToken() // any fault comes again
	return d
}

// members yields names and values, which are valid until the next.
func (o object) members() iter.Seq2[[]byte, jsontext.Value] {
	return func(yield func([]byte, jsontext.Value) bool) {
		d := open(string(o))
		defer decoders.Put(d)
		var name []byte
		for d.PeekKind() == '"' {
			quotedName, _ := d.ReadValue()
			name, _ = jsontext.AppendUnquote(name[:0], quotedName)
			if value, err := d.ReadValue(); err != nil || !yield(name, value) {
				return
			}
		}
	}
}

// member returns the value for a name. If the name is repeated it takes the last, as Python does.
func (o object) member(wanted string) (value any, found bool) {
	for name, encoded := range o.members() {
		if string(name) == wanted {
			value, found = decode(encoded), true
		}
	}
	return value, found
}

func decode(value jsontext.Value) any {
	switch value.Kind() {
	case '{':
		return object(value)
	case '[':
		d := open(string(value))
		defer decoders.Put(d)
		list := []any{}
		for item, err := d.ReadValue(); err == nil; item, err = d.ReadValue() {
			list = append(list, decode(item))
		}
		return list
	case '"':
		text, _ := jsontext.AppendUnquote(nil, value)
		return string(text)
	case '0':
		if number, ok := parseNumber(string(value)); ok {
			return number
		}
		infinity, _ := strconv.ParseFloat(string(value), 64)
		return infinity
	case 'n':
		return nil
	default:
		return value.Kind() == 't'
	}
}
