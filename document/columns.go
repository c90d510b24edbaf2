package document

import (
	"maps"
	"slices"
)

// WithAttrs returns a batch of the same tokenized documents that has exactly these
// columns, and the attributes that had values and are dropped. Under a new column,
// the documents load in spaCy as they would without it.
func (b *Batch) WithAttrs(attrs AttrSet) (shaped *Batch, dropped AttrSet) {
	had := b.tokens.Attrs()
	if had == attrs {
		return b, 0
	}
	t := *b.tokens
	t.OmitNorms = !attrs.Has(Norm)
	t.Annotations = map[Attr][]uint32{}
	maps.Copy(t.Annotations, b.tokens.Annotations)
	for attr := range (had &^ attrs).All() {
		if slices.ContainsFunc(t.Column(attr), func(value uint32) bool { return value != 0 }) {
			dropped |= attr.Set()
		}
		delete(t.Annotations, attr)
	}
	if t.OmitNorms {
		t.Norms = make([]uint32, len(t.Words))
	}
	for attr := range (attrs &^ had &^ Norm.Set()).All() {
		t.Annotations[attr] = t.blankColumn(attr)
	}
	shaped = new(*b)
	shaped.tokens = &t
	if dropped != 0 {
		shaped = shaped.copyOf(indexes(0, b.Len())) // without the strings that only those columns used
	}
	return shaped, dropped
}

func (t *Tokens) blankColumn(attr Attr) []uint32 {
	column := make([]uint32, len(t.Words))
	if attr != SentStart {
		return column
	}
	for doc := range t.Ends {
		if start, end := t.Bounds(doc); start < end {
			column[start] = 1
		}
	}
	return column
}

// WithColumn returns a batch of the same tokenized documents, and vectors, that has these values for an annotation.
// It keeps the values, which must not be changed.
func (b *Batch) WithColumn(attr Attr, values []uint32) *Batch {
	t := *b.tokens
	t.Annotations = map[Attr][]uint32{}
	maps.Copy(t.Annotations, b.tokens.Annotations)
	t.Annotations[attr] = values
	annotated := *b
	annotated.tokens = &t
	return &annotated
}
