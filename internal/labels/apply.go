package labels

import (
	"errors"
	"maps"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// EntityAttrs are the columns that entities take.
var EntityAttrs = document.EntIOB.Set() | document.EntType.Set()

// A Scheme says how to store labels.
type Scheme struct {
	// Cats are all the labels of doc.cats, sorted. Without any, documents keep the cats that they have.
	Cats []string
	// Entities means that the documents' spans replace their entities.
	Entities bool
	Align    Alignment
	// Skip enters a document whose labels do not fit in its batch's account, instead of failing.
	Skip bool
}

// A Fault is that of one document's labels.
type Fault struct {
	Of  document.Labels
	Err error
}

func (f *Fault) Error() string { return f.Err.Error() }

// Apply returns a tokenized batch whose waiting labels have become annotations, and are counted in its account.
// The error for a document is a [*Fault].
func Apply(batch *document.Batch, s Scheme) (*document.Batch, error) {
	if err := batch.CheckTokens(); err != nil {
		return nil, err
	} else if len(batch.Labels()) != batch.Len() {
		return nil, errors.New("the batch has no labels; name their keys in the input's options")
	}
	var edges tokenEdges
	var kept []int
	var cats []string
	var ranges [][]tokenRange
	skips := slices.Clip(batch.Account.Skips)
	for i, found := range batch.Labels() {
		encoded, catsErr := encodeCats(found.Cats, s.Cats)
		aligned, err := edges.align(batch.Doc(i), found.Entities, s.Align)
		if err = errors.Join(catsErr, err); err == nil {
			kept = append(kept, i)
			cats = append(cats, encoded)
			ranges = append(ranges, aligned)
			continue
		}
		found.Place.Cause = err.Error()
		if !s.Skip {
			return nil, &Fault{found, err}
		}
		skips = append(skips, found.Place)
	}
	batch = batch.Select(kept)
	tokens := *batch.Tokens()
	if len(s.Cats) > 0 {
		tokens.Extras = make([]document.Extras, batch.Len())
		for i := range tokens.Extras {
			tokens.Extras[i] = batch.Doc(i).Extras()
			tokens.Extras[i].Cats = cats[i]
		}
	}
	if s.Entities {
		markEntities(&tokens, batch.Labels(), ranges)
	}
	labelled := batch.WithTokens(&tokens).WithLabels(nil)
	labelled.Account.Skips = skips
	labelled.Account.Labels = tally(batch.Labels(), len(s.Cats) > 0)
	countWhitespace(&labelled.Account.Labels, batch, ranges)
	return labelled, nil
}

// markEntities gives t new columns and a new table, and leaves the old ones as they are.
func markEntities(t *document.Tokens, labels []document.Labels, ranges [][]tokenRange) {
	table, indexes := vocab.NewLexemes(t.Lexemes.Len()), map[string]uint32{}
	for _, doc := range labels {
		for _, e := range doc.Entities {
			indexes[e.Label] = 0
		}
	}
	for i := uint32(1); int(i) < t.Lexemes.Len(); i++ {
		word := t.Lexemes.At(i)
		if _, isLabel := indexes[word.Text]; isLabel {
			indexes[word.Text] = i
		}
		table.Append(word)
	}
	marks := slices.Repeat([]uint32{document.IOBOutside}, len(t.Words))
	types := make([]uint32, len(t.Words))
	for doc := range ranges {
		start, _ := t.Bounds(doc)
		for n, r := range ranges[doc] {
			label := labels[doc].Entities[n].Label
			if indexes[label] == 0 {
				indexes[label] = table.Append(vocab.NewLexeme(label))
			}
			for i := start + r.first; i < start+r.end; i++ {
				marks[i], types[i] = document.IOBInside, indexes[label]
			}
			marks[start+r.first] = document.IOBBegin
		}
	}
	columns := map[document.Attr][]uint32{}
	maps.Copy(columns, t.Annotations)
	columns[document.EntIOB], columns[document.EntType] = marks, types
	for _, attr := range []document.Attr{document.EntKBID, document.EntID} {
		if columns[attr] != nil {
			columns[attr] = make([]uint32, len(t.Words)) // they were of the entities that are replaced
		}
	}
	t.Lexemes, t.Annotations = table, columns
}
