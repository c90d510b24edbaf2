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
	// EntsKey and SpansKey name fields whose offsets would be wrong in a piece. They are taken out of the metadata.
	EntsKey, SpansKey string
}

// Batch finds where to cut a tokenized batch's documents.
func Batch(batch *document.Batch, o Options) (*Pieces, error) {
	if o.MaxTokens < 1 {
		return nil, fmt.Errorf("a piece cannot have at most %d tokens; give a number from 1", o.MaxTokens)
	}
	marked, err := tokenizer.MarkSentences(batch)
	if err != nil {
		return nil, err
	}
	c := &cutter{Options: o, whole: marked.Tokens(), tokens: *batch.Tokens()}
	c.bare = &document.Batch{Position: batch.Position, Account: batch.Account}
	c.bare.Grow(batch.TextBytes())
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
	return &Pieces{c.bare.WithTokens(new(c.tokens)), c.pieces, c.sources}, nil
}

// A cutter leaves every token where it is, and changes only where documents end.
type cutter struct {
	Options
	Pieces
	whole  *document.Tokens // with sentences
	tokens document.Tokens  // of the pieces
}

var errOwnUserData = errors.New("it has user data of its own, which cannot be divided among pieces; pass --no-meta to drop that")

func (c *cutter) add(doc document.Doc, index int) error {
	first, last := c.whole.Bounds(index)
	text, meta := doc.Text(), doc.Meta()
	if doc.Extras().UserData != "" {
		return errOwnUserData
	}
	for _, key := range []string{c.EntsKey, c.SpansKey} {
		if key != "" {
			meta = labels.Without(meta, key)
		}
	}
	placed, err := readPlacedMeta(meta)
	if err != nil {
		return err
	}
	ends, firstPiece := c.ends(doc, first, last-first), len(c.pieces)
	start, offset := 0, 0
	for number, end := range ends {
		size := len(text)
		if first+end < last {
			size = c.textBytes(first+start, first+end)
		}
		c.bare.Append(document.Record{Text: text[:size]})
		c.pieces = append(c.pieces, piece{index, number, offset})
		c.tokens.Ends = append(c.tokens.Ends, uint32(first+end))
		c.fixAnnotations(first+start, first+end)
		start = end
		offset += utf8.RuneCountInString(text[:size])
		text = text[size:]
	}
	c.sources = append(c.sources, source{doc, placed, spansByPiece(doc.Extras().SpanGroups, ends, c.pieces[firstPiece:])})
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

// fixAnnotations makes a piece start a sentence, and removes the heads that lie outside it.
func (c *cutter) fixAnnotations(start, end int) {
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
