package binder

import (
	"fmt"
	"io"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/view"
)

// A cell is a place in the rows, and the column that it is read into.
type cell struct {
	attr   document.Attr
	place  int
	values []uint32
}

// readTokens reads some tokens of a document, after so many that are done.
func (r *reader) readTokens(t *document.Tokens, done, count int, allSpaced bool) error {
	width := len(r.Columns)
	r.rows = slices.Grow(r.rows[:0], count*width)[:count*width]
	r.found = slices.Grow(r.found[:0], count)[:count]
	if _, err := io.ReadFull(r.cursors[tokensColumn], view.Bytes(r.rows)); err != nil {
		return err
	}
	if err := r.readCells(&r.cells[0], done); err != nil {
		return err
	}
	if err := r.spellOut(t, done, allSpaced); err != nil {
		return err
	}
	for i := 1; i < len(r.cells); i++ {
		if err := r.readCells(&r.cells[i], done); err != nil {
			return err
		}
	}
	return nil
}

// readCells looks all the strings up before it uses any, so that their reads from memory overlap.
func (r *reader) readCells(c *cell, done int) error {
	cells, width := r.rows[c.place:], len(r.Columns)
	if c.attr.IsNumber() {
		for i := range r.found {
			c.values = append(c.values, uint32(cells[i*width])) // spaCy too reads the low half
		}
		return nil
	}
	for i := range r.found {
		index, found := uint32(0), true
		if id := cells[i*width]; id != 0 {
			index, found = r.strings.Find(id)
		}
		if !found {
			return fmt.Errorf("the %v of token %d has the id %d, which is not among its strings", c.attr, done+i+1, cells[i*width])
		}
		r.found[i] = index
	}
	for _, index := range r.found {
		c.values = append(c.values, r.used.Select(index))
	}
	return nil
}

// spellOut adds the words just found to the text, with their spaces.
func (r *reader) spellOut(t *document.Tokens, done int, allSpaced bool) error {
	spaces, err := r.cursors[spacesColumn].Peek(len(r.found))
	if err != nil {
		return err
	}
	words, text := r.strings.Lexemes(), r.text
	for i, word := range r.found {
		if word == 0 {
			return fmt.Errorf("token %d has no text", done+i+1)
		}
		spaced := spaces[i] != 0 || allSpaced
		t.Spaces = append(t.Spaces, spaced)
		// Spaces cannot be predicted, so one is always added, and then perhaps dropped.
		text = append(append(text, words.Text(word)...), ' ')
		end := len(text) - 1
		if spaced {
			end++
		}
		text = text[:end]
	}
	r.text = text
	_, err = r.cursors[spacesColumn].Discard(len(spaces))
	return err
}
