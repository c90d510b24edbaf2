package binder

import (
	"fmt"
	"io"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/view"
)

// An attrColumn gathers one attribute's values, which are at one place in each row.
type attrColumn struct {
	attr   document.Attr
	place  int
	values []uint32
}

// An unlistedError is for a sound file whose labels only the model that made it can name.
type unlistedError struct{ error }

func (r *reader) errUnlisted(attr document.Attr, token int, id uint64) error {
	err := fmt.Errorf("the %v of token %d has the id %d, which is not among its strings", attr, token+1, id)
	var cause string
	switch fromSpaCy2 := !r.columns[flagsColumn].present; {
	case attr == document.Orth:
		return err
	case fromSpaCy2:
		cause = "spaCy 2 lists only the words"
	case attr == document.EntID:
		cause = "spaCy 3.0 does not list entity ids"
	default:
		return err
	}
	return unlistedError{fmt.Errorf("%w, since %s; in a newer spaCy, load the documents with a vocab that has the %v strings, and save them in a new DocBin", err, cause, attr)}
}

// readTokens reads some tokens of a document, after so many that are done.
func (r *reader) readTokens(t *document.Tokens, done, count int, allSpaced bool) error {
	width := len(r.Columns)
	r.rows = slices.Grow(r.rows[:0], count*width)[:count*width]
	if _, err := io.ReadFull(r.cursors[tokensColumn], view.Bytes(r.rows)); err != nil {
		return err
	}
	flags, err := r.cursors[spacesColumn].Peek(count)
	if err != nil {
		return err
	}
	t.Spaces = slices.Grow(t.Spaces, count)[:len(t.Spaces)+count]
	spaces := t.Spaces[len(t.Spaces)-count:]
	for i, flag := range flags[:len(spaces)] {
		spaces[i] = flag != 0 || allSpaced
	}
	if _, err := r.cursors[spacesColumn].Discard(count); err != nil {
		return err
	}
	err = r.readWords(&r.attrColumns[0], spaces, done)
	for i := 1; i < len(r.attrColumns) && err == nil; i++ {
		err = r.readValues(&r.attrColumns[i], done)
	}
	return err
}

// readWords appends the words of r.rows to their column, and their texts and spaces to r.text.
func (r *reader) readWords(c *attrColumn, spaces []bool, done int) error {
	ids, width, text, words := r.rows[c.place:], len(r.Columns), r.text, c.values
	r.recent.touch(ids, width)
	for i, space := range view.Bytes(spaces) {
		id := ids[i*width]
		word := r.recent.find(id)
		if word == nil {
			return r.errUnlisted(c.attr, done+i, id)
		} else if r.detail != document.TextOnly {
			words = append(words, r.recent.number(word))
		}
		switch end := len(text); {
		case word.length > 0 && cap(text)-end >= len(word.short):
			*(*[15]byte)(text[end : end+15]) = word.short
			text = text[:end+int(word.length+space)]
		case word.inFile == 0:
			return fmt.Errorf("token %d has no text", done+i+1)
		default:
			text = append(append(text, r.strings.Lexemes().Text(word.inFile)...), " "[:space]...)
		}
	}
	r.text, c.values = text, words
	return nil
}

// readValues appends another attribute of r.rows to its column.
func (r *reader) readValues(c *attrColumn, done int) error {
	values, isNumber := c.values, c.attr.IsNumber()
	for at, width := c.place, len(r.Columns); at < len(r.rows); at += width {
		id := r.rows[at]
		value := uint32(id) // of a number, spaCy too reads the low half
		if !isNumber && id != 0 {
			switch slot := r.recent.find(id); {
			case slot != nil:
				value = r.recent.number(slot)
			case c.attr == document.Norm:
				value = 0 // it came from a model's table, where spaCy looks up a norm that is not set
			default:
				return r.errUnlisted(c.attr, done+at/width, id)
			}
		}
		values = append(values, value)
	}
	c.values = values
	return nil
}
