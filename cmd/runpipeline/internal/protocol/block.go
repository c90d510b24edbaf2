package protocol

import (
	"errors"
	"fmt"
	"math"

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
	// wordNorms has, for the words of the table that have been asked about, the number of their norm, or usualNorm.
	wordNorms []uint32
	lexicon   *vocab.Lexicon
	rows      *row.Encoder

	// The block that is being made.
	numbers                                []uint32 // by index in the batch's lexemes; 0 until it is needed
	words, normEnds, normPlaces, normWords []uint32
	spellings, records                     []byte
}

// usualNorm stands for the word in lower case.
const usualNorm = math.MaxUint32

// NewEncoder returns an encoder with an empty table. The language is needed only for [AllNorms].
func NewEncoder(language string) *Encoder { return &Encoder{language: language} }

// Reset empties the table, so that the next block can be read alone.
func (e *Encoder) Reset() { e.table = nil }

// Append appends the block of a batch: its tokens, if it has any, and its records if they are asked for.
func (e *Encoder) Append(dst []byte, batch *document.Batch, norms Norms, withRecords bool) ([]byte, error) {
	if e.table == nil || e.table.Lexemes().Len() > maxWords || e.table.Lexemes().TextBytes() > maxWordBytes {
		e.table, e.wordNorms, e.lexicon = vocab.NewStringStore(), e.wordNorms[:0], nil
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
	e.numbers = append(e.numbers[:0], make([]uint32, tokens.Lexemes.Len())...)
	number := func(index uint32) uint32 {
		if e.numbers[index] == 0 {
			e.numbers[index] = e.table.AddLexeme(tokens.Lexemes.At(index))
		}
		return e.numbers[index]
	}
	for doc := range tokens.Ends {
		start, end := tokens.Bounds(doc)
		for i := start; i < end; i++ {
			word, norm := number(tokens.Words[i]), uint32(usualNorm)
			e.words = append(e.words, word)
			if norms != NoNorms && tokens.Norms[i] != 0 {
				norm = number(tokens.Norms[i])
			} else if norms == AllNorms {
				if norm, err = e.normOf(word); err != nil {
					return err
				}
			}
			if norm != usualNorm {
				e.normPlaces, e.normWords = append(e.normPlaces, uint32(i-start)), append(e.normWords, norm)
			}
		}
		e.normEnds = append(e.normEnds, uint32(len(e.normPlaces)))
	}
	return nil
}

// normOf returns the number of the norm that the language gives a word of the table, or usualNorm.
func (e *Encoder) normOf(word uint32) (norm uint32, err error) {
	if int(word) < len(e.wordNorms) && e.wordNorms[word] != 0 {
		return e.wordNorms[word], nil
	}
	if e.lexicon == nil {
		if e.lexicon, err = vocab.NewLexicon(e.language); err != nil { // rules from a file may name any language, or none
			e.lexicon, err = vocab.NewLexicon("xx")
		}
		if err != nil {
			return 0, err
		}
	}
	entry, err := e.lexicon.Add(e.table.Lexemes().Text(word))
	if err != nil {
		return 0, err
	}
	norm = usualNorm
	if text := entry.Norm(); text != entry.Lower() {
		norm = e.table.Add(text)
	}
	e.wordNorms = append(e.wordNorms, make([]uint32, max(0, int(word)+1-len(e.wordNorms)))...)
	e.wordNorms[word] = norm
	return norm, nil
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
			unclosed := e.records[:len(e.records)-1]
			e.records = append(append(append(unclosed, `, "meta": `...), doc.Meta()...), '}')
		}
	}
	e.records = append(e.records, ']')
	return nil
}
