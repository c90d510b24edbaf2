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

// A recentString has all that a token needs of its string in half a cache line,
// where the file's tables would take four reads from memory.
type recentString struct {
	id              uint64
	inFile, inBatch uint32   // its indexes
	short           [15]byte // its text and a space, if they fit
	length          uint8    // of that text, or 0
}

const mostRecentStrings = 1 << 15

func (r *reader) slotOf(id uint64) *recentString { return &r.recent[id&uint64(len(r.recent)-1)] }

// fill reports whether the id is among the file's strings, or the norms that spaCy would add to them.
func (r *reader) fill(slot *recentString, id uint64) bool {
	index, found := r.strings.Find(id)
	if !found && !r.hasNorms {
		r.hasNorms = true
		r.strings.AddNorms()
		r.used.Extend()
		index, found = r.strings.Find(id)
	}
	if !found {
		return false
	}
	*slot = recentString{id: id, inFile: index, inBatch: r.used.Select(index)}
	if text := r.strings.Lexemes().Text(index); len(text) < len(slot.short) {
		slot.length = uint8(copy(slot.short[:], text))
		slot.short[slot.length] = ' '
	}
	return true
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
	for _, flag := range flags {
		t.Spaces = append(t.Spaces, flag != 0 || allSpaced)
	}
	if _, err := r.cursors[spacesColumn].Discard(count); err != nil {
		return err
	}
	err = r.readWords(&r.cells[0], t.Spaces[len(t.Spaces)-count:], done)
	for i := 1; i < len(r.cells) && err == nil; i++ {
		err = r.readCells(&r.cells[i], done)
	}
	return err
}

// readWords also spells them out in the text.
func (r *reader) readWords(c *cell, spaces []bool, done int) error {
	ids, width, text, words := r.rows[c.place:], len(r.Columns), r.text, c.values
	for i, space := range view.Bytes(spaces) {
		id := ids[i*width]
		word := r.slotOf(id)
		if word.id != id && !r.fill(word, id) {
			return r.errUnlisted(c.attr, done+i, id)
		}
		words = append(words, word.inBatch)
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

func (r *reader) readCells(c *cell, done int) error {
	values, isNumber := c.values, c.attr.IsNumber()
	for at, width := c.place, len(r.Columns); at < len(r.rows); at += width {
		id := r.rows[at]
		value := uint32(id) // of a number, spaCy too reads the low half
		if !isNumber && id != 0 {
			slot := r.slotOf(id)
			switch {
			case slot.id == id || r.fill(slot, id):
				value = slot.inBatch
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
