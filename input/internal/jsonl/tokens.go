package jsonl

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/corpuspack/corpuspack/document"
)

// The fields of a record that is tokenized already.
const tokensKey, spacesKey = "tokens", "spaces"

const defaultTextKey = "text"

func (d *Decoder) tokensKey() string { return cmp.Or(d.TokensKey, tokensKey) }

// IsTokenized reports whether a line has a list of tokens, and no text. Naming another field for the text says that there is one.
func IsTokenized(line []byte, textKey string) bool {
	if textKey != defaultTextKey && textKey != tokensKey || !bytes.Contains(line, []byte(`"`+tokensKey+`"`)) {
		return false
	}
	var record map[string]json.RawMessage
	line = WithNulls(bytes.TrimPrefix(line, []byte("\ufeff")))
	if json.Unmarshal(line, &record) != nil || !bytes.HasPrefix(record[tokensKey], []byte("[")) {
		return false
	}
	return textKey == tokensKey || record[textKey] == nil
}

// IsValid reports whether a line is JSON, as Python writes it.
func IsValid(line []byte) bool {
	line = WithNulls(bytes.TrimPrefix(line, []byte("\ufeff")))
	return json.Valid(line)
}

// Tokens returns the list of the last record that a Tokenized decoder read, as JSON.
func (d *Decoder) Tokens() []byte { return d.tokens }

// TokenOffsets returns where [Decoder.AddTokens] has put each element of that list, in code points. They are valid until its next call.
func (d *Decoder) TokenOffsets() [][2]int { return d.offsets }

// tokenField keeps the value of "tokens" or "spaces".
func (d *Decoder) tokenField(value jsontext.Value) error {
	field := &d.tokens
	if string(d.path) == spacesKey {
		field = &d.spaces
	}
	if *field != nil {
		return d.errRepeatedField()
	}
	*field = slices.Clone(value)
	return nil
}

// AddTokens adds the tokens of the last record that a Tokenized decoder read. If the record has a text, they are aligned with that.
// Otherwise, without "spaces", each token has one after it, and they are marked as unknown.
func (d *Decoder) AddTokens(b *document.Builder) (extras document.Extras, err error) {
	if d.TokensKey == "" && (d.tokens == nil || d.textEnd > 0) {
		return extras, fmt.Errorf("the file began with tokenized records, and this one has %q or lacks %q; keep the two kinds in separate files", d.TextKey, tokensKey)
	}
	words, spaces := d.readWords()
	switch {
	case words == nil || slices.Contains(words, ""):
		return extras, fmt.Errorf("the field %q is not a list of strings, none of them empty; repair or remove the record, and write a list in a cell with json.dumps", d.tokensKey())
	case d.textEnd > 0:
		d.offsets, err = addAligned(b, string(d.fields.Text), words)
		return extras, err
	case d.spaces != nil && (json.Unmarshal(unwrap(d.spaces), &spaces) != nil || slices.Contains(spaces, nil)):
		return extras, fmt.Errorf("the field %q is not a list of true and false; repair or remove the record", spacesKey)
	case spaces != nil && len(spaces) != len(words):
		return extras, fmt.Errorf("there are %d tokens and %d spaces; give one for each token, or leave %q out", len(words), len(spaces), spacesKey)
	}
	d.offsets = make([][2]int, len(words))
	at := 0
	for i, word := range words {
		token := document.Token{Text: word, Space: spaces == nil || *spaces[i]}
		b.Add(token)
		d.offsets[i] = [2]int{at, at + utf8.RuneCountInString(word)}
		if at = d.offsets[i][1]; token.Space {
			at++
		}
	}
	return document.Extras{UnknownSpaces: spaces == nil && len(words) > 0}, nil
}

// readWords takes a list of strings, or of Prodigy's objects, which also tell the spaces. Under a TokensKey it also
// takes a string, which holds such a list as a cell of a table does, or has white space between its words.
func (d *Decoder) readWords() (words []string, spaces []*bool) {
	list := d.tokens
	var text string
	if d.TokensKey != "" {
		list = unwrap(list)
	}
	var objects []struct {
		Text  string
		Space *bool `json:"ws"`
	}
	switch {
	case json.Unmarshal(list, &words) == nil:
		return words, nil
	case d.TokensKey != "" && json.Unmarshal(list, &text) == nil && !strings.HasPrefix(text, "['") && !strings.HasPrefix(text, `["`): // those are Python's lists
		return append([]string{}, strings.FieldsFunc(text, isSpace)...), nil
	case json.Unmarshal(list, &objects) != nil:
		return nil, nil
	}
	words = nil
	for _, token := range objects {
		words, spaces = append(words, token.Text), append(spaces, token.Space)
	}
	if slices.Contains(spaces, nil) {
		spaces = nil
	}
	return words, spaces
}

// unwrap returns the list that a string holds as JSON, and else the value itself.
func unwrap(value []byte) []byte {
	var text string
	if bytes.HasPrefix(value, []byte(`"[`)) && json.Unmarshal(value, &text) == nil && json.Valid([]byte(text)) {
		return []byte(text)
	}
	return value
}
