package labels

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/corpuspack/corpuspack/document"
)

// notJSON is the start of a list, a tuple, a dict or a NumPy array as pandas writes one into a cell, or of broken JSON.
var notJSON = regexp.MustCompile(`^(?:[\[{(]\s*['"]|\[\s*\d[\d.]*\s+\d[\d.\s]*\]$|\{\d+: )`)

// readCats takes a label, a list of labels or a map of scores. An error goes on from the field's name.
func readCats(value json.RawMessage, known []string) (cats []document.Cat, err error) {
	value = unwrap(value)
	switch {
	case value[0] == '{' && readAnswered(value) == nil:
		cats, err = readScores(value)
	case value[0] == '[':
		var list []json.RawMessage
		_ = json.Unmarshal(value, &list) // it is valid
		cats, err = readList(list)
	default:
		cats, err = readList([]json.RawMessage{value})
	}
	for _, cat := range cats {
		if len(known) > 0 && !slices.Contains(known, cat.Label) {
			return nil, fmt.Errorf("has the label %.60q, which is not among %.300s; correct it, or add it to --labels", cat.Label, strings.Join(known, ","))
		}
	}
	return cats, err
}

func readList(list []json.RawMessage) (cats []document.Cat, _ error) {
	var turnedDown []document.Cat
	for _, value := range list {
		answered := readAnswered(value)
		if answered != nil {
			value = answered["label"]
		}
		label, ok := readLabel(value)
		if !ok {
			return nil, fmt.Errorf("has %.60s in place of a label; give a label, a list of labels or a map of scores, and [] for none", value)
		} else if notJSON.MatchString(label) {
			return nil, fmt.Errorf("has %.60s, which seems to be a list or a map, but is not JSON; write it with json.dumps", label)
		}
		if answered.isTurnedDown() {
			turnedDown = append(turnedDown, document.Cat{Label: label})
		} else {
			cats = append(cats, document.Cat{Label: label, Score: 1})
		}
	}
	return append(turnedDown, cats...), nil // a label's last score counts
}

// readAnswered returns nil unless a value is a label with Prodigy's answer, as in {"label": "a", "answer": "reject"}.
func readAnswered(value json.RawMessage) (fields object) {
	if value[0] != '{' || json.Unmarshal(value, &fields) != nil || fields["label"] == nil {
		return nil
	} else if !fields.isTurnedDown() && !strings.EqualFold(readString(fields["answer"]), "accept") {
		return nil
	}
	return fields
}

func readScores(value json.RawMessage) (cats []document.Cat, _ error) {
	var scores object
	_ = json.Unmarshal(value, &scores) // it is valid
	for _, name := range slices.Sorted(maps.Keys(scores)) {
		written := string(scores[name])
		score, isNumber := readScore(written)
		label := strings.TrimSpace(name)
		if !isNumber || score < 0 || score > 1 || label == "" {
			return nil, fmt.Errorf("gives %.60q the score %.60s; give each label a number from 0 to 1, or true or false", name, written)
		}
		cats = append(cats, document.Cat{Label: label, Score: score})
	}
	return cats, nil
}

// readScore takes a finite number, true or false.
func readScore(written string) (score float64, ok bool) {
	switch written {
	case "true":
		return 1, true
	case "false":
		return 0, true
	}
	score, err := strconv.ParseFloat(written, 64)
	return score, err == nil && !math.IsNaN(score) && !math.IsInf(score, 0)
}

// encodeCats returns doc.cats as a DocBin has it, with a score for each of the sorted labels.
func encodeCats(cats []document.Cat, all []string) (string, error) {
	scores := make([]document.Cat, len(all))
	for i, label := range all {
		scores[i].Label = label
	}
	for _, cat := range cats {
		i, known := slices.BinarySearch(all, cat.Label)
		if !known {
			return "", fmt.Errorf("the label %.60q is not among %.300s; correct it, or add it to --labels", cat.Label, strings.Join(all, ","))
		}
		scores[i] = cat
	}
	return packCats(scores), nil
}

// packCats returns a msgpack map from labels to scores.
func packCats(cats []document.Cat) string {
	var encoded bytes.Buffer
	encoder := msgpack.NewEncoder(&encoded) // its writes cannot fail
	_ = encoder.EncodeMapLen(len(cats))
	for _, cat := range cats {
		_ = encoder.EncodeString(cat.Label)
		_ = encoder.EncodeFloat64(cat.Score)
	}
	return encoded.String()
}

// unpackCats reads doc.cats, in which Python may have put any value.
func unpackCats(packed string) (cats []document.Cat, _ error) {
	if packed == "" {
		return nil, nil
	}
	decoder := msgpack.NewDecoder(strings.NewReader(packed))
	count, err := decoder.DecodeMapLen()
	for ; err == nil && count > 0; count-- {
		var label, value any
		if err = decoder.DecodeMulti(&label, &value); err != nil {
			break
		}
		if single, is := value.(float32); is {
			value = float64(single)
		}
		score, isNumber := readScore(fmt.Sprint(value))
		if !isNumber {
			return nil, fmt.Errorf("its category %.60q has the score %.60v; give it a finite number", fmt.Sprint(label), value)
		}
		cats = append(cats, document.Cat{Label: strings.ToValidUTF8(fmt.Sprint(label), "\ufffd"), Score: score})
	}
	if err != nil {
		return nil, fmt.Errorf("its categories cannot be read (%w); give each label a number", err)
	}
	return cats, nil
}
