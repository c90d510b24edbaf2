package jsonl

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/corpuspack/corpuspack/input/internal/record"
)

// pairSpansKey is the field for the list in a pair, under the name that spaCy's examples give it.
const pairSpansKey = "entities"

// FromPair makes an object of a text and its annotations, as in ["Oslo", {"entities": [[0, 4, "GPE"]]}] or
// ["Oslo", [[0, 4, "GPE"]]]. Any other record is returned as it is.
func FromPair(pair []byte, textKey string) []byte {
	if first := bytes.TrimLeft(pair, " \t\r\n"); len(first) == 0 || first[0] != '[' {
		return pair
	}
	json := jsontext.NewDecoder(bytes.NewBuffer(WithNulls(pair)), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if _, err := json.ReadToken(); err != nil || json.PeekKind() != '"' {
		return pair
	}
	text, err := json.ReadValue()
	if err != nil {
		return pair
	}
	object := append(record.AppendKey([]byte{'{'}, textKey), text...)
	switch annotations, err := json.ReadValue(); {
	case err != nil:
		return pair
	case annotations.Kind() == '[':
		object = append(append(record.AppendKey(object, pairSpansKey), annotations...), '}')
	case annotations.Kind() != '{':
		return pair
	case bytes.HasPrefix(bytes.TrimSpace(annotations[1:]), []byte("}")):
		object = append(object, '}')
	default:
		object = append(append(object, ','), annotations[1:]...)
	}
	if end, err := json.ReadToken(); err != nil || end.Kind() != ']' || len(bytes.TrimSpace(json.UnreadBuffer())) > 0 {
		return pair
	}
	return object
}
