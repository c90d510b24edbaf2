// Package labels turns the labels in a record's fields into spaCy's annotations.
//
// [Options.Read] finds them in a record, and checks all that can be checked without
// tokens. [Apply] stores them in a tokenized batch, as doc.cats and as entities.
package labels

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
)

// Options say where a record has its labels. In a key, a dot reaches into a nested object, or stands for itself.
type Options struct {
	CatsKey, EntsKey string
	// Known are the labels that CatsKey may hold. If there are none, it may hold any.
	Known []string
}

// Any reports whether there are labels to read.
func (o Options) Any() bool { return o.CatsKey != "" || o.EntsKey != "" }

// Validate reports options that no input could satisfy.
func (o Options) Validate() error {
	switch {
	case o.CatsKey == "" && len(o.Known) > 0:
		return errors.New("--labels are the categories of whole documents; add --cats-key")
	case o.CatsKey != "" && o.CatsKey == o.EntsKey:
		return fmt.Errorf("--cats-key and --ents-key are both %q; name two different fields", o.CatsKey)
	case slices.Contains(o.Known, ""):
		return errors.New("--labels has an empty label; give them as in spam,ham")
	}
	return nil
}

// A Record is a document as a reader has found it.
type Record struct {
	Text   string
	Fields string // the others, as a JSON object
	// Tokens is the list that Text was made from, if it was.
	Tokens json.RawMessage
	// Shortened means that a U+FFFD in the record has taken the place of several bytes.
	Shortened bool
	// LostCRs means that the file has CRLF where Text has LF.
	LostCRs bool
}

// Read returns the labels of a document.
func (o Options) Read(r Record) (found document.Labels, err error) {
	if !o.Any() {
		return found, nil
	}
	var record object
	_ = json.Unmarshal([]byte(r.Fields), &record) // it is an object, or empty
	learnsAnswers := strings.HasSuffix("."+strings.ToLower(o.CatsKey), ".answer")
	for _, key := range []string{o.CatsKey, o.EntsKey} {
		if judged := record.turnedDownAbove(key); judged != nil && !learnsAnswers {
			return found, fmt.Errorf("the record's answer is %s, so its labels are not to be learnt; remove such records, or pass --on-error skip", judged["answer"])
		}
	}
	if o.CatsKey != "" {
		value, there := record.find(o.CatsKey)
		if !there {
			return found, record.errNoField(o.CatsKey, "--cats-key")
		}
		if found.Cats, err = readCats(value, o.Known); err != nil {
			return found, fmt.Errorf("the field %q %w", o.CatsKey, err)
		}
	}
	if o.EntsKey != "" {
		value, there := record.find(o.EntsKey)
		if !there && !record.isFromProdigy(o.EntsKey) {
			return found, fmt.Errorf("%w, and give it [] where there are none", record.errNoField(o.EntsKey, "--ents-key"))
		} else if there {
			if r.Tokens == nil {
				r.Tokens = record["tokens"]
			}
			found.Entities, err = readEntities(value, r)
		}
		if err != nil {
			return found, fmt.Errorf("the field %q %w", o.EntsKey, err)
		}
	}
	return found, nil
}

// OffsetKey is the field of a piece's metadata that says where it starts in its document, in code points.
const OffsetKey = "char_offset"

// ReadStored is Read for a document of an output folder, which may be a piece that has kept the spans of the whole.
func (o Options) ReadStored(text, fields string) (document.Labels, error) {
	found, err := o.Read(Record{Text: text, Fields: fields})
	overruns := errors.Is(err, errPastEnd)
	hasSpans := overruns || errors.Is(err, errOtherText) || len(found.Entities) > 0
	if !hasSpans || !strings.Contains(fields, OffsetKey) {
		return found, err
	}
	var record object
	_ = json.Unmarshal([]byte(fields), &record) // it is an object
	if offset, isPiece := readOffset(record[OffsetKey]); isPiece && (offset > 0 || overruns) {
		return found, fmt.Errorf("its field %q marks it as a piece, and the spans in %q are those of the whole; give --ents-key and --max-tokens to one job, on the records that were cut", OffsetKey, o.EntsKey)
	}
	return found, err
}

type object map[string]json.RawMessage

// find prefers a name that is spelled exactly so. Those of CSV columns are in lower case, however they were typed.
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
func (o object) nested(key string, i int) (inner object) {
	if key[i] != '.' || json.Unmarshal(o[key[:i]], &inner) != nil {
		return nil
	}
	return inner
}

// Without returns a JSON object that lacks the field at a key. If it had that, its other fields are now sorted.
func Without(fields, key string) string {
	var record object
	if json.Unmarshal([]byte(fields), &record) != nil || !record.remove(key) {
		return fields
	}
	return string(record.encode())
}

func (o object) remove(key string) bool {
	for _, name := range []string{key, strings.ToLower(key)} {
		if _, there := o[name]; there {
			delete(o, name)
			return true
		}
	}
	for i := range key {
		if inner := o.nested(key, i); inner.remove(key[i+1:]) {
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

// isTurnedDown reports whether a record, a span or a category has one of Prodigy's answers for what must not be learnt as right.
func (o object) isTurnedDown() bool {
	answer := readString(o["answer"])
	return strings.EqualFold(answer, "reject") || strings.EqualFold(answer, "ignore")
}

// turnedDownAbove returns the record, or an object in it on the way to a key, if that was turned down.
func (o object) turnedDownAbove(key string) object {
	if o.isTurnedDown() {
		return o
	}
	for i := range key {
		if inner := o.nested(key, i); inner != nil {
			return inner.turnedDownAbove(key[i+1:])
		}
	}
	return nil
}

// isFromProdigy is for its habit of leaving out the spans of a text that has none.
func (o object) isFromProdigy(key string) bool { return key == "spans" && o["answer"] != nil }

func (o object) errNoField(key, flag string) error {
	const most = 20
	names := slices.Sorted(maps.Keys(o))
	others := fmt.Sprintf("%.60q", names[:min(len(names), most)])
	if len(names) == 0 {
		others = "none"
	}
	return fmt.Errorf("there is no field %q, and besides text and id the record has %s; name the one that holds the labels with %s", key, strings.Trim(others, "[]"), flag)
}

// readLabel takes a string without the space around it, or a number, true or false as it is written.
func readLabel(value json.RawMessage) (label string, ok bool) {
	switch {
	case len(value) == 0 || strings.ContainsRune("[{n", rune(value[0])):
	case value[0] != '"':
		label = string(value)
	case json.Unmarshal(value, &label) == nil:
		label = strings.TrimSpace(label)
	}
	return label, label != ""
}

// unwrap returns the list or the object that a string holds, as a cell of a table does, and else the value itself.
func unwrap(value json.RawMessage) json.RawMessage {
	var text string
	if value[0] != '"' || json.Unmarshal(value, &text) != nil {
		return value
	}
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		if json.Valid([]byte(text)) {
			return json.RawMessage(text)
		}
	}
	return value
}
