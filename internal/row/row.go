// Package row gives a document the shape of a row of a table: an id, a text and metadata, and where the
// [Columns] ask for them, labels and lists of tokens. It writes a row as a line of JSON, and reads it back.
// The jsonl and parquet formats store such rows, and cat prints them.
package row

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/labels"
)

// Columns say what a table has besides ids, texts and metadata.
type Columns struct {
	document.LabelKinds
	// Tokens stands for the lists "tokens" and "spaces", and a list for each of Attrs.
	Tokens bool             `json:"tokens,omitempty"`
	Attrs  document.AttrSet `json:"attrs,omitempty"`
}

// AllLabels has a column for each kind of label.
var AllLabels = Columns{LabelKinds: document.LabelKinds{Cats: true, Entities: true, Spans: true}}

// Names returns the names of the columns, in the order in which a row has them.
func (c Columns) Names() []string {
	names := c.LabelKinds.Names()
	if c.Tokens {
		names = append(names, "tokens", "spaces")
	}
	for attr := range c.Attrs.All() {
		names = append(names, AttrName(attr))
	}
	return names
}

// String lists all the columns, for a message.
func (c Columns) String() string {
	return strings.Join(append([]string{"id", "text", "meta"}, c.Names()...), ",")
}

// AttrName returns the name of an attribute's column.
func AttrName(attr document.Attr) string { return strings.ToLower(attr.String()) }

// A Row is one document. Its lists are reused when it is filled again.
type Row struct {
	document.Record
	Labels document.Standoff

	Tokens []string
	Spaces []bool
	// UnknownSpaces means that the document was made of words alone. Spaces is then empty.
	UnknownSpaces bool
	// Values has an entry for each of the columns' attributes, in order.
	Values []Values
}

// Values are one attribute of each token: strings, or numbers if [document.Attr.IsNumber].
type Values struct {
	Attr    document.Attr
	Strings []string
	Numbers []int32
}

// Reset empties the row, and readies it for the attributes of some columns.
func (r *Row) Reset(c Columns) {
	*r = Row{Tokens: r.Tokens[:0], Spaces: r.Spaces[:0], Values: r.Values[:0]}
	for attr := range c.Attrs.All() {
		r.Values = slices.Grow(r.Values, 1)[:len(r.Values)+1]
		v := &r.Values[len(r.Values)-1]
		*v = Values{attr, v.Strings[:0], v.Numbers[:0]}
	}
}

// Fill makes the row a view of a document, which must have tokens if the columns do.
// It takes the labels even if there are no columns for them, so that the caller can tell what would be lost.
func (r *Row) Fill(doc document.Doc, c Columns) (err error) {
	r.Reset(c)
	r.Record = doc.Record()
	if c.Tokens {
		r.fillTokens(doc)
	}
	r.Labels, err = labels.Of(doc)
	return err
}

func (r *Row) fillTokens(doc document.Doc) {
	batch, index := doc.Batch()
	t := batch.Tokens()
	start, end := t.Bounds(index)
	for _, word := range t.Words[start:end] {
		r.Tokens = append(r.Tokens, t.Lexemes.Text(word))
	}
	if r.UnknownSpaces = doc.Extras().UnknownSpaces; !r.UnknownSpaces {
		r.Spaces = append(r.Spaces, t.Spaces[start:end]...)
	}
	for i := range r.Values {
		v := &r.Values[i]
		column := t.Column(v.Attr)
		for token := start; token < end; token++ {
			var value uint32
			if column != nil {
				value = column[token]
			} else if v.Attr == document.SentStart && token == start {
				value = 1 // as spaCy loads a document that lacks the column
			}
			if v.Attr.IsNumber() {
				v.Numbers = append(v.Numbers, int32(value))
			} else {
				v.Strings = append(v.Strings, t.Lexemes.Text(value))
			}
		}
	}
}

// CheckLabels returns an error unless the entities and spans of a row that has been read lie in its text.
func (r *Row) CheckLabels() error {
	if len(r.Labels.Entities) == 0 && len(r.Labels.Groups) == 0 {
		return nil
	}
	length := utf8.RuneCountInString(r.Text)
	end := 0
	for _, e := range r.Labels.Entities {
		if e.Start < end || e.End <= e.Start || e.End > length || e.Label == "" {
			return fmt.Errorf("the entity [%d, %d, %.60q] is empty, has no label, starts before the last one ends, or is not within the text's %d characters", e.Start, e.End, e.Label, length)
		}
		end = e.End
	}
	for _, group := range r.Labels.Groups {
		for _, e := range group.Spans {
			if e.Start < 0 || e.End < e.Start || e.End > length {
				return fmt.Errorf("the span [%d, %d, %.60q] is not within the text's %d characters", e.Start, e.End, e.Label, length)
			}
		}
	}
	return nil
}

// checkTokens returns an error unless the row's lists have one length, and no token is empty.
func (r *Row) checkTokens() error {
	fits := r.UnknownSpaces || len(r.Spaces) == len(r.Tokens)
	for _, v := range r.Values {
		fits = fits && len(v.Strings)+len(v.Numbers) == len(r.Tokens)
	}
	if !fits || slices.Contains(r.Tokens, "") {
		return errors.New("its lists differ in length, or a token is empty")
	}
	return nil
}
