package document

import "maps"

// A LabelTally counts the labels of consecutive documents.
type LabelTally struct {
	// Documents counts those that were to have categories, and Uncategorized those among them with no score above 0.
	Documents     int64 `json:"documents,omitempty"`
	Uncategorized int64 `json:"uncategorized,omitempty"`
	// Cats counts a document under each label that it scores highest for, and Tied under all of those but the first.
	Cats map[string]int64 `json:"cats,omitempty"`
	Tied map[string]int64 `json:"tied,omitempty"`
	// Entities counts those by their labels.
	Entities map[string]int64 `json:"entities,omitempty"`
	// Spans does the same for those of doc.spans.
	Spans map[string]int64 `json:"spans,omitempty"`
	// LackingField counts the records in which a field of labels was missing or empty.
	LackingField int64 `json:"lacking_field,omitempty"`
	// Whitespace counts the entities whose first or last token is white space. FirstWhitespace has the place and the span of the first.
	Whitespace      int64 `json:"whitespace,omitempty"`
	FirstWhitespace *Skip `json:"first_whitespace,omitempty"`
	// Runs counts the stretches of documents with the same first label, from First to Last. It is 0 where their order is not known.
	Runs  int64  `json:"runs,omitempty"`
	First string `json:"first,omitempty"`
	Last  string `json:"last,omitempty"`
}

// Add enters the documents that came after. It changes no map, since tallies share them.
func (t *LabelTally) Add(next LabelTally) {
	t.Documents += next.Documents
	t.Uncategorized += next.Uncategorized
	t.Cats = sumCounts(t.Cats, next.Cats)
	t.Tied = sumCounts(t.Tied, next.Tied)
	t.Entities = sumCounts(t.Entities, next.Entities)
	t.Spans = sumCounts(t.Spans, next.Spans)
	t.LackingField += next.LackingField
	t.Whitespace += next.Whitespace
	// The two sides of a held-out set take turns in a file, so the later tally may have the earlier place.
	if own, other := t.FirstWhitespace, next.FirstWhitespace; own == nil || other != nil && other.precedes(own) {
		t.FirstWhitespace = other
	}
	switch {
	case next.Runs == 0:
		return
	case t.Runs == 0:
		t.First = next.First
	case t.Last == next.First:
		t.Runs--
	}
	t.Runs, t.Last = t.Runs+next.Runs, next.Last
}

func (s *Skip) precedes(other *Skip) bool {
	return s.File == other.File && (s.Line < other.Line || s.Record < other.Record)
}

func sumCounts(a, b map[string]int64) map[string]int64 {
	if len(b) == 0 {
		return a
	}
	sum := maps.Clone(b)
	for label, count := range a {
		sum[label] += count
	}
	return sum
}
