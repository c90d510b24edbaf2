package labels

import (
	"maps"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// An entityMarker writes entities into the token columns of a batch.
type entityMarker struct {
	tokens  *document.Tokens
	indexes map[string]uint32 // of the strings in the tokens' table
}

// newEntityMarker gives t its own copies of the table and of the entities' columns, since batches share them.
func newEntityMarker(t *document.Tokens) *entityMarker {
	table := vocab.NewLexemes(t.Lexemes.Len())
	indexes := make(map[string]uint32, t.Lexemes.Len())
	indexes[""] = 0
	for i := uint32(1); int(i) < t.Lexemes.Len(); i++ {
		indexes[t.Lexemes.Text(i)] = table.Append(t.Lexemes.At(i))
	}
	columns := map[document.Attr][]uint32{}
	maps.Copy(columns, t.Annotations)
	for attr := range StandoffAttrs.All() {
		if column, has := columns[attr]; has {
			columns[attr] = slices.Clone(column)
		} else if EntityAttrs.Has(attr) {
			columns[attr] = make([]uint32, len(t.Words))
		}
	}
	t.Lexemes, t.Annotations = table, columns
	return &entityMarker{t, indexes}
}

// replace gives a document these entities, at these tokens, and marks its other tokens as outside.
func (m *entityMarker) replace(doc int, entities []document.Entity, ranges []tokenRange) {
	start, end := m.tokens.Bounds(doc)
	m.mark(start, end, document.IOBOutside, document.Entity{})
	for i, r := range ranges {
		m.mark(start+r.first, start+r.end, document.IOBInside, entities[i])
		m.tokens.Annotations[document.EntIOB][start+r.first] = document.IOBBegin
	}
}

func (m *entityMarker) mark(start, end int, iob uint32, e document.Entity) {
	m.fill(document.EntIOB, start, end, iob)
	m.fill(document.EntType, start, end, m.index(e.Label))
	m.fill(document.EntKBID, start, end, m.index(e.KBID))
	m.fill(document.EntID, start, end, m.index(e.ID))
}

// fill adds a column only when there is a value to put in it.
func (m *entityMarker) fill(attr document.Attr, start, end int, value uint32) {
	column := m.tokens.Annotations[attr]
	if column == nil && value == 0 {
		return
	} else if column == nil {
		column = make([]uint32, len(m.tokens.Words))
		m.tokens.Annotations[attr] = column
	}
	for i := start; i < end; i++ {
		column[i] = value
	}
}

func (m *entityMarker) index(text string) uint32 {
	index, known := m.indexes[text]
	if !known {
		index = m.tokens.Lexemes.Append(vocab.NewLexeme(text))
		m.indexes[text] = index
	}
	return index
}
