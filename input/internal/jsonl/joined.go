package jsonl

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// partSeparator stands between the fields that make one text.
const partSeparator = "\n\n"

// A textPart is the value of one of [Decoder].JoinedKeys.
type textPart struct {
	text  []byte
	found bool
}

func (d *Decoder) resetParts() {
	if d.parts == nil {
		d.parts = make([]textPart, len(d.JoinedKeys))
	}
	for i := range d.parts {
		d.parts[i] = textPart{text: d.parts[i].text[:0]}
	}
}

func (d *Decoder) readPart(part *textPart, value jsontext.Value) (err error) {
	switch kind := value.Kind(); {
	case part.found:
		return d.errRepeatedField()
	case kind == '"':
		part.text, err = jsontext.AppendUnquote(part.text, value)
	case kind != 'n':
		return fmt.Errorf("the field %q holds %s, not a string or null; repair or remove the record, or name other fields with --text-keys", d.path, kindName(kind))
	}
	part.found = true
	return err
}

// joinParts joins the parts into the text, without those that are empty or null.
func (d *Decoder) joinParts(line []byte) (Fields, error) {
	for i, part := range d.parts {
		if !part.found {
			return Fields{}, fmt.Errorf("there is no field %q; the record has %s; check --text-keys, and give a field null where it has no text", d.JoinedKeys[i], d.listFields(line))
		} else if len(part.text) > 0 && len(d.fields.Text) > 0 {
			d.fields.Text = append(d.fields.Text, partSeparator...)
		}
		d.fields.Text = append(d.fields.Text, part.text...)
	}
	return d.fields, nil
}
