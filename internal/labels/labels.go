// Package labels turns the labels in a record's fields into spaCy's annotations.
//
// [Options.Read] finds them in a record, and checks all that can be checked without
// tokens. [Apply] stores them in a tokenized batch, as doc.cats, entities and doc.spans.
package labels

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/tags"
)

// Options say where a record has its labels. In a key, a dot reaches into a nested object, or stands for itself.
type Options struct {
	CatsKey, EntsKey, SpansKey string
	// CatsColumns are fields that each hold the score of the category of that name. They, or CatsFromFolder, take the place of CatsKey.
	CatsColumns    []string
	CatsFromFolder bool
	// Known are the categories that a record may have, once they are renamed. If there are none, it may have any.
	Known []string
	// Separator, unless it is empty, divides a category into several.
	Separator string
	Renames   tags.Renames
	// UseNames replaces the numbers of categories and spans with a record's Names. Those of tags are always replaced.
	UseNames bool
	// TagNames name the tags that are numbers, in place of a record's Names.
	TagNames []string
	// Present are the keys that some record is known to have. Only then is a record without one taken to have no such labels.
	Present []string
}

// Any reports whether there are labels to read.
func (o Options) Any() bool { return o.HasCats() || o.HasSpans() }

// HasCats reports whether there are categories to read.
func (o Options) HasCats() bool { return o.CatsKey != "" || len(o.CatsColumns) > 0 || o.CatsFromFolder }

// HasSpans reports whether there are entities, or spans that may overlap, to read.
func (o Options) HasSpans() bool { return o.EntsKey != "" || o.SpansKey != "" }

// NeedsFields reports whether any labels are in the fields of a record.
func (o Options) NeedsFields() bool { return o.HasSpans() || o.HasCats() && !o.CatsFromFolder }

// Keys returns those of CatsKey, EntsKey and SpansKey that are given.
func (o Options) Keys() []string { return nonEmpty(o.CatsKey, o.EntsKey, o.SpansKey) }

func (o Options) spanKeys() []string { return nonEmpty(o.EntsKey, o.SpansKey) }

func nonEmpty(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// Validate reports options that no input could satisfy.
func (o Options) Validate() error {
	hasColumns := len(o.CatsColumns) > 0
	holdsBothKinds := slices.Contains(resultKeys, lastPart(o.CatsKey))
	switch {
	case o.CatsKey != "" && (hasColumns || o.CatsFromFolder) || hasColumns && o.CatsFromFolder:
		return errors.New("--cats-key, --cats-columns and --cats-from-folder each give all of a document's categories; keep one")
	case !o.HasCats() && len(o.Known) > 0:
		return errors.New("--labels are the categories of whole documents; add --cats-key")
	case slices.Contains(o.spanKeys(), o.CatsKey) && !holdsBothKinds:
		return fmt.Errorf("--cats-key and --ents-key or --spans-key are both %q; name two different fields", o.CatsKey)
	case slices.Contains(o.Known, ""):
		return errors.New("--labels has an empty label; give them as in spam,ham")
	case slices.Contains(o.CatsColumns, "") || slices.Contains(o.TagNames, ""):
		return errors.New("--cats-columns or --tag-names has an empty name; give them as in a,b,c")
	case o.Separator != "" && o.CatsKey == "":
		return errors.New("--label-separator divides the categories in one field; add --cats-key")
	case o.UseNames && len(o.Keys()) == 0:
		return errors.New("--label-names is for a field of numbers; add --cats-key")
	case len(o.TagNames) > 0 && !o.HasSpans():
		return errors.New("--tag-names is for a field of tags; add --ents-key")
	}
	return nil
}

func lastPart(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }

// A Record is a document as a reader has found it.
type Record struct {
	Text, TextKey string
	Fields        string // the others, as a JSON object
	// Tokens is the list that the document's tokens are from, if it has any yet. TokenOffsets has where
	// each element starts and ends in Text, in code points. One of white space may start and end at the same place.
	Tokens       json.RawMessage
	TokenOffsets [][2]int
	// Names are what the file's schema calls the numbers in a field, by its key.
	Names map[string][]string
	// Folder is the name of the one that holds the file, or is empty.
	Folder string
	// Shortened means that a U+FFFD in the record has taken the place of several bytes.
	Shortened bool
	// LostCRs means that the file has CRLF where Text has LF.
	LostCRs bool
}

// Read returns the labels of a document.
func (o Options) Read(r Record) (found document.Labels, err error) {
	var record object
	if o.NeedsFields() {
		record = readObject([]byte(r.Fields))
	}
	if record.isCancelled() && record["result"] != nil { // Label Studio's cloud storage has a file for each annotation
		return found, fmt.Errorf("the record %w", errNotAnnotated)
	}
	if found.OnlyOwnCats = o.isRejectedLabel(record); !found.OnlyOwnCats {
		if err := o.checkAnswer(record); err != nil {
			return found, err
		}
	}
	if o.HasCats() {
		if found.Cats, err = o.catsIn(record, r, &found); err != nil {
			return found, err
		}
	}
	if r.Tokens == nil {
		r.Tokens = record["tokens"]
	}
	if o.EntsKey != "" {
		if found.Entities, err = o.checkedSpansIn(record, o.EntsKey, "--ents-key", r, &found); err != nil {
			return found, err
		}
	}
	if o.SpansKey != "" {
		found.Spans, err = o.checkedSpansIn(record, o.SpansKey, "--spans-key", r, &found)
	}
	return found, err
}

// isRejectedLabel reports whether a record is Prodigy's answer no to the question whether one label fits the text.
func (o Options) isRejectedLabel(record object) bool {
	_, isOneLabel := readLabel(record["label"])
	return o.CatsKey == "label" && !o.HasSpans() && isOneLabel && strings.EqualFold(readString(record["answer"]), "reject")
}

func (o Options) checkAnswer(record object) error {
	if strings.EqualFold(lastPart(o.CatsKey), "answer") {
		return nil // the answers are what is to be learnt
	}
	for _, key := range o.Keys() {
		if judged := record.turnedDownAbove(key); judged != nil {
			return fmt.Errorf("the record's answer is %s, so its labels are not to be learnt; remove such records, or pass --on-error skip", judged["answer"])
		}
	}
	return nil
}

// inField puts a field's name before an error that goes on from it.
func inField(key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the field %q %w", key, err)
}

// Has reports whether a JSON object shows that a key is spelled right: it has the field, or is known to leave it out.
func Has(fields []byte, key string) bool {
	record := readObject(fields)
	_, _, there := record.findLabels(key)
	return there || record.isFromProdigy(key)
}

// OffsetKey is the field of a piece's metadata that says where it starts in its document, in code points.
const OffsetKey = "char_offset"

// ReadStored is Read for a document of an output folder, which may be a piece that has kept the spans of the whole.
func (o Options) ReadStored(text, fields string) (document.Labels, error) {
	found, err := o.Read(Record{Text: text, Fields: fields})
	overruns := errors.Is(err, errPastEnd)
	hasSpans := overruns || errors.Is(err, errOtherText) || len(found.Entities)+len(found.Spans) > 0
	if !hasSpans || !strings.Contains(fields, OffsetKey) {
		return found, err
	}
	var record object
	_ = json.Unmarshal([]byte(fields), &record) // it is an object
	if offset, isPiece := readOffset(record[OffsetKey]); isPiece && (offset > 0 || overruns) {
		return found, fmt.Errorf("its field %q marks it as a piece, and the spans in %q are those of the whole; label and cut in one job, on the records that were cut", OffsetKey, o.spanKeys()[0])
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
	if json.Unmarshal([]byte(fields), &record) != nil {
		return fields
	}
	if _, control, _ := record.findLabels(key); control != "" {
		key, _ = cutControl(key)
	}
	if !record.remove(key) {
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
	default:
		label = strings.TrimSpace(readString(value))
	}
	return label, label != ""
}

// unwrap returns the list or the object that a string holds, as a cell of a table does, and else the value itself.
func unwrap(value json.RawMessage) json.RawMessage {
	text := strings.TrimSpace(readString(value))
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		if json.Valid([]byte(text)) {
			return json.RawMessage(text)
		}
	}
	return value
}
