package jsonl

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/corpuspack/corpuspack/document"
)

// The fields of a record that is tokenized already.
const tokensKey, spacesKey = "tokens", "spaces"

// IsTokenized reports whether a line has a list of tokens, and no text. Naming another field for the text says that there is one.
func IsTokenized(line []byte, textKey string) bool {
	if textKey != "text" && textKey != tokensKey || !bytes.Contains(line, []byte(`"`+tokensKey+`"`)) {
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

// tokenField keeps the value of "tokens" or "spaces".
func (d *Decoder) tokenField(value jsontext.Value) error {
	field := &d.tokens
	if string(d.path) == spacesKey {
		field = &d.spaces
	}
	if *field != nil {
		return fmt.Errorf("the field %q occurs twice; remove one", d.path)
	}
	*field = slices.Clone(value)
	return nil
}

// AddTokens adds the tokens of the last record that a Tokenized decoder read.
// Without "spaces", each token has one after it, and they are marked as unknown.
func (d *Decoder) AddTokens(b *document.Builder) (extras document.Extras, err error) {
	var words []string
	var spaces []*bool
	switch {
	case d.tokens == nil || d.textEnd > 0:
		return extras, fmt.Errorf("the file began with tokenized records, and this one has %q or lacks %q; keep the two kinds in separate files", d.TextKey, tokensKey)
	case json.Unmarshal(d.tokens, &words) != nil || words == nil || slices.Contains(words, ""):
		return extras, fmt.Errorf("the field %q is not a list of strings, none of them empty; repair or remove the record", tokensKey)
	case d.spaces != nil && (json.Unmarshal(d.spaces, &spaces) != nil || slices.Contains(spaces, nil)):
		return extras, fmt.Errorf("the field %q is not a list of true and false; repair or remove the record", spacesKey)
	case spaces != nil && len(spaces) != len(words):
		return extras, fmt.Errorf("there are %d tokens and %d spaces; give one for each token, or leave %q out", len(words), len(spaces), spacesKey)
	}
	for i, word := range words {
		b.Add(document.Token{Text: word, Space: spaces == nil || *spaces[i]})
	}
	return document.Extras{UnknownSpaces: spaces == nil && len(words) > 0}, nil
}
