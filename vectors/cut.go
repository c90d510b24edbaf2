package vectors

import (
	"iter"
	"slices"

	"github.com/corpuspack/corpuspack/vocab"
)

// Cut returns a new table that gives these words the same vectors, and has no
// other keys. Words may repeat, and rows keep their order. With fallbackLower, a
// word without a row keeps that of its lower case.
//
// The new table has no subwords: a word that was made of them gets a row of its own.
// It shares no memory with this one.
func (t *Table) Cut(words iter.Seq[string], fallbackLower bool) (*Table, error) {
	kept, composed := map[uint64]bool{}, vocab.NewStringStore()
	for word := range words {
		key := t.keyOf(word)
		_, found := t.RowByID(key.ID)
		if !found && fallbackLower {
			lower := vocab.NewLexeme(vocab.Lower(word))
			if _, found = t.RowByID(lower.ID); found {
				key = lower
			}
		}
		if found {
			kept[key.ID] = true
		} else if t.subwords != nil {
			composed.AddLexeme(key)
		}
	}
	cut, err := t.subset(kept)
	if err != nil {
		return nil, err
	}
	for i := 1; i < composed.Lexemes().Len(); i++ {
		key := composed.Lexemes().At(uint32(i))
		if err := cut.append(key, t.Get(key.Text)); err != nil {
			return nil, err
		}
	}
	return cut, nil
}

func (t *Table) subset(ids map[uint64]bool) (*Table, error) {
	var rows []int
	for id := range ids {
		row, _ := t.RowByID(id)
		rows = append(rows, row)
	}
	slices.Sort(rows)
	rows = slices.Compact(rows)

	cut := &Table{keys: newKeyIndex(), matrix: newMatrix(t.matrix.width), unknown: slices.Clone(t.unknown), lower: t.lower}
	for _, row := range rows {
		cut.matrix.append(t.matrix.row(row))
	}
	for key, row := range t.All() {
		if newRow, found := slices.BinarySearch(rows, row); found && ids[key.ID] {
			if err := cut.link(key, newRow); err != nil {
				return nil, err
			}
		}
	}
	return cut, nil
}
