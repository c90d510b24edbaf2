package labels

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// StandoffAttrs are the columns whose values [Of] keeps.
var StandoffAttrs = EntityAttrs | document.EntKBID.Set() | document.EntID.Set()

// Of returns a document's categories, entities and span groups by their offsets, whether or not it has tokens.
func Of(doc document.Doc) (s document.Standoff, err error) {
	batch, index := doc.Batch()
	if waiting := batch.Labels(); len(waiting) > 0 && waiting[index].Stored.Kinds().Any() {
		return waiting[index].Stored, nil
	}
	if batch.Tokens() == nil {
		return s, nil
	}
	s.Entities, s.HasEntities = entitiesOf(doc)
	if s.Groups, err = groupsOf(doc); err == nil {
		s.Cats, err = unpackCats(doc.Extras().Cats)
	}
	return s, err
}

// groupsOf returns a group for each key of doc.spans. It takes the offsets of spans from their tokens.
func groupsOf(doc document.Doc) (groups []document.StandoffGroup, _ error) {
	stored := doc.Extras().SpanGroups
	if len(stored) == 0 {
		return nil, nil
	} else if err := doc.CheckAnnotations(); err != nil {
		return nil, err
	}
	var edges tokenEdges
	edges.measure(doc)
	edges.starts = append(edges.starts, utf8.RuneCountInString(doc.Text())) // for an empty span at the end
	for _, group := range stored {
		var spans []document.Entity
		for _, span := range group.Spans {
			e := document.Entity{Start: edges.starts[span.Start], End: edges.starts[span.Start], Label: span.Label.Text, KBID: span.KBID.Text, ID: span.ID.Text}
			if span.End > span.Start {
				e.End = edges.ends[span.End-1]
			}
			spans = append(spans, e)
		}
		for _, key := range keysOf(group) {
			groups = append(groups, document.StandoffGroup{Name: key, Spans: spans})
		}
	}
	return groups, nil
}

// entitiesOf reads the entities in a document's tokens. It is not annotated if it has tokens and none of them has a mark,
// or if it has entities whose types were not stored.
func entitiesOf(doc document.Doc) (entities []document.Entity, annotated bool) {
	batch, index := doc.Batch()
	marks := batch.Tokens().Column(document.EntIOB)
	if !batch.Tokens().Attrs().Has(document.EntIOB) {
		return nil, false
	}
	start, end := batch.Tokens().Bounds(index)
	marks = marks[start:end]
	lacksTypes := !batch.Tokens().Attrs().Has(document.EntType) && slices.Contains(marks, document.IOBBegin)
	if lacksTypes || len(marks) > 0 && slices.Max(marks) == 0 {
		return nil, false
	}
	var edges tokenEdges
	edges.measure(doc)
	isOpen := false
	for i, mark := range marks {
		if mark == document.IOBInside && isOpen {
			entities[len(entities)-1].End = edges.ends[i]
			continue
		}
		// As in spaCy, a mark without a type is no entity.
		label := doc.Value(document.EntType, i)
		if isOpen = label != "" && (mark == document.IOBBegin || mark == document.IOBInside); isOpen {
			entities = append(entities, document.Entity{
				Start: edges.starts[i], End: edges.ends[i],
				Label: label, KBID: doc.Value(document.EntKBID, i), ID: doc.Value(document.EntID, i),
			})
		}
	}
	return entities, true
}

// Restore returns a tokenized batch in which the stored labels that were waiting for tokens are annotations again.
// It fails unless their spans are on the edges of tokens, as they are after [SplitTokens].
func Restore(batch *document.Batch) (*document.Batch, error) {
	kinds := storedKinds(batch)
	if !kinds.Any() {
		return batch, nil
	}
	tokens, waiting := *batch.Tokens(), slices.Clone(batch.Labels())
	tokens.Extras = make([]document.Extras, batch.Len())
	var marks *entityMarker
	if kinds.Entities {
		marks = newEntityMarker(&tokens)
	}
	var edges tokenEdges
	for i := range waiting {
		doc, stored := batch.Doc(i), waiting[i].Stored
		ranges, err := edges.align(doc, stored.Entities, Strict)
		if err == nil {
			tokens.Extras[i], err = edges.restoreExtras(doc, stored)
		}
		if err != nil {
			return nil, fmt.Errorf("document %q: %w", doc.ID(), err)
		}
		if stored.HasEntities {
			marks.replace(i, stored.Entities, ranges)
		}
		waiting[i].Stored = document.Standoff{}
	}
	return batch.WithTokens(&tokens).WithLabels(waiting), nil
}

// restoreExtras returns a document's extras with its stored categories and span groups.
func (t *tokenEdges) restoreExtras(doc document.Doc, stored document.Standoff) (document.Extras, error) {
	extras := doc.Extras()
	if len(stored.Cats) > 0 {
		extras.Cats = packCats(stored.Cats)
	}
	if len(stored.Groups) > 0 {
		t.measure(doc)
		extras.SpanGroups = nil
	}
	for _, group := range stored.Groups {
		restored := document.SpanGroup{Name: group.Name, Keys: []string{group.Name}}
		for _, e := range group.Spans {
			span, err := t.span(doc, e)
			if err != nil {
				return extras, fmt.Errorf("in the group %.60q, %w", group.Name, err)
			}
			restored.Spans = append(restored.Spans, span)
		}
		extras.SpanGroups = append(extras.SpanGroups, restored)
	}
	return extras, nil
}

// span finds the tokens of a span of a group, which unlike an entity may be empty.
func (t *tokenEdges) span(doc document.Doc, e document.Entity) (_ document.Span, err error) {
	r := tokenRange{countBelow(t.starts, e.Start), countBelow(t.starts, e.Start)}
	if e.Start < e.End {
		if r, err = t.find(doc, e, Strict); err != nil {
			return document.Span{}, err
		}
	}
	return document.Span{
		Start: int32(r.first), End: int32(r.end), StartChar: int32(e.Start), EndChar: int32(e.End),
		Label: vocab.NewLexeme(e.Label), KBID: vocab.NewLexeme(e.KBID), ID: vocab.NewLexeme(e.ID),
	}, nil
}

// KindsIn returns the kinds of label that any document of a batch has.
func KindsIn(batch *document.Batch) (kinds document.LabelKinds) {
	tokens := batch.Tokens()
	if tokens == nil {
		return storedKinds(batch)
	}
	for _, extras := range tokens.Extras {
		cats, err := unpackCats(extras.Cats)
		kinds = kinds.Union(document.LabelKinds{Cats: len(cats) > 0 || err != nil, Spans: len(extras.SpanGroups) > 0})
	}
	kinds.Entities = slices.ContainsFunc(tokens.Column(document.EntIOB), func(mark uint32) bool { return mark != 0 })
	return kinds
}

func storedKinds(batch *document.Batch) (kinds document.LabelKinds) {
	for _, found := range batch.Labels() {
		kinds = kinds.Union(found.Stored.Kinds())
	}
	return kinds
}
