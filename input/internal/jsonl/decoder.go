// Package jsonl turns a line of JSON Lines into a document's text, id and metadata.
package jsonl

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input/internal/record"
)

// Fields are the parts of one record, valid until the next is decoded.
type Fields struct {
	Text  []byte
	ID    []byte
	HasID bool
	Meta  []byte // the other fields, as a JSON object, or empty
}

// A Decoder serves one goroutine at a time. In its keys, a dot reaches into a
// nested object, or stands for itself.
type Decoder struct {
	TextKey, IDKey string
	NoMeta         bool
	// InArray means that the next record is not a line, which changes only the remedy for one that is an array.
	InArray bool
	// JoinedKeys, if there are any, are the fields that together are the text, in place of TextKey.
	JoinedKeys []string
	// Tokenized records have "tokens" and "spaces" in place of a text. [Decoder.AddTokens] takes those.
	Tokenized bool
	// TokensKey, unless it is empty, takes the place of "tokens". A record may then have a text too.
	TokensKey string

	source         bytes.Buffer // the one kind of reader that jsontext does not copy
	json           jsontext.Decoder
	path           []byte // the dotted name of the current field
	fields         Fields
	textEnd        int // in the line, or 0 while there is no text
	tokens, spaces []byte
	offsets        [][2]int
	parts          []textPart
	added          []int // where the line has bytes that its file lacks

	quotedKey, lifted, shortened []byte
}

// Decode reads one line. An error gives the cause and the remedy.
// Python's NaN, Infinity and -Infinity are read as null. They are looked for only in a line that has failed.
func (d *Decoder) Decode(line []byte) (Fields, error) {
	d.added = nil
	fields, err := d.decodeStrict(line)
	if err == nil {
		return fields, nil
	}
	mended, added := withNulls(line)
	if bytes.Equal(mended, line) {
		return fields, err
	}
	d.added = added
	return d.decodeStrict(mended)
}

func (d *Decoder) decodeStrict(line []byte) (Fields, error) {
	if d.Tokenized || len(d.JoinedKeys) > 0 {
		return d.decode(line) // there is no single text to lift
	}
	if end := d.liftText(line); end > 0 {
		if fields, err := d.decode(d.shortened); err == nil && d.textEnd == end {
			fields.Text = d.lifted
			return fields, nil
		}
	}
	return d.decode(line)
}

func (d *Decoder) decode(line []byte) (Fields, error) {
	d.start(line)
	d.path = d.path[:0]
	d.textEnd = 0
	d.tokens = nil
	d.spaces = nil
	d.resetParts()
	d.fields = Fields{Text: d.fields.Text[:0], ID: d.fields.ID[:0], Meta: d.fields.Meta[:0]}
	if opening := bytes.TrimSpace(line); string(opening) == "{" || bytes.HasPrefix(opening, []byte("[")) {
		if d.InArray {
			return Fields{}, errors.New(`the record is an array, and not a pair such as ["Oslo", {"entities": []}]; make it an object with a field for its text`)
		}
		return Fields{}, errors.New("this looks like JSON, not JSON Lines, which has one whole object on each line; repair the line, or pass --input-format json")
	}
	if kind := d.json.PeekKind(); kind != '{' {
		if err := d.json.SkipValue(); err != nil {
			return Fields{}, d.explain(err)
		}
		return Fields{}, fmt.Errorf("the record is %s, not a JSON object; make each an object with a field for its text, or pass --input-format text", kindName(kind))
	}
	if err := d.object(); err != nil {
		return Fields{}, d.explain(err)
	}
	if end := d.json.InputOffset(); len(bytes.TrimLeft(line[end:], " \t\r\n")) > 0 {
		return Fields{}, fmt.Errorf("more follows the JSON object, from byte %d of the line; put one object on each line, or pass --input-format text if this is prose", d.byteNumber(end))
	}
	if len(d.JoinedKeys) > 0 {
		return d.joinParts(line)
	} else if d.Tokenized && d.TokensKey != "" && d.tokens == nil {
		return Fields{}, fmt.Errorf("there is no field %q; the record has %s; name the one that holds the tokens with --tokens-key", d.TokensKey, d.listFields(line))
	}
	mayLackText := d.Tokenized && (d.TextKey == defaultTextKey || d.TextKey == d.tokensKey())
	if d.textEnd == 0 && !mayLackText {
		if bytes.Contains(line, []byte(`"paragraphs"`)) && bytes.Contains(line, []byte(`"orth"`)) {
			return Fields{}, errors.New("this is the JSON training format of spaCy 2; run spacy convert on it, and give the .spacy file as the input")
		}
		return Fields{}, fmt.Errorf("there is no field %q; the record has %s; name the one that holds the text with --text-key", d.TextKey, d.listFields(line))
	}
	return d.fields, nil
}

func (d *Decoder) start(json []byte) {
	d.source = *bytes.NewBuffer(json)
	d.json.Reset(&d.source, jsontext.AllowDuplicateNames(true))
}

// object reads an object, and copies into the metadata the members that are
// neither text nor id. If there are none, it copies nothing.
func (d *Decoder) object() error {
	if _, err := d.json.ReadToken(); err != nil {
		return err
	}
	parent, separator := len(d.path), byte('{')
	for d.json.PeekKind() != '}' {
		name, err := d.json.ReadValue()
		if err != nil {
			return err
		}
		if d.path, err = jsontext.AppendUnquote(d.path[:parent], name); err != nil {
			return err
		}
		before := len(d.fields.Meta)
		d.fields.Meta = append(append(append(d.fields.Meta, separator), name...), ':')
		named := len(d.fields.Meta)
		if err := d.member(); err != nil {
			return err
		}
		if len(d.fields.Meta) == named {
			d.fields.Meta = d.fields.Meta[:before]
		} else {
			separator = ','
		}
	}
	if separator == ',' {
		d.fields.Meta = append(d.fields.Meta, '}')
	}
	_, err := d.json.ReadToken()
	return err
}

// member reads the value at d.path.
func (d *Decoder) member() error {
	isText, isID := string(d.path) == d.TextKey, string(d.path) == d.IDKey
	leadsToKey := d.leadsTo(d.TextKey) || d.leadsTo(d.IDKey) || d.leadsTo(d.TokensKey) || slices.ContainsFunc(d.JoinedKeys, d.leadsTo)
	if !isText && !isID && leadsToKey && d.json.PeekKind() == '{' && !d.seesEmptyObject() {
		d.path = append(d.path, '.')
		return d.object()
	}
	value, err := d.json.ReadValue()
	part := slices.IndexFunc(d.JoinedKeys, func(key string) bool { return key == string(d.path) })
	switch {
	case err != nil:
		return err
	case part >= 0:
		return d.readPart(&d.parts[part], value)
	case d.Tokenized && (string(d.path) == d.tokensKey() || string(d.path) == spacesKey):
		return d.tokenField(value)
	case isText && d.textEnd > 0 || isID && d.fields.HasID:
		return d.errRepeatedField()
	case isText && value.Kind() != '"':
		return fmt.Errorf("the field %q holds %s, not a string; repair or remove the record, or name another field with --text-key", d.path, kindName(value.Kind()))
	case isText:
		d.textEnd = int(d.json.InputOffset())
		d.fields.Text, err = jsontext.AppendUnquote(d.fields.Text, value)
	case isID && value.Kind() == '"':
		d.fields.HasID = true
		d.fields.ID, err = jsontext.AppendUnquote(d.fields.ID, value)
	case isID && value.Kind() != 'n':
		d.fields.HasID = true
		d.fields.ID = append(d.fields.ID, value...)
	case !isID && !d.NoMeta:
		if err = checkDepth(value, d.json.StackDepth()); err == nil {
			d.fields.Meta, err = jsontext.AppendFormat(d.fields.Meta, value, jsontext.AllowDuplicateNames(true)) // compact, as packs store it
		}
	}
	return err
}

func (d *Decoder) leadsTo(key string) bool {
	return len(key) > len(d.path) && key[len(d.path)] == '.' && key[:len(d.path)] == string(d.path)
}

// seesEmptyObject reports whether the next value is {}. Such an object is kept as metadata, whereas one that
// becomes empty when the text and the id are taken out is dropped.
func (d *Decoder) seesEmptyObject() bool {
	_, members, _ := bytes.Cut(d.json.UnreadBuffer(), []byte("{"))
	return bytes.HasPrefix(bytes.TrimLeft(members, " \t\r\n"), []byte("}"))
}

func (d *Decoder) errRepeatedField() error {
	return fmt.Errorf("the field %q occurs twice; remove one", d.path)
}

// checkDepth checks a valid value that is itself nested depth deep.
func checkDepth(value jsontext.Value, depth int) error {
	if depth+bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) <= document.MaxMetaDepth {
		return nil
	}
	json := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true))
	for json.PeekKind() != 0 {
		if _, err := json.ReadToken(); err != nil {
			return err
		}
		if depth+json.StackDepth() > document.MaxMetaDepth {
			return record.ErrTooDeep
		}
	}
	return nil
}

func (d *Decoder) explain(err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return errors.New("the JSON is cut short; repair or remove the line (each object must be whole on one line)")
	case !errors.As(err, &syntax):
		return err
	case strings.Contains(syntax.Err.Error(), "max depth"):
		return record.ErrTooDeep
	default:
		return fmt.Errorf("broken JSON at byte %d of the record: %w; repair or remove it, or pass --input-format text if the file is not JSON Lines", d.byteNumber(syntax.ByteOffset), syntax.Err)
	}
}

func kindName(kind jsontext.Kind) string {
	switch kind {
	case '{':
		return "an object"
	case '[':
		return "an array"
	case '0', '"':
		return "a " + kind.String()
	default:
		return kind.String()
	}
}

// listFields names the fields of a valid record as --text-key would take them.
func (d *Decoder) listFields(line []byte) string {
	const most = 20
	var names, path []string
	d.start(line)
	for len(names) <= most {
		token, err := d.json.ReadToken()
		if err != nil {
			break
		}
		if token.Kind() != '"' {
			continue // a brace, since every other value is skipped below
		}
		path = append(path[:d.json.StackDepth()-1], token.String())
		if d.json.PeekKind() != '{' {
			names = append(names, fmt.Sprintf("%.60q", strings.Join(path, ".")))
			_ = d.json.SkipValue()
		}
	}
	switch {
	case len(names) == 0:
		return "no fields"
	case len(names) > most:
		names[most] = "and more"
	}
	return strings.Join(names, ", ")
}
