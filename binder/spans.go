package binder

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// A storedSpan is a span as a file has it, big-endian.
type storedSpan struct {
	ID, KBID, Label                uint64
	Start, End, StartChar, EndChar int32
}

const storedSpanBytes = 40

var noSpanGroups = []byte{0x90}

// encodeSpanGroups returns a map from each group's bytes to its keys.
func encodeSpanGroups(groups []document.SpanGroup) []byte {
	if len(groups) == 0 {
		return noSpanGroups
	}
	// Equal groups are one key of the map, as they would be in Python.
	var order []string
	keys := map[string][]string{}
	for _, group := range groups {
		encoded := encodeSpanGroup(group)
		if _, seen := keys[encoded]; !seen {
			order = append(order, encoded)
		}
		if len(group.Keys) == 0 {
			group.Keys = []string{group.Name}
		}
		keys[encoded] = append(keys[encoded], group.Keys...)
	}
	var entry bytes.Buffer
	encoder := msgpack.NewEncoder(&entry) // its writes cannot fail
	_ = encoder.EncodeMapLen(len(order))
	for _, group := range order {
		_ = encoder.EncodeMulti([]byte(group), keys[group])
	}
	return entry.Bytes()
}

func encodeSpanGroup(group document.SpanGroup) string {
	var encoded bytes.Buffer
	encoder := msgpack.NewEncoder(&encoded)
	_ = encoder.EncodeMapLen(3)
	_ = encoder.EncodeMulti("name", group.Name, "attrs", msgpack.RawMessage(cmp.Or(group.Attrs, emptyMap)), "spans")
	_ = encoder.EncodeArrayLen(len(group.Spans))
	for _, s := range group.Spans {
		_ = encoder.EncodeBytesLen(storedSpanBytes)
		_ = binary.Write(&encoded, binary.BigEndian, &storedSpan{s.ID.ID, s.KBID.ID, s.Label.ID, s.Start, s.End, s.StartChar, s.EndChar})
	}
	return encoded.String()
}

func spanStrings(extras []document.Extras) *vocab.Lexemes {
	strings := vocab.NewStringStore()
	for _, x := range extras {
		for _, group := range x.SpanGroups {
			for _, span := range group.Spans {
				for _, l := range []vocab.Lexeme{span.Label, span.KBID, span.ID} {
					strings.AddLexeme(l)
				}
			}
		}
	}
	return strings.Lexemes()
}

// decodeSpanGroups also reads the older form, which is a list of groups that are keyed by their names.
func decodeSpanGroups(entry []byte, strings *vocab.StringStore) (groups []document.SpanGroup, err error) {
	if len(entry) == 0 || bytes.Equal(entry, noSpanGroups) {
		return nil, nil
	}
	d, keyed := newDecoder(bytes.NewReader(entry)), isMap(entry[0])
	values, err := d.open(entry[0], 0)
	for ; err == nil && values > 0; values-- {
		var group document.SpanGroup
		if group, err = d.spanGroup(strings); err == nil && keyed {
			values--
			err = d.each(func() error {
				key, err := d.text()
				group.Keys = append(group.Keys, key)
				return err
			})
		} else {
			group.Keys = []string{group.Name}
			groups = slices.DeleteFunc(groups, func(g document.SpanGroup) bool { return g.Name == group.Name })
		}
		groups = append(groups, group)
	}
	return groups, err
}

func (d *decoder) spanGroup(strings *vocab.StringStore) (group document.SpanGroup, err error) {
	encoded, err := d.bytes(nil)
	if err != nil {
		return group, err
	}
	fields := newDecoder(bytes.NewReader(encoded))
	err = fields.eachField(func(key string) (err error) {
		switch key {
		case "name":
			group.Name, err = fields.text()
		case "attrs":
			var attrs []byte
			if attrs, err = fields.raw(nil); err == nil && string(attrs) != emptyMap {
				group.Attrs = string(attrs)
				err = checkMap("a group's attributes", group.Attrs)
			}
		case "spans":
			err = fields.each(func() error {
				span, err := fields.span(strings)
				group.Spans = append(group.Spans, span)
				return err
			})
		default:
			err = fmt.Errorf("a group has the unknown field %.40q", key)
		}
		return err
	})
	return group, err
}

func (d *decoder) span(strings *vocab.StringStore) (document.Span, error) {
	var s storedSpan
	encoded, err := d.bytes(make([]byte, 0, storedSpanBytes))
	if err != nil {
		return document.Span{}, err
	} else if len(encoded) != storedSpanBytes {
		return document.Span{}, errors.New("a span does not have 40 bytes")
	}
	_, _ = binary.Decode(encoded, binary.BigEndian, &s) // it has the right size
	// spaCy has not always listed the strings of spans, and loads them without.
	named := func(id uint64) vocab.Lexeme {
		index, _ := strings.Find(id)
		return vocab.Lexeme{Text: strings.Lexemes().Text(index), ID: id}
	}
	return document.Span{Start: s.Start, End: s.End, StartChar: s.StartChar, EndChar: s.EndChar, Label: named(s.Label), KBID: named(s.KBID), ID: named(s.ID)}, nil
}
