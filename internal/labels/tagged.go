package labels

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/tags"
)

// pythonList is a list of plain strings, or a NumPy array of them, as pandas writes one into a cell.
var pythonList = regexp.MustCompile(`^\[(?:'[^'\s\\]+',?\s*)+\]$`)

// readTags returns nil unless a value is a list of strings, a list of numbers, or a string of tags with spaces between them or in Python's list.
func readTags(value json.RawMessage) (sequence []string) {
	text := readString(value)
	if pythonList.MatchString(text) {
		text = strings.NewReplacer("',", " ", "'", " ").Replace(text[1 : len(text)-1])
	}
	if fields := strings.Fields(text); len(fields) > 0 && tags.Is(fields[0]) {
		return fields
	}
	if first := bytes.TrimLeft(value[1:], " \t\r\n"); len(first) == 0 || first[0] == '[' || first[0] == '{' {
		return nil
	}
	list := readArray(value)
	for _, element := range list {
		tag, ok := readLabel(element)
		if isOfOneKind := (element[0] == '"') == (list[0][0] == '"'); !isOfOneKind || !ok && element[0] != '"' {
			return nil
		}
		sequence = append(sequence, tag)
	}
	return sequence
}

// isEmptyListOfTags tells tags that are missing, as in a test split, from an empty list of spans, which says that there are no entities.
func (o Options) isEmptyListOfTags(key string, value json.RawMessage, r Record) bool {
	holdsTags := len(r.Names[key]) > 0 || len(o.TagNames) > 0 || strings.HasSuffix(key, "_tags")
	return holdsTags && r.TokenOffsets != nil && value[0] == '[' && len(readArray(value)) == 0
}

// taggedSpans turns a tag for each token into spans. An error goes on from the field's name.
func (o Options) taggedSpans(sequence, names []string, r Record) (spans []span, err error) {
	if r.TokenOffsets == nil {
		return nil, fmt.Errorf("has %.60q, which is not a span; give each as [start, end, label], or if these are the tags of tokens, name the field of those with --tokens-key", sequence[0])
	} else if len(sequence) != len(r.TokenOffsets) {
		return nil, fmt.Errorf("has %d tags, and the record has %d tokens; give one for each token", len(sequence), len(r.TokenOffsets))
	}
	if len(o.TagNames) > 0 {
		names = o.TagNames
	}
	for i := range sequence {
		if sequence[i], err = nameOf(sequence[i], names); err != nil {
			return nil, err
		}
	}
	entities, at, err := tags.Entities(nil, sequence, o.Renames)
	if errors.Is(err, tags.ErrNoTag) && isWhole(sequence[at]) {
		return nil, errors.New("has numbers for tags, and the file does not name them; list the names in order, as in --tag-names O,B-PER,I-PER")
	} else if err != nil {
		return nil, fmt.Errorf("is wrong at token %d: %w", at+1, err)
	}
	for _, e := range entities {
		covered := slices.DeleteFunc(slices.Clone(r.TokenOffsets[e.First:e.End]), func(t [2]int) bool { return t[0] == t[1] })
		if len(covered) == 0 {
			return nil, fmt.Errorf("has an entity of white space alone, at token %d; tag it O", e.First+1)
		}
		spans = append(spans, span{Entity: document.Entity{Start: covered[0][0], End: covered[len(covered)-1][1], Label: e.Label}, isTagged: true})
	}
	return spans, nil
}

func isWhole(label string) bool {
	_, err := strconv.Atoi(label)
	return err == nil
}

// nameOf returns the name of a label that is a number, if there are names. An error goes on from the field's name.
func nameOf(label string, names []string) (string, error) {
	number, err := strconv.Atoi(label)
	switch isNumber := err == nil; {
	case len(names) == 0 || !isNumber:
		return label, nil
	case number < 0:
		return "", fmt.Errorf("has %d, which marks a record that is not labelled, as in a test split; leave such records out, or pass --on-error skip", number)
	case number >= len(names):
		return "", fmt.Errorf("has %d, and only 0 to %d have names; correct it, or the names", number, len(names)-1)
	}
	return names[number], nil
}
