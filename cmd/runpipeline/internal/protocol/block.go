package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/row"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

const (
	blockVersion = 1
	// separator is a byte that UTF-8 never has, so that no text needs escaping.
	separator = "\xff"

	// The table of words starts again when it passes either limit, so that neither side grows with the corpus.
	maxWords, maxWordBytes = 300_000, 16_000_000
	// No word is looked up twice, so the lexicon is kept small enough for the processor's cache.
	maxLexiconWords = 1000
)

// Norms says which tokens of a block are given a norm.
type Norms int

const (
	// NoNorms gives none.
	NoNorms Norms = iota
	// TokenNorms are those that a special case or a file sets, which are all that a spaCy Doc needs.
	TokenNorms
	// AllNorms are those, and any other norm that is not the word in lower case.
	AllNorms
)

// An Encoder turns batches into blocks. A word is spelled in the first block that has it, and is
// only a number after that, so the reader has to see every block, in order.
type Encoder struct {
	language string
	table    *vocab.StringStore
	// wordNorms has, for the first words of the table, what normOf returns.
	wordNorms []uint32
	lexicon   *vocab.Lexicon
	rows      *row.Encoder

	// The block that is being made.
	words, normEnds, normPlaces, normWords []uint32
	spellings, records                     []byte
}

// NewEncoder returns an encoder with an empty table. The language is needed only for [AllNorms].
func NewEncoder(language string) *Encoder { return &Encoder{language: language} }

// Reset empties the table, so that the next block can be read alone.
func (e *Encoder) Reset() { e.table = nil }

// Append appends the block of a batch: its tokens, if it has any, and its records if they are asked for.
func (e *Encoder) Append(dst []byte, batch *document.Batch, norms Norms, withRecords bool) ([]byte, error) {
	if e.table == nil || e.table.Lexemes().Len() > maxWords || e.table.Lexemes().TextBytes() > maxWordBytes {
		e.table, e.wordNorms = vocab.NewStringStore(), e.wordNorms[:0]
	}
	known := e.table.Lexemes().Len()
	e.words, e.normEnds, e.normPlaces, e.normWords = e.words[:0], e.normEnds[:0], e.normPlaces[:0], e.normWords[:0]
	e.spellings, e.records = e.spellings[:0], e.records[:0]

	tokens := batch.Tokens()
	if tokens == nil {
		tokens = &document.Tokens{}
	} else if err := e.numberTokens(tokens, norms); err != nil {
		return dst, err
	}
	for i := known; i < e.table.Lexemes().Len(); i++ {
		e.spellings = append(append(e.spellings, e.table.Lexemes().Text(uint32(i))...), separator...)
	}
	if withRecords {
		if err := e.encodeRecords(batch); err != nil {
			return dst, err
		}
	}
	for _, count := range []int{blockVersion, known, len(tokens.Ends), len(e.words), len(e.normPlaces), len(e.spellings), len(e.records)} {
		if uint64(count) > math.MaxUint32 {
			return dst, errors.New("a batch of documents takes over 4 GB; cut them with --max-tokens")
		}
		dst = append(dst, view.Bytes([]uint32{uint32(count)})...)
	}
	for _, column := range [][]uint32{tokens.Ends, e.normEnds, e.words, e.normPlaces, e.normWords} {
		dst = append(dst, view.Bytes(column)...)
	}
	return append(append(append(dst, view.Bytes(tokens.Spaces)...), e.spellings...), e.records...), nil
}

// numberTokens fills the columns of words and norms, and adds to the table what they need.
func (e *Encoder) numberTokens(tokens *document.Tokens, norms Norms) (err error) {
	numbers := e.table.AddAll(tokens.Lexemes)
	e.words = slices.Grow(e.words, len(tokens.Words))[:len(tokens.Words)]
	for i, word := range tokens.Words {
		e.words[i] = numbers[word]
	}
	wordNorms := make([]uint32, len(numbers)) // by index in the batch's lexemes
	for i := 1; i < len(numbers) && norms == AllNorms; i++ {
		if wordNorms[i], err = e.normOf(numbers[i]); err != nil {
			return err
		}
	}
	for doc := range tokens.Ends {
		start, end := tokens.Bounds(doc)
		for i := start; i < end && norms != NoNorms; i++ {
			if norm := cmp.Or(numbers[tokens.Norms[i]], wordNorms[tokens.Words[i]]); norm != 0 {
				e.normPlaces, e.normWords = append(e.normPlaces, uint32(i-start)), append(e.normWords, norm)
			}
		}
		e.normEnds = append(e.normEnds, uint32(len(e.normPlaces)))
	}
	return nil
}

// normOf returns the number of the norm that the language gives a word of the table, or 0 if that is its lower case.
func (e *Encoder) normOf(word uint32) (uint32, error) {
	for len(e.wordNorms) <= int(word) {
		norm, err := e.unusualNorm(e.table.Lexemes().Text(uint32(len(e.wordNorms))))
		if err != nil {
			return 0, err
		}
		e.wordNorms = append(e.wordNorms, e.table.Add(norm))
	}
	return e.wordNorms[word], nil
}

// unusualNorm returns the norm that the language gives a word, or "" if that is its lower case.
func (e *Encoder) unusualNorm(word string) (_ string, err error) {
	if word == "" {
		return "", nil
	}
	if e.lexicon == nil {
		if e.lexicon, err = vocab.NewLexicon(e.language); err != nil { // rules from a file may name any language, or none
			e.lexicon, err = vocab.NewLexicon("xx")
		}
		if err != nil {
			return "", err
		}
	}
	if e.lexicon.Len() > maxLexiconWords {
		e.lexicon.Clear()
	}
	entry, err := e.lexicon.Add(word)
	if err != nil || entry.Norm() == entry.Lower() {
		return "", err
	}
	return entry.Norm(), nil
}

// encodeRecords makes a JSON array of the documents. The metadata is a field of its own, so no name in it is ever taken.
func (e *Encoder) encodeRecords(batch *document.Batch) error {
	if e.rows == nil {
		e.rows = row.NewEncoder(row.AllLabels)
	}
	e.records = append(e.records, '[')
	for i := range batch.Len() {
		if i > 0 {
			e.records = append(e.records, ", "...)
		}
		doc := batch.Doc(i)
		standoff, err := labels.Of(doc)
		if err == nil {
			e.records, err = e.rows.Append(e.records, &row.Row{Record: document.Record{ID: doc.ID(), Text: doc.Text()}, Labels: standoff})
		}
		if err != nil {
			return fmt.Errorf("document %q: %w", doc.ID(), err)
		}
		if doc.Meta() != "" {
			e.addField("meta", doc.Meta())
		}
		if standoff.HasEntities {
			e.addUnannotated(batch.Tokens(), i)
		}
	}
	e.records = append(e.records, ']')
	return nil
}

// addField adds a name, which needs no escaping, and its JSON to the last record.
func (e *Encoder) addField(name, value string) {
	e.records = e.records[:len(e.records)-len("}")]
	for _, part := range [...]string{`, "`, name, `": `, value, "}"} {
		e.records = append(e.records, part...)
	}
}

// addUnannotated lists the tokens of a document that have no ENT_IOB. Its spans cannot tell them from those outside any entity.
func (e *Encoder) addUnannotated(tokens *document.Tokens, doc int) {
	if tokens == nil || !tokens.Attrs().Has(document.EntIOB) {
		return
	}
	start, end := tokens.Bounds(doc)
	var places []string
	for place, mark := range tokens.Column(document.EntIOB)[start:end] {
		if mark == 0 {
			places = append(places, strconv.Itoa(place))
		}
	}
	if len(places) > 0 {
		e.addField("unannotated", "["+strings.Join(places, ", ")+"]")
	}
}
