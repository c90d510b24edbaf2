package export

import (
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/match"
	"github.com/corpuspack/corpuspack/vocab"
)

// wordLines is the form words: a document or a sentence on each line, with a space between its words.
type wordLines struct {
	details *TokenDetails
	lexemes *vocab.Lexemes
	words   []string // by index in lexemes, as they are printed
}

func (w *wordLines) append(dst []byte, doc document.Doc) ([]byte, error) {
	batch, index := doc.Batch()
	tokens := batch.Tokens()
	if w.lexemes != tokens.Lexemes {
		w.spell(tokens.Lexemes)
	}
	starts := tokens.Column(document.SentStart)
	first, end := tokens.Bounds(index)
	separator := "" // what is due before the next word
	for i := first; i < end; i++ {
		if w.details.Sentences && separator != "" && starts != nil && starts[i] == 1 {
			separator = "\n"
		}
		if word := w.words[tokens.Words[i]]; word != "" {
			dst = append(append(dst, separator...), word...)
			separator = " "
		}
	}
	return dst, nil
}

// spell works out how each lexeme is printed. White space is dropped, but inside a token it becomes an underscore,
// because a reader would split the token there.
func (w *wordLines) spell(lexemes *vocab.Lexemes) {
	w.lexemes = lexemes
	w.words = w.words[:0]
	for i := range lexemes.Len() {
		word := lexemes.Text(uint32(i))
		if strings.ContainsFunc(word, match.IsSpace) {
			word = strings.Join(strings.FieldsFunc(word, match.IsSpace), "_")
		}
		if w.details.Lower {
			word = vocab.Lower(word)
		}
		w.words = append(w.words, word)
	}
}
