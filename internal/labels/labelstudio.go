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
	field, _ := cutControl(key)
	return hasMarks && field != "result" && slices.Contains(resultKeys, field)
}

// cutControl divides a key such as annotations.topic into the field of a full export and the name of one control, its results' from_name.
// Any other key has no control.
func cutControl(key string) (field, control string) {
	if field, control, _ = strings.Cut(key, "."); slices.Contains(resultKeys, field) {
		return field, control
	}
	return key, ""
}

// findLabels is [object.find] for a key that may name a control.
func (o object) findLabels(key string) (value json.RawMessage, control string, there bool) {
	if value, there = o.find(key); there {
		return value, "", true
	}
	field, control := cutControl(key)
	value, _ = o.find(field)
	list := readArray(unwrap(value))
	first := readObject(firstOf(list))
	if holdsResults := isResult(first) || first["result"] != nil; list == nil || len(list) > 0 && !holdsResults {
		return nil, "", false
	}
	return value, control, true
}

// A resultFilter takes the results of one kind, and of one control unless that is empty.
type resultFilter struct {
	kind         resultKind
	key, control string
}

// annotationsIn returns a list of the chosen values for each annotation that was not cancelled.
// A field that holds neither annotations nor results is returned as it is. An error goes on from the field's name.
func (f resultFilter) annotationsIn(field json.RawMessage) (annotations []json.RawMessage, err error) {
	var first object
	if slices.ContainsFunc(resultMarks, func(mark []byte) bool { return bytes.Contains(field, mark) }) {
		first = readObject(firstOf(readArray(field)))
	}
	switch {
	case isResult(first):
		annotations = append(annotations, field)
	case first["result"] == nil:
		return []json.RawMessage{field}, nil
	default:
		for _, written := range readArray(field) {
			if annotation := readObject(written); !annotation.isCancelled() && string(annotation["skipped"]) != "true" {
				annotations = append(annotations, annotation["result"])
			}
		}
	}
	for i := 0; err == nil && i < len(annotations); i++ {
		annotations[i], err = f.valuesOf(annotations[i])
	}
	return annotations, err
}

func (o object) isCancelled() bool { return string(o["was_cancelled"]) == "true" }

// resultMarks are keys of which any list of results has at least one. A field without them need not be parsed.
var resultMarks = [][]byte{[]byte(`"result"`), []byte(`"value"`), []byte(`"from_id"`)}

// isResult reports whether an object is one of the results of an annotation.
func isResult(fields object) bool {
	isRelation := fields["from_id"] != nil && fields["to_id"] != nil
	mayBeSpan := fields["start"] != nil || fields["label"] != nil
	return isRelation || !mayBeSpan && readObject(fields["value"]) != nil
}

// valuesOf returns a list of the values of the results that the filter takes. It leaves out relations, ratings and the
// choices that are about one span. It refuses to mix the answers to several questions, or the spans of several texts.
func (f resultFilter) valuesOf(results json.RawMessage) (json.RawMessage, error) {
	values := []json.RawMessage{}
	var first object
	for _, written := range readArray(results) {
		result := readObject(written)
		value := readObject(result["value"])
		isRegion, hasChoices := value["start"] != nil, value["choices"] != nil || value["taxonomy"] != nil
		isSpan := value["labels"] != nil || strings.HasSuffix(readString(result["type"]), "labels") || isRegion && value["taxonomy"] != nil
		isOfKind := f.kind == spanResults && isSpan || f.kind == choiceResults && hasChoices && !isRegion
		if !isOfKind || f.control != "" && readString(result["from_name"]) != f.control {
			continue
		}
		if first == nil {
			first = result
		} else if err := f.checkSameSource(first, result); err != nil {
			return nil, err
		}
		values = append(values, result["value"])
	}
	return json.Marshal(values)
}

func (f resultFilter) checkSameSource(a, b object) error {
	source, mixed := "from_name", "the choices of several controls"
	if f.kind == spanResults {
		source, mixed = "to_name", "spans in several texts"
	}
	if one, other := readString(a[source]), readString(b[source]); one != other {
		return fmt.Errorf("has %s, %.60q and %.60q; name the control that you want after a dot, as in %s.%.60s", mixed, one, other, f.key, readString(a["from_name"]))
	}
	return nil
}

// readChoices returns the labels in {"choices": ["a", "b"]}, or in {"taxonomy": [["a", "b"]]}, whose path gives the label a/b.
func readChoices(fields object) (labels []json.RawMessage, found bool) {
	paths, choices := readArray(fields["taxonomy"]), readArray(fields["choices"])
	for _, path := range paths {
		var names []string
		if json.Unmarshal(path, &names) == nil {
			path, _ = json.Marshal(strings.Join(names, "/"))
		}
		labels = append(labels, path)
	}
	return append(labels, choices...), paths != nil || choices != nil
}

// readAgreed reads each annotation in a field, and returns what they all say. An error goes on from the field's name.
func readAgreed[T any](field json.RawMessage, f resultFilter, read func(json.RawMessage) (T, error), describe func(T) []string) (first T, _ error) {
	annotations, err := f.annotationsIn(unwrap(field))
	if err != nil {
		return first, err
	} else if len(annotations) == 0 {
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
