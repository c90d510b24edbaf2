package vocab

import (
	"slices"
	"unsafe"
)

// A Lexeme is a word apart from any use of it.
type Lexeme struct {
	Text string
	ID   uint64 // as [ID] gives it
}

// NewLexeme returns the lexeme for a word.
func NewLexeme(text string) Lexeme { return Lexeme{text, ID(text)} }

// Lexemes is a table of lexemes, numbered in the order added, with no heap
// object for each. Index 0 is always the empty string, which a column of indexes
// uses for "not set". A table that is no longer added to may be shared between goroutines.
type Lexemes struct {
	text    []byte // only ever appended to, so strings may point into it
	offsets []int  // lexeme i is text[offsets[i]:offsets[i+1]]
	ids     []uint64
}

// NewLexemes returns a table that holds only the empty string, with room for
// more words of the given total length.
func NewLexemes(words, bytes int) *Lexemes {
	return &Lexemes{
		text:    make([]byte, 0, bytes),
		offsets: make([]int, 2, words+2),
		ids:     make([]uint64, 1, words+1),
	}
}

// Len returns the number of lexemes, the empty string included.
func (t *Lexemes) Len() int { return len(t.ids) }

// At returns lexeme i. Its text stays valid whatever happens to the table.
func (t *Lexemes) At(i uint32) Lexeme { return Lexeme{t.Text(i), t.ids[i]} }

// Text returns the text of lexeme i.
func (t *Lexemes) Text(i uint32) string {
	text := t.text[t.offsets[i]:t.offsets[i+1]]
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// ID returns the id of lexeme i.
func (t *Lexemes) ID(i uint32) uint64 { return t.ids[i] }

// Append adds a lexeme, without looking for it first, and returns its index.
func (t *Lexemes) Append(l Lexeme) uint32 {
	t.text = append(t.text, l.Text...)
	t.offsets = append(t.offsets, len(t.text))
	t.ids = append(t.ids, l.ID)
	return uint32(len(t.ids) - 1)
}

// truncate keeps the first n lexemes.
func (t *Lexemes) truncate(n int) {
	t.text = slices.Clone(t.text[:t.offsets[n]]) // strings that were handed out keep the old bytes
	t.offsets, t.ids = t.offsets[:n+1], t.ids[:n]
}
