package labels

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
)

var errPastEnd = errors.New("past the end of the text")

// readEntities takes a list of spans, and returns them by their starts. An error goes on from the field's name.
func readEntities(value json.RawMessage, text string) ([]document.Entity, error) {
	var list []json.RawMessage
	value = unwrap(value)
	if value[0] != '[' || json.Unmarshal(value, &list) != nil {
		return nil, fmt.Errorf("has %.60s, which is not a list of spans in JSON; give each as [start, end, label], and [] for none", value)
	}
	entities := make([]document.Entity, len(list))
	length := utf8.RuneCountInString(text)
	for i, span := range list {
		e, ok := readEntity(span)
		entities[i] = e
		switch {
		case !ok:
			return nil, fmt.Errorf("has %.100s, which is not a span; give it as [start, end, label], or as an object with start, end and label", span)
		case e.Start < 0 || e.End <= e.Start:
			return nil, fmt.Errorf("has the span %s, which holds no text; give a start from 0, and an end after it", describe(e))
		case e.End > length:
			return nil, fmt.Errorf("has the span %s, %w, which has %d characters; count code points, as Python does, and not bytes or UTF-16", describe(e), errPastEnd, length)
		}
	}
	slices.SortStableFunc(entities, func(a, b document.Entity) int { return a.Start - b.Start })
	return entities, nil
}

// readEntity knows the names that Prodigy, doccano and Label Studio use.
func readEntity(span json.RawMessage) (e document.Entity, ok bool) {
	var parts []json.RawMessage
	if fields := (object{}); span[0] == '{' && json.Unmarshal(span, &fields) == nil {
		parts = []json.RawMessage{fields.first("start", "start_offset"), fields.first("end", "end_offset"), fields.first("label", "labels")}
		var labels []json.RawMessage
		if json.Unmarshal(parts[2], &labels) == nil && len(labels) == 1 {
			parts[2] = labels[0]
		}
	} else if json.Unmarshal(span, &parts) != nil || len(parts) != 3 {
		return e, false
	}
	start, hasStart := readOffset(parts[0])
	end, hasEnd := readOffset(parts[1])
	label, hasLabel := readLabel(parts[2])
	return document.Entity{Start: start, End: end, Label: label}, hasStart && hasEnd && hasLabel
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

// An Alignment says what becomes of a span that misses the edges of tokens, as in spaCy's char_span.
type Alignment string

// The alignments. The zero value is Strict.
const (
	Strict   Alignment = "strict"   // it is a fault
	Contract Alignment = "contract" // it takes the tokens that lie wholly in it
	Expand   Alignment = "expand"   // it takes the tokens that it touches
)

// Validate reports an alignment that is not known.
func (a Alignment) Validate() error {
	if !slices.Contains([]Alignment{"", Strict, Contract, Expand}, a) {
		return fmt.Errorf("--align %q is not known; use strict, contract or expand", a)
	}
	return nil
}

// A tokenRange is the tokens from first up to end.
type tokenRange struct{ first, end int }

// tokenEdges has where each token of a document starts and ends, in code points.
type tokenEdges struct{ starts, ends []int }

func (t *tokenEdges) measure(doc document.Doc) {
	t.starts, t.ends = t.starts[:0], t.ends[:0]
	at := 0
	for _, token := range doc.Tokens() {
		t.starts = append(t.starts, at)
		at += utf8.RuneCountInString(token.Text)
		t.ends = append(t.ends, at)
		if token.Space {
			at++
		}
	}
}

func before(edges []int, offset int) int {
	count, _ := slices.BinarySearch(edges, offset)
	return count
}

// align returns the tokens of each entity, which are sorted by their starts.
func (t *tokenEdges) align(doc document.Doc, entities []document.Entity, how Alignment) (ranges []tokenRange, _ error) {
	how = cmp.Or(how, Strict)
	if len(entities) > 0 {
		t.measure(doc)
	}
	for i, e := range entities {
		r := tokenRange{before(t.starts, e.Start), before(t.ends, e.End+1)}
		touched := tokenRange{before(t.ends, e.Start+1), before(t.starts, e.End)}
		switch {
		case touched.first >= touched.end:
			return nil, fmt.Errorf("the span %s is only a space; correct its offsets", describe(e))
		case how == Expand:
			r = touched
		case how == Strict && (r != touched || t.starts[r.first] != e.Start || t.ends[r.end-1] != e.End):
			return nil, fmt.Errorf("the span %s is %.60q, and the tokens there are %.60q; correct its offsets, or pass --align expand or contract",
				describe(e), between(doc, e.Start, e.End), between(doc, t.starts[touched.first], t.ends[touched.end-1]))
		case r.first >= r.end:
			return nil, fmt.Errorf("the span %s is %.60q, which holds no whole token; correct its offsets, or pass --align expand", describe(e), between(doc, e.Start, e.End))
		}
		if i > 0 && r.first < ranges[i-1].end {
			return nil, fmt.Errorf("the spans %s and %s overlap, and a token can be in only one entity; remove one", describe(entities[i-1]), describe(e))
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}

// between returns the text from one code point to another.
func between(doc document.Doc, start, end int) string {
	text, from, count := doc.Text(), 0, 0
	for at := range text {
		switch count {
		case start:
			from = at
		case end:
			return text[from:at]
		}
		count++
	}
	return text[from:]
}
