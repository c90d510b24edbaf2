package labels

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/corpuspack/corpuspack/document"
)

// notJSON matches the start of broken JSON, or of a list, a tuple, a dict or a NumPy array as pandas writes one into a cell.
var notJSON = regexp.MustCompile(`^(?:[\[{(]\s*['"]|\[\s*\d[\d.]*\s+\d[\d.\s]*\]$|\{\d+: )`)

// catsIn returns a record's categories under their new names. It notes in found if the record lacks their field.
func (o Options) catsIn(record object, r Record, found *document.Labels) (cats []document.Cat, err error) {
	switch {
	case o.CatsFromFolder && r.Folder == "":
		return nil, errors.New("it is in no folder that could name its category; put it in one, or leave out --cats-from-folder")
	case o.CatsFromFolder:
		cats = o.renameCats([]document.Cat{{Label: r.Folder, Score: 1}})
	case len(o.CatsColumns) > 0:
		cats, err = o.catsInColumns(record)
	default:
		cats, err = o.catsInField(record, r, found)
	}
	for i, cat := range cats {
		if len(o.Known) > 0 && !slices.Contains(o.Known, cat.Label) {
			err := fmt.Errorf("has the label %.60q, which is not among %.300s; correct it, or add it to --labels", cat.Label, strings.Join(o.Known, ","))
			if o.CatsKey == "" {
				return nil, fmt.Errorf("the record %w", err)
			}
			return nil, inField(o.CatsKey, err)
		}
		if found.OnlyOwnCats {
			cats[i].Score = 0
		}
	}
	return cats, err
}

func (o Options) catsInColumns(record object) (cats []document.Cat, _ error) {
	for _, column := range o.CatsColumns {
		value, there := record.find(column)
		if !there {
			return nil, record.errNoField(column, "--cats-columns")
		}
		written, _ := readLabel(value)
		score, isNumber := readScore(strings.ToLower(written))
		if !isNumber || score < 0 || score > 1 {
			return nil, fmt.Errorf("the field %q has %.60s; give it a number from 0 to 1, or true or false", column, value)
		}
		cats = append(cats, document.Cat{Label: column, Score: score})
	}
	return o.renameCats(cats), nil
}

func (o Options) catsInField(record object, r Record, found *document.Labels) ([]document.Cat, error) {
	key := o.CatsKey
	value, control, there := record.findLabels(key)
	// Label Studio and Prodigy leave the field out where nothing was chosen, and doccano leaves its cell empty.
	nothingChosen := isBlank(value) && (record.isAnnotatedRow() || !there && key == "accept" && record["options"] != nil)
	isEmptyCell := there && value[0] == '"' && isBlank(value)
	switch {
	case nothingChosen && slices.Contains(o.Present, key), isEmptyCell && o.Separator != "":
		found.LacksField = true
		return nil, nil
	case !there && !slices.Contains(o.Present, key), !there && record[AnnotationIDKey] == nil:
		return nil, record.errNoField(key, "--cats-key")
	case isBlank(value) && record[AnnotationIDKey] != nil, string(value) == "[]" && record.isTask(key, r):
		return nil, inField(key, errNotAnnotated)
	}
	cats, err := readAgreed(value, resultFilter{choiceResults, key, control}, func(value json.RawMessage) ([]document.Cat, error) {
		cats, err := readCats(value)
		for i := 0; o.UseNames && err == nil && i < len(cats); i++ {
			namesAreForSpans := o.HasSpans() && len(r.Names) > 0
			if len(r.Names[key]) == 0 && isWhole(cats[i].Label) && !namesAreForSpans {
				return nil, errors.New("has no names in the file's schema; leave out --label-names, and give them as in --rename-labels 0=neg,1=pos")
			}
			cats[i].Label, err = nameOf(cats[i].Label, r.Names[key])
		}
		return o.renameCats(o.separate(cats)), err
	}, describeCats)
	if err != nil {
		return nil, inField(key, err)
	}
	return cats, nil
}

func (o Options) separate(cats []document.Cat) (separate []document.Cat) {
	if o.Separator == "" {
		return cats
	}
	for _, cat := range cats {
		for part := range strings.SplitSeq(cat.Label, o.Separator) {
			if part = strings.TrimSpace(part); part != "" {
				separate = append(separate, document.Cat{Label: part, Score: cat.Score})
			}
		}
	}
	return separate
}

// renameCats gives labels that become one the highest of their scores.
func (o Options) renameCats(cats []document.Cat) (renamed []document.Cat) {
	if len(o.Renames) == 0 {
		return cats
	}
	for _, cat := range cats {
		if cat.Label = o.Renames.Apply(cat.Label); cat.Label != "" {
			renamed = append(renamed, cat)
		}
	}
	slices.SortStableFunc(renamed, func(a, b document.Cat) int { return cmp.Compare(a.Score, b.Score) }) // a label's last score counts
	return renamed
}

// readCats takes a label, a list of labels, Label Studio's choices or a map of scores. An error goes on from the field's name.
func readCats(value json.RawMessage) ([]document.Cat, error) {
	list := readArray(value)
	if list == nil {
		list = []json.RawMessage{value}
	} else if isOneHot(list) {
		return nil, fmt.Errorf("has %.60s, which seems to be a 0 or a 1 for each label; give a list of the labels that fit, or a field for each with --cats-columns", value)
	}
	var labels []json.RawMessage
	for _, element := range list {
		if choices, found := readChoices(readObject(element)); found {
			labels = append(labels, choices...)
		} else if value[0] == '{' && readAnswered(value) == nil {
			return readScores(value)
		} else {
			labels = append(labels, element)
		}
	}
	return readList(labels)
}

// isOneHot reports whether a list has only zeros and ones, and too many of them to be the labels 0 and 1.
func isOneHot(list []json.RawMessage) bool {
	return len(list) > 2 && !slices.ContainsFunc(list, func(value json.RawMessage) bool {
		score, isNumber := readScore(string(value))
		return !isNumber || score != 0 && score != 1
	})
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

func readScores(value json.RawMessage) (cats []document.Cat, _ error) {
	scores := readObject(value)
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
