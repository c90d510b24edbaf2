package labels

import (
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
	fields object // nil if it is a list
}

// readEntities takes a list of spans, and returns them by their starts. An error goes on from the field's name.
func readEntities(value json.RawMessage, r Record) ([]document.Entity, error) {
	spans, err := readSpans(value)
	if err != nil {
		return nil, err
	}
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

// readSpans leaves out those that were turned down, and sorts the rest by their starts.
func readSpans(value json.RawMessage) (spans []span, _ error) {
	var list []json.RawMessage
	value = unwrap(value)
	if value[0] != '[' || json.Unmarshal(value, &list) != nil {
		return nil, fmt.Errorf("has %.60s, which is not a list of spans in JSON; give each as [start, end, label], and [] for none", value)
	}
	for _, written := range list {
		switch s, ok := readSpan(written); {
		case s.fields.isTurnedDown():
		case !ok && s.fields["token_start"] != nil && s.fields["start"] == nil:
			return nil, fmt.Errorf("has %.100s, which counts only tokens; give it a start and an end in code points too", written)
		case !ok:
			return nil, fmt.Errorf("has %.100s, which is not a span; give it as [start, end, label], or as an object with start, end and label", written)
		default:
			spans = append(spans, s)
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return a.Start - b.Start })
	return spans, nil
}

// readSpan knows the names that Prodigy, doccano and Label Studio use.
func readSpan(written json.RawMessage) (s span, ok bool) {
	var parts []json.RawMessage
	if written[0] == '{' && json.Unmarshal(written, &s.fields) == nil {
		parts = []json.RawMessage{s.fields.first("start", "start_offset"), s.fields.first("end", "end_offset"), s.fields.first("label", "labels")}
		var labels []json.RawMessage
		if json.Unmarshal(parts[2], &labels) == nil && len(labels) == 1 {
			parts[2] = labels[0]
		}
	} else if json.Unmarshal(written, &parts) != nil || len(parts) != 3 {
		return s, false
	}
	start, hasStart := readOffset(parts[0])
	end, hasEnd := readOffset(parts[1])
	label, hasLabel := readLabel(parts[2])
	s.Entity = document.Entity{Start: start, End: end, Label: label}
	return s, hasStart && hasEnd && hasLabel
}

func (o object) first(name, other string) json.RawMessage {
	if o[name] != nil {
		return o[name]
	}
	return o[other]
}

// readOffset also takes 5.0, as a table of floats gives it.
func readOffset(value json.RawMessage) (int, bool) {
	offset, err := strconv.ParseFloat(string(value), 64)
	return int(offset), err == nil && offset == math.Trunc(offset) && math.Abs(offset) <= math.MaxInt32
}

func describe(e document.Entity) string {
	return fmt.Sprintf("[%d, %d, %.60q]", e.Start, e.End, e.Label)
}
