package labels

import (
	"cmp"
	"errors"
	"slices"

	"github.com/corpuspack/corpuspack/document"
)

// EntityAttrs are the columns that entities take.
var EntityAttrs = document.EntIOB.Set() | document.EntType.Set()

// spanGroupKey is the key of doc.spans at which spaCy's span categorizer looks by default.
const spanGroupKey = "sc"

// A Scheme says how to store labels.
type Scheme struct {
	// Cats are all the labels of doc.cats, sorted. Without any, documents keep the cats that they have.
	Cats []string
	// Entities means that the documents' spans replace their entities.
	Entities bool
	// Spans means that their overlapping spans replace their group "sc".
	Spans bool
	Align Alignment
	// Skip enters a document whose labels do not fit in its batch's account, instead of failing.
	Skip bool
}

// A Fault is an error in one document's labels.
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
	var groups []document.SpanGroup
	skips := slices.Clip(batch.Account.Skips)
	for i, found := range batch.Labels() {
		encoded, catsErr := encodeCats(found, s.Cats)
		aligned, err := edges.align(batch.Doc(i), found.Entities, s.Align)
		group, groupErr := edges.group(batch.Doc(i), found.Spans, s.Align)
		if err = errors.Join(catsErr, cmp.Or(err, groupErr)); err == nil {
			groups = append(groups, group)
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
	if len(s.Cats) > 0 || s.Spans {
		tokens.Extras = make([]document.Extras, batch.Len())
		for i := range tokens.Extras {
			extras := batch.Doc(i).Extras()
			if len(s.Cats) > 0 {
				extras.Cats = cats[i]
			}
			if s.Spans {
				extras.SpanGroups = withGroup(extras.SpanGroups, groups[i])
			}
			tokens.Extras[i] = extras
		}
	}
	if s.Entities {
		marks := newEntityMarker(&tokens)
		for i, found := range batch.Labels() {
			marks.replace(i, found.Entities, ranges[i])
		}
	}
	labelled := batch.WithTokens(&tokens).WithLabels(nil)
	labelled.Account.Skips = skips
	labelled.Account.Labels = tally(batch.Labels(), len(s.Cats) > 0)
	countWhitespace(&labelled.Account.Labels, batch, ranges)
	return labelled, nil
}

// keysOf returns the keys of doc.spans under which a group is stored.
func keysOf(group document.SpanGroup) []string {
	if len(group.Keys) == 0 {
		return []string{group.Name}
	}
	return group.Keys
}

// withGroup returns a document's groups, with a new one in place of any that has its key.
func withGroup(groups []document.SpanGroup, added document.SpanGroup) (result []document.SpanGroup) {
	for _, group := range groups {
		group.Keys = slices.DeleteFunc(slices.Clone(keysOf(group)), func(key string) bool { return key == added.Name })
		if len(group.Keys) > 0 {
			result = append(result, group)
		}
	}
	return append(result, added)
}
