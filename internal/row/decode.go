package row

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/view"
)

// A field is a member of a JSON object.
type field struct {
	name  string
	value jsontext.Value
}

// A fieldReader divides objects into their fields.
type fieldReader struct {
	source bytes.Buffer // the one kind of reader that jsontext does not copy
	json   jsontext.Decoder
	fields []field
}

// read returns fields whose values point into the object. The slice is valid until the next call.
func (r *fieldReader) read(object []byte) ([]field, error) {
	r.source = *bytes.NewBuffer(object)
	r.json.Reset(&r.source, allowDuplicates)
	r.fields = r.fields[:0]
	if opening, err := r.json.ReadToken(); err != nil || opening.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	for r.json.PeekKind() != '}' {
		name, err := r.json.ReadToken()
		if err != nil {
			return nil, err
		}
		f := field{name: name.String()}
		value, err := r.json.ReadValue()
		if err != nil {
			return nil, err
		}
		end := int(r.json.InputOffset())
		f.value = object[end-len(value) : end]
		r.fields = append(r.fields, f)
	}
	return r.fields, nil
}

// A Decoder reads what an [Encoder] of the same columns has written. It serves one goroutine at a time.
// Make one with [NewDecoder].
type Decoder struct {
	columns        Columns
	names          []string
	line, nested   fieldReader
	id, text, meta []byte
}

// NewDecoder returns a decoder for rows that have these columns.
func NewDecoder(c Columns) *Decoder { return &Decoder{columns: c, names: c.Names()} }

// Decode fills a row from an object, in which any field may be missing. The row's id, text and metadata are valid
// until the next call. The metadata is compact, and the fields that were moved under "meta" are where that was.
// If there are only the usual columns, "meta" is left as it is, since it may as well be a field of the metadata.
func (d *Decoder) Decode(object []byte, r *Row) error {
	r.Reset(d.columns)
	d.id, d.text, d.meta = d.id[:0], d.text[:0], d.meta[:0]
	fields, err := d.line.read(object)
	if err != nil {
		return err
	}
	for _, f := range fields {
		switch {
		case f.name == "id":
			d.id, err = jsontext.AppendUnquote(d.id[:0], f.value)
		case f.name == "text":
			d.text, err = jsontext.AppendUnquote(d.text[:0], f.value)
		case f.name == "meta" && d.names != nil && f.value.Kind() == '{':
			err = d.addMoved(f)
		case slices.Contains(d.names, f.name):
			err = r.decodeColumn(f)
		default:
			err = d.addMeta(f)
		}
		if err != nil {
			return fmt.Errorf("the field %q %w", f.name, explain(f, err))
		}
	}
	if len(d.meta) > 0 {
		d.meta[0] = '{'
		d.meta = append(d.meta, '}')
	}
	r.Record = document.Record{ID: view.String(d.id), Text: view.String(d.text), Meta: view.String(d.meta)}
	return nil
}

// explain says what a field should have held. The error is worded to follow the field's name.
func explain(f field, err error) error {
	const span = `{"start": 0, "end": 4, "label": "A"}`
	examples := map[string]string{"cats": `{"a": 1.0}`, "ents": "[" + span + "]", "spans": `[{"name": "sc", "spans": [` + span + "]}]"}
	if example, isLabel := examples[f.name]; isLabel {
		return fmt.Errorf("has %.60s, which is neither null nor like %s", f.value, example)
	}
	return fmt.Errorf("cannot be read: %w", err)
}

// addMoved adds the fields that an [Encoder] has moved under "meta". An object that it cannot have made is a field like any other.
func (d *Decoder) addMoved(meta field) error {
	moved, err := d.nested.read(meta.value)
	if err != nil {
		return err
	}
	isFree := func(f field) bool {
		return f.name != "id" && f.name != "text" && f.name != "meta" && !slices.Contains(d.names, f.name)
	}
	if len(moved) == 0 || slices.ContainsFunc(moved, isFree) {
		return d.addMeta(meta)
	}
	return d.addMeta(moved...)
}

// addMeta puts a comma before each field. Decode turns the first into the opening brace.
func (d *Decoder) addMeta(fields ...field) (err error) {
	for _, f := range fields {
		d.meta, _ = jsontext.AppendQuote(append(d.meta, ','), f.name) // it has been read as UTF-8
		if d.meta, err = jsontext.AppendFormat(append(d.meta, ':'), f.value, allowDuplicates); err != nil {
			return err
		}
	}
	return nil
}

func (r *Row) decodeColumn(f field) (err error) {
	isNull := f.value.Kind() == 'n'
	switch f.name {
	case "cats":
		if !isNull {
			r.Labels.Cats, err = decodeCats(f.value)
		}
	case "ents":
		var spans []jsonSpan
		if err = json.Unmarshal(f.value, &spans, json.RejectUnknownMembers(true)); err == nil {
			r.Labels.Entities, err = entities(spans)
		}
		r.Labels.HasEntities = !isNull
	case "spans":
		r.Labels.Groups, err = decodeGroups(f.value)
	case "tokens":
		err = json.Unmarshal(f.value, &r.Tokens)
	case "spaces":
		r.UnknownSpaces = isNull
		err = json.Unmarshal(f.value, &r.Spaces)
	default:
		v := &r.Values[slices.IndexFunc(r.Values, func(v Values) bool { return AttrName(v.Attr) == f.name })]
		if v.Attr.IsNumber() {
			return json.Unmarshal(f.value, &v.Numbers)
		}
		err = json.Unmarshal(f.value, &v.Strings)
	}
	return err
}

// decodeCats keeps the labels in their order.
func decodeCats(object []byte) ([]document.Cat, error) {
	fields, err := new(fieldReader).read(object)
	cats := make([]document.Cat, len(fields))
	for i := 0; i < len(fields) && err == nil; i++ {
		cats[i].Label = fields[i].name
		if err = json.Unmarshal(fields[i].value, &cats[i].Score); fields[i].value.Kind() == 'n' {
			err = errors.New("a score is null")
		}
	}
	return cats, err
}

// These are spans and groups as JSON has them. A pointer marks a field that must be there.
type (
	jsonSpan struct {
		Start *int   `json:"start"`
		End   *int   `json:"end"`
		Label string `json:"label"`
		KBID  string `json:"kb_id"`
		ID    string `json:"id"`
	}
	jsonGroup struct {
		Name  *string    `json:"name"`
		Spans []jsonSpan `json:"spans"`
	}
)

func decodeGroups(list []byte) (all []document.StandoffGroup, _ error) {
	var groups []jsonGroup
	if err := json.Unmarshal(list, &groups, json.RejectUnknownMembers(true)); err != nil {
		return nil, err
	}
	for _, group := range groups {
		spans, err := entities(group.Spans)
		if err != nil || group.Name == nil {
			return nil, errors.New("a group lacks its name, or a span an offset")
		}
		all = append(all, document.StandoffGroup{Name: *group.Name, Spans: spans})
	}
	return all, nil
}

func entities(spans []jsonSpan) (all []document.Entity, _ error) {
	for _, s := range spans {
		if s.Start == nil || s.End == nil {
			return nil, errors.New("a span lacks an offset")
		}
		all = append(all, document.Entity{Start: *s.Start, End: *s.End, Label: s.Label, KBID: s.KBID, ID: s.ID})
	}
	return all, nil
}
