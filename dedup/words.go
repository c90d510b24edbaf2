package dedup

import (
	"iter"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/view"
)

// A Tokenizer divides normalized texts into words. A *tokenizer.Tokenizer is one, and gives datatrove's words.
// A text that it fails on is divided at its spaces.
type Tokenizer interface {
	TokenizeBatch(*document.Batch) (*document.Batch, error)
}

// words are those of a normalized text, each followed by one space, so that any n-gram is a slice of them.
type words struct {
	text   []byte
	starts []int // of each word, and then the end of the text
}

func (w *words) reset() { w.text, w.starts = w.text[:0], append(w.starts[:0], 0) }

// add passes over a token that is white space.
func (w *words) add(token string) {
	if token[0] != ' ' {
		w.text = append(append(w.text, token...), ' ')
		w.starts = append(w.starts, len(w.text))
	}
}

func (w *words) len() int { return len(w.starts) - 1 }

// ngrams returns how many runs of n words there are.
func (w *words) ngrams(n int) int { return max(w.len()-n+1, 0) }

// hash returns the XXH64 of n words from the first on, with spaces between them.
func (w *words) hash(first, n int) uint64 {
	return xxhash.Sum64(w.text[w.starts[first] : w.starts[first+n]-1])
}

// wordsOf yields the index and the words of each document. The words are valid until the next document.
// The document's own tokens will not do, since normalizing changes where tokens end.
func wordsOf(t Tokenizer, batch *document.Batch) iter.Seq2[int, *words] {
	return func(yield func(int, *words) bool) {
		normalized := normalizeBatch(batch)
		tokenized, err := t.TokenizeBatch(normalized)
		var w words
		for i := range batch.Len() {
			w.reset()
			if err == nil {
				w.addTokens(tokenized.Tokens(), i)
			} else {
				w.addAlone(t, normalized.Doc(i))
			}
			if !yield(i, &w) {
				return
			}
		}
	}
}

func normalizeBatch(batch *document.Batch) *document.Batch {
	normalized := &document.Batch{}
	normalized.Grow(batch.TextBytes())
	var text []byte
	for doc := range batch.Docs() {
		text = appendNormalized(text[:0], doc.Text())
		normalized.Append(document.Record{Text: view.String(text)})
	}
	return normalized
}

func (w *words) addTokens(tokens *document.Tokens, doc int) {
	start, end := tokens.Bounds(doc)
	for _, word := range tokens.Words[start:end] {
		w.add(tokens.Lexemes.Text(word))
	}
}

// addAlone is for a batch that could not be tokenized, so that one document's words do not depend on the others.
func (w *words) addAlone(t Tokenizer, normalized document.Doc) {
	if alone, err := t.TokenizeBatch(document.NewBatch(normalized.Record())); err == nil {
		w.addTokens(alone.Tokens(), 0)
		return
	}
	for word := range strings.FieldsSeq(normalized.Text()) {
		w.add(word)
	}
}
