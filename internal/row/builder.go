package row

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/labels"
)

// A Builder makes a batch of rows that have been read. Make one with [NewBuilder].
type Builder struct {
	columns   Columns
	raw       document.Batch
	tokenized *document.Builder // nil unless the columns have tokens
	labels    []document.Labels
}

// NewBuilder returns a builder for rows that have these columns.
func NewBuilder(c Columns) *Builder {
	b := &Builder{columns: c}
	if c.Tokens {
		b.tokenized = document.NewBuilder()
	}
	return b
}

// Grow makes room for more text.
func (b *Builder) Grow(textBytes int) {
	if b.tokenized == nil {
		b.raw.Grow(textBytes)
	}
}

// Add checks a row and copies it, except for its labels, which the batch keeps. An error ends the builder's use.
func (b *Builder) Add(r *Row) error {
	if err := cmp.Or(r.Check(), r.CheckLabels()); err != nil {
		return err
	}
	if b.columns.Any() {
		stored := r.Labels
		if b.columns.Tokens {
			// The attributes have the entities, and also know which tokens are not annotated.
			stored.Entities, stored.HasEntities = nil, false
		}
		b.labels = append(b.labels, document.Labels{Stored: stored})
	}
	if b.tokenized == nil {
		b.raw.Append(r.Record)
		return nil
	}
	return b.addTokens(r)
}

func (b *Builder) addTokens(r *Row) error {
	if err := r.checkTokens(); err != nil {
		return err
	}
	for i, text := range r.Tokens {
		token, values := document.Token{Text: text, Space: r.UnknownSpaces || r.Spaces[i]}, r.Values
		if b.columns.Attrs.Has(document.Norm) {
			token.Norm, values = values[0].Strings[i], values[1:]
		}
		b.tokenized.Add(token)
		for _, v := range values {
			if v.Attr.IsNumber() {
				b.tokenized.SetNumber(v.Attr, int(v.Numbers[i]))
			} else {
				b.tokenized.Set(v.Attr, v.Strings[i])
			}
		}
	}
	if b.tokenized.Text() != r.Text {
		return errors.New("its tokens and spaces do not make its text")
	}
	b.tokenized.End(r.ID, r.Meta, document.Extras{UnknownSpaces: r.UnknownSpaces})
	return nil
}

// Batch returns the documents. If they have no tokens, their labels wait in [document.Labels].Stored.
func (b *Builder) Batch() (*document.Batch, error) {
	if b.tokenized == nil {
		return b.raw.WithLabels(b.labels), nil
	}
	batch, _ := b.tokenized.Batch().WithAttrs(b.columns.Attrs)
	for doc := range batch.Docs() {
		if err := doc.CheckAnnotations(); err != nil {
			return nil, fmt.Errorf("document %q: %w", doc.ID(), err)
		}
	}
	batch, err := labels.Restore(batch.WithLabels(b.labels))
	if err != nil {
		return nil, err
	}
	return batch.WithLabels(nil), nil
}
