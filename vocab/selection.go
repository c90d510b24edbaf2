package vocab

import (
	"slices"
)

// A Selection copies the lexemes that are asked for out of a large table into a
// small one, numbered by first use. The zero value is ready, and may be reused.
// It serves one goroutine at a time.
type Selection struct {
	source   *Lexemes
	selected []uint32 // indexes in source, in order of first use
	numbers  []uint32 // by index in source: the new index, or 0
}

// Reset starts a new selection from source, which must not grow without a call to [Selection.Extend].
func (s *Selection) Reset(source *Lexemes) {
	for _, index := range s.selected {
		s.numbers[index] = 0
	}
	s.source, s.selected = source, s.selected[:0]
	s.Extend()
}

// Extend lets the lexemes that have been added to the source be selected.
func (s *Selection) Extend() {
	if missing := s.source.Len() - len(s.numbers); missing > 0 {
		s.numbers = append(s.numbers, make([]uint32, missing)...)
	}
}

// Select returns the new index of a lexeme of the source. Index 0 stays 0.
func (s *Selection) Select(index uint32) uint32 {
	if s.numbers[index] == 0 && index != 0 {
		s.selected = append(s.selected, index)
		s.numbers[index] = uint32(len(s.selected))
	}
	return s.numbers[index]
}

// SelectAll replaces each of some indexes, none of them 0, by what [Selection.Select] returns for it.
func (s *Selection) SelectAll(indexes []uint32) {
	// Whether a word is new cannot be predicted, so this does not branch on it.
	count := len(s.selected)
	selected := slices.Grow(s.selected, min(len(indexes), s.source.Len())+1)
	selected, numbers := selected[:cap(selected)], s.numbers
	for i, index := range indexes {
		number := numbers[index]
		isNew := uint32(int64(number)-1) >> 31
		selected[count] = index
		count += int(isNew)
		number |= uint32(count) & -isNew
		numbers[index], indexes[i] = number, number
	}
	s.selected = selected[:count]
}

// Lexemes returns a new table of the lexemes selected.
func (s *Selection) Lexemes() *Lexemes {
	table := NewLexemes(0)
	s.AppendTo(table)
	return table
}

// AppendTo appends the lexemes selected to a table, in the order of their new indexes.
func (s *Selection) AppendTo(table *Lexemes) {
	const likelyBytes, group = 8, 128
	table.text = slices.Grow(table.text, likelyBytes*len(s.selected))
	table.entries = slices.Grow(table.entries, len(s.selected))
	for indexes := range slices.Chunk(s.selected, group) {
		s.source.touchAll(indexes)
		for _, index := range indexes {
			table.appendFrom(s.source, index)
		}
	}
}
