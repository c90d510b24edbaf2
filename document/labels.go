package document

// Labels are those that a reader has found in a record. They wait there until the document has tokens.
type Labels struct {
	Cats     []Cat
	Entities []Entity
	// Spans are for doc.spans, and may overlap.
	Spans []Entity
	// OnlyOwnCats means that the record says nothing of the categories that it does not name, so they get no score.
	OnlyOwnCats bool
	// LacksField means that a field of labels was missing or empty, and was taken to hold none.
	LacksField bool
	// Stored are the annotations that the document had when it was written without its tokens. Tokenizing restores them.
	Stored Standoff
	// Path and Place say where the record is, for a fault that shows only then. Place has no cause.
	Path  string
	Place Skip
}

// A Cat is a document's score for one label.
type Cat struct {
	Label string
	Score float64
}

// An Entity is a labelled part of a text. Its offsets count code points, and the end is exclusive.
type Entity struct {
	Start, End int
	Label      string
	KBID, ID   string // only in a [Standoff]
}

// Standoff is a document's categories, entities and span groups, by offsets in its text and not by tokens.
type Standoff struct {
	Cats     []Cat
	Entities []Entity
	// HasEntities tells a document that is known to have no entities from one that is not annotated.
	HasEntities bool
	Groups      []StandoffGroup
}

// A StandoffGroup is a [SpanGroup] by offsets, under one of its keys.
type StandoffGroup struct {
	Name  string
	Spans []Entity
}

// Kinds returns the kinds of label that the document has.
func (s Standoff) Kinds() LabelKinds {
	return LabelKinds{Cats: len(s.Cats) > 0, Entities: s.HasEntities, Spans: len(s.Groups) > 0}
}

// LabelKinds say which of categories, entities and span groups some documents have.
type LabelKinds struct {
	Cats     bool `json:"cats,omitempty"`
	Entities bool `json:"ents,omitempty"`
	Spans    bool `json:"spans,omitempty"`
}

// Any reports whether there is any kind.
func (k LabelKinds) Any() bool { return k != LabelKinds{} }

// Union returns the kinds that either has.
func (k LabelKinds) Union(other LabelKinds) LabelKinds {
	return LabelKinds{k.Cats || other.Cats, k.Entities || other.Entities, k.Spans || other.Spans}
}

// Without returns the kinds that the other lacks.
func (k LabelKinds) Without(other LabelKinds) LabelKinds {
	return LabelKinds{k.Cats && !other.Cats, k.Entities && !other.Entities, k.Spans && !other.Spans}
}

// Names returns those that the kinds have as fields and columns, in order.
func (k LabelKinds) Names() (names []string) {
	if k.Cats {
		names = append(names, "cats")
	}
	if k.Entities {
		names = append(names, "ents")
	}
	if k.Spans {
		names = append(names, "spans")
	}
	return names
}

// Labels returns what [Batch.WithLabels] gave the batch, which must not be changed.
func (b *Batch) Labels() []Labels { return b.labels }

// WithLabels returns a batch of the same documents that has these labels: an entry for each, or nil.
// It keeps the slice, which must not be changed.
func (b *Batch) WithLabels(labels []Labels) *Batch {
	labelled := *b
	labelled.labels = labels
	return &labelled
}
