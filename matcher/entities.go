package matcher

import (
	"fmt"
	"maps"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// SetEntities returns a batch of the same documents, with the entities that spaCy's EntityRuler would give them.
//
// Those that they have stay. Among the matches that touch none of those, the longest is taken first, and then the earliest.
// If several patterns take the same tokens, the first gives the label. All other tokens become O. The batch gets the
// columns ENT_IOB and ENT_TYPE, and ENT_ID if any pattern has an id.
//
// As in spaCy, it is an error if the patterns test POS, TAG, LEMMA, MORPH or DEP and no token of a document has that.
func (m *Matcher) SetEntities(batch *document.Batch) (*document.Batch, error) {
	if err := batch.CheckTokens(); err != nil {
		return nil, err
	} else if err := m.checkAnnotated(batch); err != nil {
		return nil, err
	}
	e := newEntityWriter(*batch.Tokens(), m.hasIDs)
	var c chooser
	err := m.scan(batch, func(w *walker, doc int) bool {
		first, end := e.tokens.Bounds(doc)
		c.chosen = c.chosen[:0]
		hadType := e.oldTypes[first:end]
		e.keepEntities(first, end)
		// Matches are chosen within each run of tokens that are in no entity.
		for start, i := 0, 0; i <= end-first; i++ {
			if i == end-first || hadType[i] != 0 || e.types[first+i] != 0 {
				if start < i {
					c.choose(w, start, i)
				}
				start = i + 1
			}
		}
		for _, s := range c.chosen {
			e.add(first+int(s.start), first+int(s.end), m.distinctNames[m.names[s.pattern]])
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	return batch.WithTokens(&e.tokens), nil
}

func (m *Matcher) checkAnnotated(batch *document.Batch) error {
	t := batch.Tokens()
	for _, f := range m.fields {
		if !slices.Contains([]document.Attr{document.POS, document.Tag, document.Lemma, document.Morph, document.Dep}, f.column) {
			continue
		}
		values := t.Column(f.column)
		for doc := range batch.Len() {
			if first, end := t.Bounds(doc); first < end && (values == nil || slices.Max(values[first:end]) == 0) {
				return fmt.Errorf("document %q: the patterns test %s, which none of its tokens has; %s", batch.Doc(doc).ID(), f.name, howToGet(f.column))
			}
		}
	}
	return nil
}

// An entityWriter has its own copies of a batch's table and of its entities' columns, since batches share those.
type entityWriter struct {
	tokens                   document.Tokens
	marks, types, ids, kbIDs []uint32 // the last two may be nil
	oldTypes                 []uint32
	indexes                  map[string]uint32 // of the strings in the table
}

func newEntityWriter(t document.Tokens, needsIDs bool) *entityWriter {
	table, indexes := vocab.NewLexemes(t.Lexemes.Len()), make(map[string]uint32, t.Lexemes.Len())
	for i := uint32(1); int(i) < t.Lexemes.Len(); i++ {
		indexes[t.Lexemes.Text(i)] = table.Append(t.Lexemes.At(i))
	}
	columns := map[document.Attr][]uint32{}
	maps.Copy(columns, t.Annotations)
	own := func(attr document.Attr, isNeeded bool) []uint32 {
		if old, has := columns[attr]; has || isNeeded {
			columns[attr] = make([]uint32, len(t.Words))
			copy(columns[attr], old)
		}
		return columns[attr]
	}
	e := &entityWriter{
		marks: own(document.EntIOB, true), types: own(document.EntType, true), ids: own(document.EntID, needsIDs), kbIDs: own(document.EntKBID, false),
		oldTypes: t.Column(document.EntType), indexes: indexes,
	}
	if e.oldTypes == nil {
		e.oldTypes = make([]uint32, len(t.Words))
	}
	t.Lexemes, t.Annotations = table, columns
	e.tokens = t
	return e
}

// keepEntities does to a document's tokens what doc.ents = doc.ents does: an entity takes the values of its first token, and all else becomes O.
func (e *entityWriter) keepEntities(first, end int) {
	for i, open := first, -1; i < end; i++ {
		switch mark := e.marks[i]; {
		case mark == document.IOBInside && open >= 0:
			e.types[i] = e.types[open]
			if e.kbIDs != nil {
				e.kbIDs[i] = e.kbIDs[open]
			}
			if e.ids != nil && e.ids[open] != 0 {
				e.ids[i] = e.ids[open]
			}
		case e.types[i] != 0 && (mark == document.IOBBegin || mark == document.IOBInside):
			e.marks[i], open = document.IOBBegin, i
		default:
			e.marks[i], e.types[i], open = document.IOBOutside, 0, -1
		}
	}
}

func (e *entityWriter) add(start, end int, n name) {
	fill(e.marks[start:end], document.IOBInside)
	e.marks[start] = document.IOBBegin
	fill(e.types[start:end], e.index(n.label))
	if n.id != "" {
		fill(e.ids[start:end], e.index(n.id))
	}
	if e.kbIDs != nil {
		clear(e.kbIDs[start:end])
	}
}

// index returns that of a string in the table, to which it adds a new one.
func (e *entityWriter) index(text string) uint32 {
	if e.indexes[text] == 0 {
		e.indexes[text] = e.tokens.Lexemes.Append(vocab.NewLexeme(text))
	}
	return e.indexes[text]
}
