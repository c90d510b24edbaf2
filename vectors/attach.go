package vectors

import (
	"errors"
	"slices"
	"sync"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// AttachOptions say how documents get their vectors.
type AttachOptions struct {
	// FallbackLower gives a word that has no row the row of its lower case.
	FallbackLower bool
	// TokenRows asks for each token's row to be stored too.
	TokenRows bool
}

// Attach returns a tokenized batch with vectors. A document's is the mean of all
// its tokens', the unknown ones included, bit for bit as spaCy's doc.vector.
// The batch shares no memory with the table.
func (t *Table) Attach(batch *document.Batch, o AttachOptions) (*document.Batch, error) {
	if err := errors.Join(batch.CheckTokens(), t.CheckOptions(o)); err != nil {
		return nil, err
	}
	tokens, width := batch.Tokens(), t.matrix.width
	v := &document.Vectors{
		Layout: document.VectorLayout{Rows: t.matrix.rows, Width: width, Subwords: t.subwords != nil, TokenRows: o.TokenRows},
		Means:  make([]float32, batch.Len()*width),
		Words:  t.match(tokens.Lexemes, o.FallbackLower),
	}
	a := attachers.Get().(*attacher)
	defer a.release()
	a.reset(t, tokens.Lexemes, v.Words)
	for doc := range batch.Len() {
		start, end := tokens.Bounds(doc)
		a.mean(v.Mean(doc), tokens.Words[start:end])
	}
	return batch.WithVectors(v), nil
}

// CheckOptions returns the error that [Table.Attach] would have for any batch.
func (t *Table) CheckOptions(o AttachOptions) error {
	if o.TokenRows && t.subwords.isFloret() {
		return errors.New("a floret table has no rows for words; leave out --token-rows, or make such a table with vectors convert --only-corpus")
	}
	return nil
}

// match looks up each lexeme of a batch.
func (t *Table) match(lexemes *vocab.Lexemes, fallbackLower bool) []document.WordMatch {
	matches := make([]document.WordMatch, lexemes.Len())
	idOf := lexemes.ID
	if t.lower {
		idOf = func(i uint32) uint64 { return t.keyOf(lexemes.Text(i)).ID }
	}
	t.keys.findAll(len(matches), idOf, func(i uint32, entry *keyEntry) {
		if entry != nil && int(entry.row) < t.matrix.rows {
			matches[i] = document.WordMatch{Row: int32(entry.row), Known: true}
		} else {
			matches[i] = t.matchAbsent(lexemes.Text(i), fallbackLower)
		}
	})
	return matches
}

func (t *Table) matchAbsent(word string, fallbackLower bool) document.WordMatch {
	unknown := document.WordMatch{Row: int32(t.matrix.rows), Known: t.subwords.isFloret()}
	if lower := vocab.Lower(word); lower != word {
		row, found := t.RowByID(vocab.ID(lower))
		if found && fallbackLower {
			return document.WordMatch{Row: int32(row), Known: true}
		}
		unknown.KnownInLower = found
	}
	return unknown
}

// composedValues bounds the memory for vectors that are made of subwords.
const composedValues = 8 << 20

// An attacher sums one batch's documents.
type attacher struct {
	vectors [][]float32 // by lexeme; nil adds nothing, or is still to be composed
	summer

	lexemes  *vocab.Lexemes
	table    *Table
	composer *composer
	composed []uint32  // the lexemes whose vectors are in arena
	arena    []float32 // never reallocated
}

var attachers = sync.Pool{New: func() any { return new(attacher) }}

func (a *attacher) reset(t *Table, lexemes *vocab.Lexemes, matches []document.WordMatch) {
	a.table, a.lexemes = t, lexemes
	var unknown []float32
	if t.subwords != nil {
		a.composer = t.subwords.composer()
		a.arena = slices.Grow(a.arena, min(composedValues, len(matches)*t.matrix.width))
	} else if !isZero(t.unknown) {
		unknown = t.unknown
	}
	for _, match := range matches {
		if int(match.Row) < t.matrix.rows {
			a.vectors = append(a.vectors, t.matrix.row(int(match.Row)))
		} else {
			a.vectors = append(a.vectors, unknown)
		}
	}
}

func isZero(vector []float32) bool {
	return !slices.ContainsFunc(vector, func(value float32) bool { return value != 0 })
}

func (a *attacher) release() {
	clear(a.vectors)
	*a = attacher{vectors: a.vectors[:0], arena: a.arena[:0]}
	attachers.Put(a)
}

func (a *attacher) mean(mean []float32, words []uint32) {
	a.summer = summer{sum: mean, scale: 1}
	for _, word := range words {
		if vector := a.vectors[word]; vector != nil {
			a.add(vector)
		} else if a.composer != nil {
			a.add(a.compose(word))
		}
	}
	a.summer.mean(len(words))
}

func (a *attacher) compose(word uint32) []float32 {
	if len(a.arena)+len(a.sum) > cap(a.arena) {
		a.flush()
		for _, old := range a.composed {
			a.vectors[old] = nil
		}
		a.arena, a.composed = a.arena[:0], a.composed[:0]
	}
	a.arena = a.arena[:len(a.arena)+len(a.sum)]
	a.vectors[word] = a.arena[len(a.arena)-len(a.sum):]
	a.composed = append(a.composed, word)
	a.composer.compose(a.vectors[word], a.table.keyOf(a.lexemes.Text(word)).Text)
	return a.vectors[word]
}
