package vocab

import (
	"runtime"
	"slices"

	"github.com/corpuspack/corpuspack/internal/view"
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
// Make one with [NewLexemes].
type Lexemes struct {
	text []byte // only ever appended to, so strings may point into it
	// Lexeme i has entry i+1, and its text starts at the end of entry i.
	entries []entry
}

// An entry keeps together what is read together, since most reads miss the processor's cache.
type entry struct {
	id  uint64
	end int
}

// NewLexemes returns a table that holds only the empty string, with room for more words.
func NewLexemes(words int) *Lexemes {
	return &Lexemes{entries: make([]entry, 2, words+2)}
}

// Len returns the number of lexemes, the empty string included.
func (t *Lexemes) Len() int { return len(t.entries) - 1 }

// TextBytes returns the total length of the texts.
func (t *Lexemes) TextBytes() int { return len(t.text) }

// At returns lexeme i. Its text stays valid whatever happens to the table.
func (t *Lexemes) At(i uint32) Lexeme { return Lexeme{t.Text(i), t.ID(i)} }

// Text returns the text of lexeme i, without copying it.
func (t *Lexemes) Text(i uint32) string {
	return view.String(t.text[t.entries[i].end:t.entries[i+1].end])
}

// ID returns the id of lexeme i.
func (t *Lexemes) ID(i uint32) uint64 { return t.entries[i+1].id }

// Append copies a lexeme in, without looking for it first, and returns its index.
func (t *Lexemes) Append(l Lexeme) uint32 {
	t.text = append(t.text, l.Text...)
	t.entries = append(t.entries, entry{l.ID, len(t.text)})
	return uint32(t.Len() - 1)
}

// appendFrom is [Lexemes.Append] for lexeme i of another table. It copies a short text as 16 bytes, which needs no call and no branch on its length.
func (t *Lexemes) appendFrom(source *Lexemes, i uint32) {
	start, e, at := source.entries[i].end, source.entries[i+1], len(t.text)
	if length := e.end - start; length <= 16 && start+16 <= len(source.text) && at+16 <= cap(t.text) {
		*(*[16]byte)(t.text[at : at+16]) = [16]byte(source.text[start:])
		t.text = t.text[:at+length]
	} else {
		t.text = append(t.text, source.text[start:e.end]...)
	}
	t.entries = append(t.entries, entry{e.id, len(t.text)})
}

// touchAll reads some lexemes' entries, and then the starts of their texts, to bring them into the processor's cache.
func (t *Lexemes) touchAll(indexes []uint32) {
	sum := 0
	for _, i := range indexes {
		sum += t.entries[i].end + t.entries[i+1].end
	}
	for _, i := range indexes {
		if start := t.entries[i].end; start < len(t.text) {
			sum += int(t.text[start])
		}
	}
	runtime.KeepAlive(sum)
}

// bytesFrom returns the length of the text of lexeme n and all after it.
func (t *Lexemes) bytesFrom(n int) int { return len(t.text) - t.entries[n].end }

// truncate keeps the first n lexemes.
func (t *Lexemes) truncate(n int) {
	t.text = slices.Clone(t.text[:t.entries[n].end]) // strings that were handed out keep the old bytes
	t.entries = t.entries[:n+1]
}
