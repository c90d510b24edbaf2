package labels

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// An object is a JSON object whose values have not been decoded.
type object map[string]json.RawMessage

// find returns the value at a key, which may have dots. It tries the exact spelling first, and then lower case,
// because the names of CSV columns are put in lower case.
func (o object) find(key string) (json.RawMessage, bool) {
	for _, name := range []string{key, strings.ToLower(key)} {
		if value, there := o[name]; there {
			return value, true
		}
	}
	for i := range key {
		if inner := o.nested(key, i); inner != nil {
			if value, there := inner.find(key[i+1:]); there {
				return value, true
			}
		}
	}
	return nil, false
}

// nested returns the object that a key names up to a dot at i, or nil.
func (o object) nested(key string, i int) object {
	if key[i] != '.' {
		return nil
	}
	return readObject(o[key[:i]])
}

// Without returns a JSON object that lacks the field at a key. If it had that, its other fields are now sorted.
func Without(fields, key string) string {
	record := readObject([]byte(fields))
	if _, control, _ := record.findLabels(key); control != "" {
		key, _ = cutControl(key)
	}
	if !record.remove(key) {
		return fields
	}
	return string(record.encode())
}

// remove deletes the field that find would return, and reports whether there was one.
func (o object) remove(key string) bool {
	for _, name := range []string{key, strings.ToLower(key)} {
		if _, there := o[name]; there {
			delete(o, name)
			return true
		}
	}
	for i := range key {
		if inner := o.nested(key, i); inner != nil && inner.remove(key[i+1:]) {
			o[key[:i]] = inner.encode()
			return true
		}
	}
	return false
}

func (o object) encode() []byte {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(o) // it came from JSON
	return []byte(strings.TrimSpace(text.String()))
}

func (o object) errNoField(key, flag string) error {
	const most = 20
	names := slices.Sorted(maps.Keys(o))
	others := fmt.Sprintf("%.60q", names[:min(len(names), most)])
	if len(names) == 0 {
		others = "none"
	}
	return fmt.Errorf("there is no field %q, and besides text and id the record has %s; name the one that holds the labels with %s", key, strings.Trim(others, "[]"), flag)
}

// first returns the field of the first name, or else that of the other.
func (o object) first(name, other string) json.RawMessage {
	if o[name] != nil {
		return o[name]
	}
	return o[other]
}
