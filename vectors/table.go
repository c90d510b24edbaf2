package vectors

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync/atomic"

	"github.com/corpuspack/corpuspack/vocab"
)

const (
	// MaxWidth is the most dimensions that a vector can have.
	MaxWidth = 10_000

	maxKeyBytes = 1 << 16
	// With the rows for unknown words and for padding, each row's number fits an int32.
	maxRows = math.MaxInt32 - 1
)

// A Table maps keys to the rows of a matrix. A key is a word's spaCy id, and has
// the word's text where that is known. Many keys may share a row.
//
// Vectors and keys that a table returns are views: do not change them, or use them
// after [Table.Close]. A table that is not being changed may be shared between goroutines.
// The zero value is only for [Table.UnmarshalBinary].
type Table struct {
	keys     keyIndex
	matrix   matrix
	unknown  []float32
	subwords *subwords // nil unless words without a row are built from their parts
	lower    bool      // words are looked up in lower case, as spaCy's attr LOWER says

	origin  Origin
	file    *nativeFile  // the file that the arrays are views of, until the table is changed
	release func() error // unmaps it
	ranking atomic.Pointer[rankingIndex]
}

func newTable(width int) (*Table, error) {
	if width < 1 || width > MaxWidth {
		return nil, fmt.Errorf("the vectors have %d dimensions, and must have from 1 to %d", width, MaxWidth)
	}
	return &Table{keys: newKeyIndex(), matrix: newMatrix(width), unknown: make([]float32, width)}, nil
}

// New returns a table with a copy of each key's row.
func New(keys []string, rows [][]float32) (*Table, error) {
	if len(keys) != len(rows) || len(rows) == 0 {
		return nil, fmt.Errorf("there are %d keys and %d rows; give one row for each key, and at least one", len(keys), len(rows))
	}
	return build(keys, len(rows[0]), func(i int) []float32 { return rows[i] })
}

// Zeros returns a table with a row of zeros for each key. There may be no keys.
func Zeros(keys []string, width int) (*Table, error) {
	zeros := make([]float32, min(max(width, 0), MaxWidth))
	return build(keys, width, func(int) []float32 { return zeros })
}

func build(keys []string, width int, row func(int) []float32) (*Table, error) {
	t, err := newTable(width)
	if err != nil {
		return nil, err
	}
	for i, key := range keys {
		if first, repeated := t.Row(key); repeated {
			return nil, fmt.Errorf("keys %d and %d are both %.100q; give each key once", first, i, key)
		}
		if err := t.Set(key, row(i)); err != nil {
			return nil, fmt.Errorf("key %d, %.100q: %w", i, key, err)
		}
	}
	return t, nil
}

// Len returns the number of keys.
func (t *Table) Len() int { return len(t.keys.entries) }

// Shape returns the number of rows, and of dimensions. Rows for subwords do not count.
func (t *Table) Shape() (rows, width int) { return t.matrix.rows, t.matrix.width }

// At returns a row. It panics if there is no such row.
func (t *Table) At(row int) []float32 { return t.matrix.row(row) }

// All yields the keys with their rows, in the order added.
func (t *Table) All() iter.Seq2[vocab.Lexeme, int] {
	return func(yield func(vocab.Lexeme, int) bool) {
		for _, entry := range t.keys.entries {
			if int(entry.row) < t.matrix.rows && !yield(t.keys.key(entry), int(entry.row)) {
				return
			}
		}
	}
}

// keyOf returns what a word is looked up as.
func (t *Table) keyOf(word string) vocab.Lexeme {
	if t.lower {
		word = vocab.Lower(word)
	}
	return vocab.NewLexeme(word)
}

// Row returns a word's row, if it has one.
func (t *Table) Row(word string) (row int, found bool) { return t.RowByID(t.keyOf(word).ID) }

// RowByID is [Table.Row] for a spaCy id.
func (t *Table) RowByID(id uint64) (row int, found bool) {
	if entry, _ := t.keys.find(id); entry != nil && int(entry.row) < t.matrix.rows {
		return int(entry.row), true
	}
	return 0, false
}

// Get returns a word's row, or else what its subwords make, or else the vector for unknown words.
func (t *Table) Get(word string) []float32 {
	key := t.keyOf(word)
	if _, found := t.RowByID(key.ID); found || t.subwords == nil {
		return t.GetByID(key.ID)
	}
	vector := make([]float32, t.matrix.width)
	t.subwords.composer().compose(vector, key.Text)
	return vector
}

// GetByID returns an id's row, or else the vector for unknown words. An id has no subwords.
func (t *Table) GetByID(id uint64) []float32 {
	if row, found := t.RowByID(id); found {
		return t.matrix.row(row)
	}
	return t.unknown
}

// GetAll returns a new matrix, row after row, of what [Table.Get] gives for each word.
func (t *Table) GetAll(words []string) []float32 {
	values := make([]float32, 0, len(words)*t.matrix.width)
	for _, word := range words {
		values = append(values, t.Get(word)...)
	}
	return values
}

// Unknown returns the vector for unknown words, which is zeros unless it has been set.
func (t *Table) Unknown() []float32 { return t.unknown }

// SetUnknown copies in the vector for unknown words.
func (t *Table) SetUnknown(vector []float32) error {
	if err := t.beginChange(vector); err != nil {
		return err
	}
	t.unknown = slices.Clone(vector)
	return nil
}

// Set copies a vector into a word's row, and so changes it for every key of that
// row. A new word gets a new row, after the last.
func (t *Table) Set(word string, vector []float32) error { return t.set(t.keyOf(word), vector) }

// SetByID is [Table.Set] for a spaCy id.
func (t *Table) SetByID(id uint64, vector []float32) error {
	return t.set(vocab.Lexeme{ID: id}, vector)
}

func (t *Table) set(key vocab.Lexeme, vector []float32) error {
	if err := t.beginChange(vector); err != nil {
		return err
	}
	row, found := t.RowByID(key.ID)
	if !found {
		return t.append(key, vector)
	}
	copy(t.matrix.row(row), vector)
	return t.link(key, row)
}

// Link makes a word another key of an existing row.
func (t *Table) Link(word string, row int) error {
	if row < 0 || row >= t.matrix.rows {
		return fmt.Errorf("there is no row %d among the table's %d, which count from 0", row, t.matrix.rows)
	}
	if err := t.beginChange(t.unknown); err != nil {
		return err
	}
	return t.link(t.keyOf(word), row)
}

func (t *Table) link(key vocab.Lexeme, row int) error {
	switch {
	case len(key.Text) > maxKeyBytes:
		return fmt.Errorf("the key %.40q... has %d bytes, and the limit is %d; leave it out", key.Text, len(key.Text), maxKeyBytes)
	case row >= maxRows || t.Len() >= maxRows || uint64(len(t.keys.text)) > math.MaxUint32:
		return errors.New("a table holds at most two thousand million rows, and 4 GiB of keys; keep fewer")
	}
	t.keys.put(key, row)
	return nil
}

func (t *Table) append(key vocab.Lexeme, vector []float32) error {
	err := t.link(key, t.matrix.rows)
	if err == nil {
		t.matrix.append(vector)
	}
	return err
}

func (t *Table) checkWidth(vector []float32) error {
	if len(vector) != t.matrix.width {
		return fmt.Errorf("the vector has %d dimensions, and the table %d", len(vector), t.matrix.width)
	}
	return nil
}

// beginChange checks a new vector, and gives the table memory of its own.
func (t *Table) beginChange(vector []float32) error {
	if err := t.checkWidth(vector); err != nil {
		return err
	}
	if t.subwords.isFloret() {
		return errors.New("a floret table has no rows for words, so it cannot be changed; Cut makes an ordinary one")
	}
	if t.file != nil {
		if err := t.Check(); err != nil {
			return err
		}
		t.keys = t.keys.clone()
		t.matrix = t.matrix.clone()
		t.file = nil
	}
	t.ranking.Store(nil)
	return nil
}

// Close releases the file that a native table is mapped from. Other tables hold none.
func (t *Table) Close() error {
	release := t.release
	t.release = nil
	if release == nil {
		return nil
	}
	return release()
}
