package labels

import (
	"bytes"
	"encoding/json"
	"strings"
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

// readArray returns the elements of an array, or nil for any other value.
func readArray(value json.RawMessage) []json.RawMessage { return partsOf(value, '[') }

// readObject returns the fields of an object, or nil for any other value.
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

// readString returns the text of a string, or "" for any other value.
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

// readLabel takes a string without the space around it, or a number, true or false as it is written.
func readLabel(value json.RawMessage) (label string, ok bool) {
	switch {
	case len(value) == 0 || strings.ContainsRune("[{n", rune(value[0])):
	case value[0] != '"':
		label = string(value)
	default:
		label = strings.TrimSpace(readString(value))
	}
	return label, label != ""
}

// unwrap returns the list or the object that a string holds, as a cell of a table does, and else the value itself.
func unwrap(value json.RawMessage) json.RawMessage {
	text := strings.TrimSpace(readString(value))
	if (strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")) && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return value
}

// isBlank reports whether a field is missing, null or an empty cell.
func isBlank(value json.RawMessage) bool {
	return value == nil || string(value) == "null" || value[0] == '"' && strings.TrimSpace(readString(value)) == ""
}

func firstOf(list []json.RawMessage) json.RawMessage {
	if len(list) == 0 {
		return nil
	}
	return list[0]
}
