package labels

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
)

var errPastEnd = errors.New("past the end of the text")

// A span is an entity as a record gives it.
type span struct {
	document.Entity
	fields   object // nil if it is a list
	written  string // its label before it was renamed
	isTagged bool   // its offsets are those of tokens, and so are certain
}

// checkedSpansIn is [Options.spansIn], and compares the spans with the text.
func (o Options) checkedSpansIn(record object, key, flag string, r Record, found *document.Labels) ([]document.Entity, error) {
	spans, err := o.spansIn(record, key, flag, r, found)
	if err != nil {
		return nil, err
	}
	entities, err := checkSpans(spans, r)
	return entities, inField(key, err)
}

// spansIn returns the spans in a field, in order and under their new names. It notes in found if the record lacks the field.
func (o Options) spansIn(record object, key, flag string, r Record, found *document.Labels) ([]span, error) {
	value, control, there := record.findLabels(key)
	isUnannotatedRow := record[AnnotationIDKey] != nil && !record.isAnnotatedRow()
	switch {
	case !there && record.prodigyMayOmit(key):
		return nil, nil
	case !there && !slices.Contains(o.Present, key):
		return nil, fmt.Errorf("%w, and give it [] where there are none", record.errNoField(key, flag))
	case isBlank(value) && isUnannotatedRow, string(value) == "[]" && record.isTask(key, r):
		return nil, inField(key, errNotAnnotated)
	case isBlank(value) && (string(value) != "null" || record.isAnnotatedRow()): // null is how a table says that it does not know
		found.LacksField = true
		return nil, nil
	}
	spans, err := readAgreed(value, resultFilter{spanResults, key, control}, func(value json.RawMessage) (spans []span, err error) {
		if sequence := readTags(value); sequence != nil || o.isEmptyListOfTags(key, value, r) {
			return o.taggedSpans(sequence, r.Names[key], r)
		}
		spans, err = readSpans(value)
		for i := 0; err == nil && i < len(spans); i++ {
			if spans[i].written = spans[i].Label; o.UseNames {
				spans[i].Label, err = nameOf(spans[i].Label, r.Names[key+".label"])
			}
			spans[i].Label = o.Renames.Apply(spans[i].Label)
		}
		spans = slices.DeleteFunc(spans, func(s span) bool { return s.Label == "" })
		slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.Start-b.Start, a.End-b.End, strings.Compare(a.Label, b.Label)) })
		return spans, err
	}, describeSpans)
	return spans, inField(key, err)
}

// checkSpans compares spans, sorted by their starts, with the record's text. An error goes on from the field's name.
func checkSpans(spans []span, r Record) ([]document.Entity, error) {
	tokens := sync.OnceValue(func() (list []json.RawMessage) {
		if len(r.Tokens) > 0 {
			_ = json.Unmarshal(unwrap(r.Tokens), &list) // anything else is not a list of tokens
		}
		return list
	})
	length := utf8.RuneCountInString(r.Text)
	certain := length // offsets up to this are not moved by a replacement
	if r.Shortened {
		before, _, _ := strings.Cut(r.Text, string(utf8.RuneError))
		certain = utf8.RuneCountInString(before)
	}
	text := checker{text: r.Text}
	var withCRs checker
	if r.LostCRs {
		withCRs.text = strings.ReplaceAll(r.Text, "\n", "\r\n")
	}
	entities := make([]document.Entity, len(spans))
	for i, s := range spans {
		claims, err := s.tokenClaims(tokens)
		claims = append(s.claims(), claims...)
		for _, stated := range claims {
			if wrong := text.check(stated); wrong != nil {
				err = wrong
				break
			}
		}
		switch {
		case s.isTagged:
		case s.Start < 0 || s.End < s.Start || s.End == s.Start && err == nil: // an inclusive end makes one character look like none
			return nil, fmt.Errorf("has the span %s, which holds no text; give a start from 0, and an end after it", describe(s.Entity))
		case err != nil && s.End > length:
			return nil, fmt.Errorf("has the span %s, which is %w and %w", describe(s.Entity), errPastEnd, err)
		case err != nil:
			return nil, fmt.Errorf("has the span %s, which %w", describe(s.Entity), err)
		case s.End > length:
			return nil, fmt.Errorf("has the span %s, %w, which has %d characters; count code points, as Python does, and not bytes or UTF-16", describe(s.Entity), errPastEnd, length)
		case s.End > certain && len(claims) == 0:
			return nil, fmt.Errorf(`has the span %s, which may have moved, since --invalid replace has put one U+FFFD for several bytes; repair the text, or give the span its "text"`, describe(s.Entity))
		case r.LostCRs && len(claims) == 0 && withCRs.hasOtherWords(s.Entity, text.between(s.Start, s.End)):
			return nil, fmt.Errorf(`has the span %s, which is %.60q if the CRLF in its cell counts as one character, and %.60q if as two; give the span its "text", save the file with LF, or use JSON`,
				describe(s.Entity), text.between(s.Start, s.End), withCRs.between(s.Start, s.End))
		}
		entities[i] = s.Entity
	}
	return entities, nil
}

// readSpans reads a list of spans, without those that were turned down. A span with several labels gives one for each.
func readSpans(value json.RawMessage) (spans []span, _ error) {
	list := readArray(value)
	if list == nil {
		list = rowsOf(readObject(value))
	}
	if list == nil {
		return nil, fmt.Errorf("has %.60s, which is not a list of spans in JSON; give each as [start, end, label], and [] for none", value)
	}
	for _, written := range list {
		switch s, labels, ok := readSpan(written); {
		case s.fields.isTurnedDown():
		case !ok && s.fields["token_start"] != nil && s.fields["start"] == nil:
			return nil, fmt.Errorf("has %.100s, which counts only tokens; give it a start and an end in code points too", written)
		case !ok:
			return nil, fmt.Errorf("has %.100s, which is not a span; give it as [start, end, label], or as an object with start, end and label", written)
		default:
			for _, s.Label = range labels {
				spans = append(spans, s)
			}
		}
	}
	return spans, nil
}

// rowsOf turns an object of lists, as Hugging Face stores a sequence of objects, into the objects. It returns nil for any other.
func rowsOf(columns object) []json.RawMessage {
	starts := readArray(columns.first("start", "start_offset"))
	if starts == nil {
		return nil
	}
	rows := make([]object, len(starts))
	for i := range rows {
		rows[i] = object{}
	}
	for name, column := range columns {
		cells := readArray(column)
		if len(cells) != len(rows) {
			return nil
		}
		for i, cell := range cells {
			rows[i][name] = cell
		}
	}
	list := make([]json.RawMessage, len(rows))
	for i, row := range rows {
		list[i] = row.encode()
	}
	return list
}

// readSpan reads [start, end, label], or an object with the names that Prodigy, doccano or Label Studio use.
func readSpan(written json.RawMessage) (s span, labels []string, ok bool) {
	parts := readArray(written)
	var named []json.RawMessage
	if s.fields = readObject(written); s.fields != nil {
		parts = []json.RawMessage{s.fields.first("start", "start_offset"), s.fields.first("end", "end_offset"), s.fields.first("label", "labels")}
		if named = readArray(parts[2]); parts[2] == nil {
			named, _ = readChoices(object{"taxonomy": s.fields["taxonomy"]})
		}
	} else if len(parts) != 3 {
		return s, nil, false
	}
	if len(named) == 0 {
		named = parts[2:]
	}
	for _, value := range named {
		label, isLabel := readLabel(value)
		if !isLabel {
			return s, nil, false
		}
		labels = append(labels, label)
	}
	start, hasStart := readOffset(parts[0])
	end, hasEnd := readOffset(parts[1])
	s.Entity = document.Entity{Start: start, End: end}
	return s, labels, hasStart && hasEnd
}

// readOffset reads a whole number. It accepts 5.0, because a table may store offsets as floats.
func readOffset(value json.RawMessage) (int, bool) {
	offset, err := strconv.ParseFloat(string(value), 64)
	return int(offset), err == nil && offset == math.Trunc(offset) && math.Abs(offset) <= math.MaxInt32
}

func describe(e document.Entity) string {
	return fmt.Sprintf("[%d, %d, %.60q]", e.Start, e.End, e.Label)
}
