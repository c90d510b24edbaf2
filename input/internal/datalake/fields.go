package datalake

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/corpuspack/corpuspack/input/internal/jsonl"
)

// A FieldAdder puts a file's partition columns into each of its records. It serves one goroutine at a time.
type FieldAdder struct {
	fields   []member
	replaces bool
	record   []byte
}

// A member is a name and its value in a JSON object.
type member struct {
	key         string
	name, value []byte // as JSON
	end         int    // of the value, in the object
}

// NewFieldAdder takes what [Partitions.Of] has returned. With replaces, a folder's value
// takes the place of a record's own, as it does when pyarrow reads Parquet.
func NewFieldAdder(partition string, replaces bool) *FieldAdder {
	if partition == "" {
		return &FieldAdder{}
	}
	return &FieldAdder{fields: membersOf([]byte(partition)), replaces: replaces}
}

// membersOf returns the members of an object, up to any syntax error.
func membersOf(object []byte) (members []member) {
	json := jsontext.NewDecoder(bytes.NewBuffer(object), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if opening, err := json.ReadToken(); err != nil || opening.Kind() != '{' {
		return nil
	}
	for json.PeekKind() == '"' {
		name, err := json.ReadValue()
		if err != nil {
			break
		}
		name = bytes.Clone(name)
		value, err := json.ReadValue()
		if err != nil {
			break
		}
		end := int(json.InputOffset())
		members = append(members, member{unquoted(name), name, object[end-len(value) : end], end})
	}
	return members
}

// unquoted returns a string's text, and any other value as it is spelled.
func unquoted(value []byte) string {
	if text, err := jsontext.AppendUnquote(nil, value); err == nil {
		return string(text)
	}
	return string(value)
}

// Add returns the record with the fields, until the next call. What is not an object stays as it is, for its reader to refuse.
//
// A field comes after the record's own. A record's value is never replaced by null, or by the same value in another type.
func (a *FieldAdder) Add(record []byte) []byte {
	const space = " \t\r\n"
	if len(a.fields) == 0 {
		return record
	}
	object := bytes.TrimRight(bytes.TrimPrefix(record, []byte("\ufeff")), space)
	if !bytes.HasPrefix(bytes.TrimLeft(object, space), []byte("{")) || !bytes.HasSuffix(object, []byte("}")) {
		return record
	}
	a.record = append(a.record[:0], object...)
	for _, field := range a.fields {
		if own, found := a.find(field); !found {
			open := a.record[:len(a.record)-1]
			if string(bytes.Trim(open, space)) != "{" {
				open = append(open, ',')
			}
			a.record = append(append(append(append(open, field.name...), ':'), field.value...), '}')
		} else if a.replaces && string(field.value) != "null" && unquoted(own.value) != unquoted(field.value) {
			a.record = slices.Replace(a.record, own.end-len(own.value), own.end, field.value...)
		}
	}
	return a.record
}

// find returns the record's own member for a field. It first searches the bytes for the name, unless that has
// a slash or is not ASCII, which writers escape in different ways.
func (a *FieldAdder) find(field member) (member, bool) {
	object := a.record
	hasOneSpelling := !strings.ContainsFunc(field.key, func(r rune) bool { return r > '~' || r == '/' })
	if hasOneSpelling && !bytes.Contains(object, field.name) {
		return member{}, false
	}
	if !a.replaces { // then only the names matter, and NaN would hide those that follow it
		object = jsonl.WithNulls(object)
	}
	for _, own := range membersOf(object) {
		if own.key == field.key {
			return own, true
		}
	}
	return member{}, false
}

// Join returns the partition of a member of an archive, given that of the archive and its own within that.
func Join(outer, inner string) string {
	if outer == "" {
		return inner
	}
	return string(NewFieldAdder(inner, true).Add([]byte(outer)))
}
