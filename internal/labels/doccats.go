package labels

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/corpuspack/corpuspack/document"
)

// encodeCats returns doc.cats as a DocBin has it, with a score for each of the sorted labels, unless the record speaks only of its own.
func encodeCats(found document.Labels, all []string) (string, error) {
	scores := make([]document.Cat, len(all))
	for i, label := range all {
		scores[i].Label = label
	}
	for _, cat := range found.Cats {
		i, known := slices.BinarySearch(all, cat.Label)
		if !known {
			return "", fmt.Errorf("the label %.60q is not among %.300s; correct it, or add it to --labels", cat.Label, strings.Join(all, ","))
		}
		scores[i] = cat
	}
	if found.OnlyOwnCats {
		return packCats(found.Cats), nil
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
