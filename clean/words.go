package clean

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// A word has what the filters need to know about a token, stripped of white space. If nothing is left, chars is 0 and
// the token is not a word.
type word struct {
	chars uint32
	// isReal means that it has a character besides datatrove's punctuation.
	isReal, hasLetter bool
	hash              wordHash
}

func describe(token string) word {
	text := strip(token)
	w := word{hash: hashWord(text)}
	for _, r := range text {
		w.chars++
		if r < utf8.RuneSelf {
			w.isReal = w.isReal || !asciiPunctuation[r]
			w.hasLetter = w.hasLetter || 'a' <= r|0x20 && r|0x20 <= 'z'
		} else if !w.hasLetter && isLetter(r) {
			w.isReal, w.hasLetter = true, true
		} else if !w.isReal {
			w.isReal = !punctuation[r]
		}
	}
	return w
}

// tokenized is some texts that were tokenized together.
type tokenized struct {
	batch *document.Batch
	// These are made when first needed.
	described      []word   // by lexeme
	sentenceStarts []uint32 // by token: 1 if it starts a sentence
}

// tokenize gives tokens to the documents that lack them. It returns the documents, less any that the tokenizer has
// failed on.
func (w *workspace) tokenize(docs []*candidate) []*candidate {
	lacking := slices.DeleteFunc(slices.Clone(docs), func(doc *candidate) bool { return doc.source != nil })
	if len(lacking) == 0 || w.tokenizeTogether(lacking) == nil {
		return docs
	}
	for i, doc := range lacking {
		err := w.tokenizeTogether(lacking[i : i+1])
		doc.Err = cmp.Or(errors.Unwrap(err), err) // without the id, which a copy lacks
	}
	return slices.DeleteFunc(slices.Clone(docs), func(doc *candidate) bool { return doc.Err != nil })
}

// batchOf returns a batch of the documents' texts. If those are exactly the texts of the workspace's batch, it returns
// that and copies nothing.
func (w *workspace) batchOf(docs []*candidate) *document.Batch {
	isSame, bytes := len(docs) == w.batch.Len(), 0
	for i, doc := range docs {
		isSame, bytes = isSame && doc.Text == w.batch.Doc(i).Text(), bytes+len(doc.Text)
	}
	if isSame {
		return w.batch
	}
	batch := document.NewBatch()
	batch.Grow(bytes)
	for _, doc := range docs {
		batch.Append(document.Record{Text: doc.Text})
	}
	return batch
}

func (w *workspace) tokenizeTogether(docs []*candidate) error {
	batch, err := w.tokenizer.TokenizeBatch(w.batchOf(docs))
	if err != nil {
		return err
	}
	source := &tokenized{batch: batch}
	for i, doc := range docs {
		doc.source, doc.index = source, i
	}
	return nil
}

// words are the tokens of one document. Those whose description has no characters are to be passed over.
type words struct {
	tokens    []uint32
	described []word
	columns   *document.Tokens
}

// words returns the words of a document, which must have tokens.
func (doc *candidate) words() words {
	source, columns := doc.source, doc.source.batch.Tokens()
	if source.described == nil {
		source.described = make([]word, columns.Lexemes.Len())
		for i := range source.described {
			source.described[i] = describe(columns.Lexemes.Text(uint32(i)))
		}
	}
	start, end := columns.Bounds(doc.index)
	return words{columns.Words[start:end], source.described, columns}
}

// texts yields the words themselves.
func (ws words) texts() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, token := range ws.tokens {
			if ws.described[token].chars > 0 && !yield(strip(ws.columns.Lexemes.Text(token))) {
				return
			}
		}
	}
}

// sentences divides the text of a document that has tokens where spaCy's Sentencizer starts a sentence. Even an empty text has one.
func (doc *candidate) sentences() iter.Seq[string] {
	source, columns := doc.source, doc.source.batch.Tokens()
	if source.sentenceStarts == nil {
		marked, err := tokenizer.MarkSentences(source.batch)
		if doc.Err = err; err != nil {
			return slices.Values([]string(nil))
		}
		source.sentenceStarts = marked.Tokens().Column(document.SentStart)
	}
	return func(yield func(string) bool) {
		first, last := columns.Bounds(doc.index)
		start, end := 0, 0
		for i := first; i < last; i++ {
			if i > first && source.sentenceStarts[i] == 1 {
				if !yield(doc.Text[start:end]) {
					return
				}
				start = end
			}
			end += len(columns.Lexemes.Text(columns.Words[i]))
			if columns.Spaces[i] {
				end++
			}
		}
		yield(doc.Text[start:])
	}
}
