// Package labels turns the labels in a record's fields into spaCy's annotations.
//
// [Options.Read] finds them in a record, and checks all that can be checked without
// tokens. [Apply] stores them in a tokenized batch, as doc.cats, entities and doc.spans.
package labels

import (
	"encoding/json"
	"errors"
	"fmt"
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
	// Present are the keys that some record is known to have. A record that lacks one of these has no such labels.
	// A record that lacks any other key is an error, because the key may be misspelled.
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
	// Folder is the name of the file's folder, or is empty.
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

// inField puts a field's name before an error. The errors of this package that "go on from the field's name" start with a
// verb, as in "has 3 tags", and need this to be a sentence.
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
	return there || record.prodigyMayOmit(key)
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
	if offset, isPiece := readOffset(readObject([]byte(fields))[OffsetKey]); isPiece && (offset > 0 || overruns) {
		return found, fmt.Errorf("its field %q marks it as a piece, and the spans in %q are those of the whole; label and cut in one job, on the records that were cut", OffsetKey, o.spanKeys()[0])
	}
	return found, err
}
