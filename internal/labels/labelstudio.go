package labels

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
)

// Label Studio's full export has a record for each task, with a list of annotations, each with a list of results.
// Its short exports have a row for each annotation, with the values of the results as fields.

// resultKeys are the fields of a full export that hold both spans and choices.
var resultKeys = []string{"annotations", "completions", "predictions", "result"}

// AnnotationIDKey is a field of each row of a short export.
const AnnotationIDKey = "annotation_id"

var errNotAnnotated = errors.New("has no annotation, since the task was skipped or is still to be done; export only the annotated tasks, or pass --on-error skip")

// A resultKind chooses among the results of an annotation.
type resultKind int

const (
	spanResults resultKind = iota
	choiceResults
)

// isTask reports whether a record is of a full export, in which an empty list means that nobody has looked at the text.
func (o object) isTask(key string, r Record) bool {
	hasMarks := strings.HasPrefix(r.TextKey, "data.") || o["total_annotations"] != nil || o["drafts"] != nil
	return hasMarks && key != "result" && slices.Contains(resultKeys, key)
}

// annotationsIn returns a list of the values of one kind for each annotation that was not cancelled.
// A field that holds neither annotations nor results is returned as it is.
func annotationsIn(field json.RawMessage, kind resultKind) (annotations []json.RawMessage) {
	var first object
	if slices.ContainsFunc(resultMarks, func(mark []byte) bool { return bytes.Contains(field, mark) }) {
		first = readObject(firstOf(readArray(field)))
	}
	switch {
	case isResult(first):
		return []json.RawMessage{valuesOf(field, kind)}
	case first["result"] == nil:
		return []json.RawMessage{field}
	}
	for _, written := range readArray(field) {
		annotation := readObject(written)
		if string(annotation["was_cancelled"]) != "true" && string(annotation["skipped"]) != "true" {
			annotations = append(annotations, valuesOf(annotation["result"], kind))
		}
	}
	return annotations
}

// resultMarks spare most other fields a parsing.
var resultMarks = [][]byte{[]byte(`"result"`), []byte(`"value"`), []byte(`"from_id"`)}

func firstOf(list []json.RawMessage) json.RawMessage {
	if len(list) == 0 {
		return nil
	}
	return list[0]
}

func isResult(fields object) bool {
	return readObject(fields["value"]) != nil && fields["start"] == nil && fields["label"] == nil || fields["from_id"] != nil && fields["to_id"] != nil
}

// valuesOf leaves out the results of other kinds, such as relations, ratings and the choices that are about one span.
func valuesOf(results json.RawMessage, kind resultKind) json.RawMessage {
	values := []json.RawMessage{}
	for _, written := range readArray(results) {
		result := readObject(written)
		value := readObject(result["value"])
		isRegion, hasChoices := value["start"] != nil, value["choices"] != nil || value["taxonomy"] != nil
		isSpan := value["labels"] != nil || strings.HasSuffix(readString(result["type"]), "labels") || isRegion && value["taxonomy"] != nil
		if kind == spanResults && isSpan || kind == choiceResults && hasChoices && !isRegion {
			values = append(values, result["value"])
		}
	}
	list, _ := json.Marshal(values) // they came from JSON
	return list
}

// readChoices returns the labels in {"choices": ["a", "b"]}, or in {"taxonomy": [["a", "b"]]}, whose path gives the label a/b.
func readChoices(fields object) (labels []json.RawMessage, found bool) {
	for _, path := range readArray(fields["taxonomy"]) {
		var names []string
		if json.Unmarshal(path, &names) == nil {
			path, _ = json.Marshal(strings.Join(names, "/"))
		}
		labels = append(labels, path)
	}
	return append(labels, readArray(fields["choices"])...), readArray(fields["taxonomy"]) != nil || readArray(fields["choices"]) != nil
}

// agreed reads each annotation, and returns what they all say. An error goes on from the field's name.
func agreed[T any](annotations []json.RawMessage, read func(json.RawMessage) (T, error), describe func(T) []string) (first T, err error) {
	if len(annotations) == 0 {
		return first, errNotAnnotated
	}
	if first, err = read(annotations[0]); err != nil {
		return first, err
	}
	for _, annotation := range annotations[1:] {
		other, err := read(annotation)
		if err != nil {
			return first, err
		} else if label, differs := difference(describe(first), describe(other)); differs {
			return first, fmt.Errorf("has %d annotations, which disagree about %s; %s", len(annotations), label, settleThem)
		}
	}
	return first, nil
}

const settleThem = "settle the task in Label Studio, or pass --on-error skip"

// difference returns something that only one of two lists has.
func difference(a, b []string) (_ string, found bool) {
	slices.Sort(a)
	slices.Sort(b)
	for _, lists := range [][2][]string{{a, b}, {b, a}} {
		for _, item := range lists[0] {
			if _, shared := slices.BinarySearch(lists[1], item); !shared {
				return item, true
			}
		}
	}
	return "", false
}

func describeCats(cats []document.Cat) (described []string) {
	for _, label := range Top(cats) {
		described = append(described, fmt.Sprintf("%q", label))
	}
	return described
}

func describeSpans(spans []span) (described []string) {
	for _, s := range spans {
		described = append(described, fmt.Sprintf("[%d, %d, %q]", s.Start, s.End, s.Label))
	}
	return described
}

// TaskOf returns the id of the task that a row of a short export annotates, or "" for any other record.
func TaskOf(row []byte) string {
	if fields := readObject(row); fields.isAnnotatedRow() {
		return string(fields["id"])
	}
	return ""
}

func (o object) isAnnotatedRow() bool { return !isBlank(o[AnnotationIDKey]) }

// isBlank reports whether a field is missing, null or an empty cell.
func isBlank(value json.RawMessage) bool {
	return value == nil || string(value) == "null" || value[0] == '"' && strings.TrimSpace(readString(value)) == ""
}

// CheckRowsAgree takes the rows that a short export has for one task. Any other fault is left for [Options.Read] to find.
func (o Options) CheckRowsAgree(rows [][]byte) error {
	var first []string
	for i, row := range rows {
		var said []string
		record := readObject(row)
		if o.CatsKey != "" {
			cats, _ := o.catsIn(record, Record{}, &document.Labels{})
			said = describeCats(cats)
		}
		for _, key := range o.spanKeys() {
			spans, _ := o.spansIn(record, key, "", Record{}, &document.Labels{})
			said = append(said, describeSpans(spans)...)
		}
		if i == 0 {
			first = said
		} else if label, differs := difference(first, said); differs {
			return fmt.Errorf("the task %.60s has %d annotations, each in a row of its own, which disagree about %s; %s", record["id"], len(rows), label, settleThem)
		}
	}
	return nil
}
