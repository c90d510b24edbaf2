// Package document is the data model: a [Record] is a document before
// tokenizing, a [Batch] holds consecutive documents in flat columns, and a [Doc]
// is a view of one of them.
//
// A Batch is never changed once it has been handed on. A step that adds or drops
// something makes a new Batch, which shares the columns that stay the same.
package document

import (
	"iter"
	"slices"
)

// A batch that a reader makes closes at about this size, or this many documents.
const (
	BatchBytes = 1_000_000
	BatchDocs  = 4096
	// BatchTokens is about as many as that size holds.
	BatchTokens = BatchBytes / 4
)

// MaxMetaDepth is how deeply metadata may nest. spaCy cannot load much deeper.
const MaxMetaDepth = 1000

// A Record is a document before tokenizing.
type Record struct {
	ID   string
	Text string // valid UTF-8
	Meta string // a JSON object, or empty for none
}

// A Batch is consecutive documents. The zero value is an empty batch.
// A batch that is no longer appended to may be shared between goroutines.
type Batch struct {
	Position Position
	// Account is what else the input had at this position. A step that makes a new batch keeps both.
	Account Account

	ids, texts, metas stringColumn
	tokens            *Tokens
	vectors           *Vectors
	labels            []Labels
	origins           []Origin
	hashesAsRead      []uint64 // of the texts; nil until those have been rewritten
	indexesAsRead     []int    // nil until a document has been left out
}

// NewBatch returns a batch of the given records.
func NewBatch(records ...Record) *Batch {
	b := &Batch{}
	for _, r := range records {
		b.Append(r)
	}
	return b
}

// Grow makes room for more text.
func (b *Batch) Grow(textBytes int) { b.texts.grow(textBytes) }

// Append copies a record into a batch that has no tokens yet.
func (b *Batch) Append(r Record) {
	b.ids.append(r.ID)
	b.texts.append(r.Text)
	b.metas.append(r.Meta)
}

// Len returns the number of documents.
func (b *Batch) Len() int { return len(b.ids.ends) }

// TextBytes returns the total length of the documents' texts.
func (b *Batch) TextBytes() int { return len(b.texts.data) }

// Doc returns document i, counted from 0.
func (b *Batch) Doc(i int) Doc { return Doc{b, i} }

// Docs yields the documents in order.
func (b *Batch) Docs() iter.Seq[Doc] {
	return func(yield func(Doc) bool) {
		for i := range b.Len() {
			if !yield(b.Doc(i)) {
				return
			}
		}
	}
}

// Tokens returns the token columns, which must not be changed, or nil if the
// batch is not tokenized.
func (b *Batch) Tokens() *Tokens { return b.tokens }

// WithTokens returns a batch of the same documents that has these tokens, and no vectors.
// It keeps t, which must not be changed, and does not check it: [Batch.CheckTokens] does.
func (b *Batch) WithTokens(t *Tokens) *Batch {
	tokenized := *b
	tokenized.tokens, tokenized.vectors = t, nil
	return &tokenized
}

// WithoutMeta returns a batch of the same documents that has no metadata, and no user data but their ids.
func (b *Batch) WithoutMeta() *Batch {
	bare := *b
	bare.metas = stringColumn{ends: make([]int, b.Len())}
	if b.tokens != nil && b.tokens.Extras != nil {
		bare.tokens = new(*b.tokens)
		bare.tokens.Extras = slices.Clone(b.tokens.Extras)
		for i := range bare.tokens.Extras {
			if x := &bare.tokens.Extras[i]; x.UserData != "" {
				x.OwnUserData, x.UserData = false, ""
			}
		}
	}
	return &bare
}

// Each yields the documents of some batches, and the error that ends them.
func Each(batches iter.Seq2[*Batch, error]) iter.Seq2[Doc, error] {
	return func(yield func(Doc, error) bool) {
		for batch, err := range batches {
			if err != nil {
				yield(Doc{}, err)
				return
			}
			for doc := range batch.Docs() {
				if !yield(doc, nil) {
					return
				}
			}
		}
	}
}
