// Package cut divides long documents into pieces of a bounded number of tokens.
package cut

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// Options say how to cut.
type Options struct {
	MaxTokens int
	// EntsKey names a field whose offsets would be wrong in a piece. It is taken out of the metadata.
	EntsKey string
}

// Batch returns the pieces of a tokenized batch's documents, in order. Each has its document's id,
// cats and metadata, and in that its offset. Their texts, joined, are the document's.
func Batch(batch *document.Batch, o Options) (*document.Batch, error) {
	if o.MaxTokens < 1 {
		return nil, fmt.Errorf("a piece cannot have at most %d tokens; give a number from 1", o.MaxTokens)
	}
	marked, err := tokenizer.MarkSentences(batch)
	if err != nil {
		return nil, err
	}
	c := &cutter{Options: o, whole: marked.Tokens(), pieces: &document.Batch{Position: batch.Position, Account: batch.Account}, tokens: *batch.Tokens()}
	c.pieces.Grow(batch.TextBytes())
	c.tokens.Ends = nil
	c.tokens.Extras = nil
	c.tokens.Annotations = map[document.Attr][]uint32{}
	for attr, column := range batch.Tokens().Annotations {
		c.tokens.Annotations[attr] = slices.Clone(column)
	}
	for i := range batch.Len() {
		if err := c.add(batch.Doc(i), i); err != nil {
			return nil, fmt.Errorf("document %q: %w", batch.Doc(i).ID(), err)
		}
	}
	return c.pieces.WithTokens(&c.tokens), nil
}

// A cutter leaves every token where it is, and changes only where documents end.
type cutter struct {
	Options
	whole  *document.Tokens // with sentences
	pieces *document.Batch
	tokens document.Tokens // of the pieces
}

var errOwnUserData = errors.New("it has user data of its own, which cannot be divided among pieces; pass --no-meta to drop that")

func (c *cutter) add(doc document.Doc, index int) error {
	first, last := c.whole.Bounds(index)
	extras, text, meta := doc.Extras(), doc.Text(), doc.Meta()
	if extras.UserData != "" {
		return errOwnUserData
	}
	extras.OwnUserData = false
	if c.EntsKey != "" {
		meta = labels.Without(meta, c.EntsKey)
	}
	placed, err := readPlacedMeta(meta)
	if err != nil {
		return err
	}
	start, offset := 0, 0
	for _, end := range c.ends(doc, first, last-first) {
		size := len(text)
		if first+end < last {
			size = c.textBytes(first+start, first+end)
		}
		c.pieces.Append(document.Record{ID: doc.ID(), Text: text[:size], Meta: placed.at(offset)})
		c.tokens.Ends = append(c.tokens.Ends, uint32(first+end))
		own := extras
		own.SpanGroups = spansWithin(extras.SpanGroups, start, end, offset, first+end == last)
		c.tokens.AppendExtras(own)
		c.mend(first+start, first+end)
		start = end
		offset += utf8.RuneCountInString(text[:size])
		text = text[size:]
	}
	return nil
}

func (c *cutter) textBytes(start, end int) (size int) {
	for i := start; i < end; i++ {
		size += len(c.whole.Lexemes.Text(c.whole.Words[i]))
		if c.whole.Spaces[i] {
			size++
		}
	}
	return size
}

// mend makes a piece start a sentence, and takes away the heads that lie outside it.
func (c *cutter) mend(start, end int) {
	if starts := c.tokens.Column(document.SentStart); starts != nil && start < end {
		starts[start] = 1
	}
	heads := c.tokens.Column(document.Head)
	deps := c.tokens.Column(document.Dep)
	if heads == nil {
		return
	}
	for i := start; i < end; i++ {
		if head := i + int(int32(heads[i])); head < start || head >= end {
			heads[i] = 0
			if deps != nil {
				deps[i] = 0 // which tells spaCy that the head is not known
			}
		}
	}
}

// spansWithin returns the groups with the spans of one piece, counted from its start.
func spansWithin(groups []document.SpanGroup, start, end, offset int, isLast bool) []document.SpanGroup {
	groups = slices.Clone(groups)
	for i, group := range groups {
		groups[i].Spans = nil
		for _, s := range group.Spans {
			if int(s.Start) >= start && (int(s.Start) < end || isLast) {
				s.Start -= int32(start)
				s.End -= int32(start)
				s.StartChar -= int32(offset)
				s.EndChar -= int32(offset)
				groups[i].Spans = append(groups[i].Spans, s)
			}
		}
	}
	return groups
}
