package labels

import (
	"bytes"
	"encoding/json"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// These take JSON apart without reflection, which would take most of a job's time. The parts share the memory of the whole.

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// partsOf returns an array's elements, or an object's names and values in turn. It returns nil unless a value is sound and opens so.
func partsOf(value []byte, opening byte) []json.RawMessage {
	if len(value) == 0 || value[0] != opening {
		return nil
	}
	d := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(d)
	d.Reset(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	const usualParts = 8
	parts := make([]json.RawMessage, 0, usualParts)
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != ']' && d.PeekKind() != '}' {
		var part jsontext.Value
		part, err = d.ReadValue()
		end := int(d.InputOffset())
		parts = append(parts, value[end-len(part):end:end])
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	if err != nil {
		return nil
	}
	return parts
}

// readArray returns nil for any other value.
func readArray(value json.RawMessage) []json.RawMessage { return partsOf(value, '[') }

// readObject returns nil for any other value.
func readObject(value json.RawMessage) object {
	parts := partsOf(bytes.TrimLeft(value, " \t\r\n\ufeff"), '{')
	if parts == nil {
		return nil
	}
	fields := make(object, len(parts)/2)
	for i := 0; i < len(parts); i += 2 {
		fields[readString(parts[i])] = parts[i+1]
	}
	return fields
}

// readString returns "" for any other value.
func readString(value json.RawMessage) string {
	switch {
	case len(value) < len(`""`) || value[0] != '"':
		return ""
	case bytes.IndexByte(value, '\\') < 0 && utf8.Valid(value):
		return string(value[1 : len(value)-1])
	}
	var text string
	_ = json.Unmarshal(value, &text) // it is valid
	return text
}
