package export

import (
	"strconv"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/row"
	"github.com/corpuspack/corpuspack/vocab"
)

// TokenDetails say what a form prints. The first three are for the form tokens.
type TokenDetails struct {
	Offsets, Sentences, Explain bool
	// Lower is for the form words, to which Sentences means a line for each.
	Lower bool
	// Labels is for the form jsonl, which then has categories, entities and spans.
	Labels bool
	// Rules has, for Explain, a name for each token of the batch that is being printed.
	Rules []string

	quoted quotedWords
}

// quotedWords are the lexemes of one batch as JSON strings, so that each is escaped once.
type quotedWords struct {
	of     *vocab.Lexemes
	text   []byte
	starts []int
}

func (q *quotedWords) fill(lexemes *vocab.Lexemes) {
	if q.of == lexemes {
		return
	}
	q.of = lexemes
	q.text = q.text[:0]
	q.starts = append(q.starts[:0], 0)
	for i := range lexemes.Len() {
		q.text = row.Quote(q.text, lexemes.Text(uint32(i)))
		q.starts = append(q.starts, len(q.text))
	}
}

func (q *quotedWords) at(word uint32) []byte { return q.text[q.starts[word]:q.starts[word+1]] }

func (d *TokenDetails) append(dst []byte, doc document.Doc) ([]byte, error) {
	dst = row.Quote(append(dst, `{"id": `...), doc.ID())
	batch, index := doc.Batch()
	tokens := batch.Tokens()
	first, end := tokens.Bounds(index)
	d.quoted.fill(tokens.Lexemes)
	dst = append(dst, `, "tokens": [`...)
	for i, word := range tokens.Words[first:end] {
		dst = append(separate(dst, i > 0), d.quoted.at(word)...)
	}
	dst = append(dst, `], "spaces": [`...)
	for i, space := range tokens.Spaces[first:end] {
		dst = strconv.AppendBool(separate(dst, i > 0), space)
	}
	dst = append(dst, ']')
	if d.Offsets {
		dst = appendList(dst, "offsets", doc, offsets(utf8.RuneCountInString))
		dst = appendList(dst, "byte_offsets", doc, offsets(func(text string) int { return len(text) }))
	}
	if d.Sentences {
		dst = appendList(dst, "sent_starts", doc, func(dst []byte, i int, _ document.Token) []byte {
			return strconv.AppendBool(dst, doc.Number(document.SentStart, i) == 1)
		})
	}
	if d.Explain {
		dst = appendList(dst, "rules", doc, func(dst []byte, i int, _ document.Token) []byte { return row.Quote(dst, d.Rules[first+i]) })
	}
	return append(dst, '}'), nil
}

type tokenValue func(dst []byte, i int, token document.Token) []byte

func appendList(dst []byte, key string, doc document.Doc, value tokenValue) []byte {
	dst = append(row.Quote(separate(dst, true), key), ": ["...)
	for i, token := range doc.Tokens() {
		dst = value(separate(dst, i > 0), i, token)
	}
	return append(dst, ']')
}

// offsets gives each token's start and end, by a measure of length.
func offsets(length func(string) int) tokenValue {
	at := int64(0)
	return func(dst []byte, _ int, token document.Token) []byte {
		dst = strconv.AppendInt(append(dst, '['), at, 10)
		at += int64(length(token.Text))
		dst = append(strconv.AppendInt(separate(dst, true), at, 10), ']')
		if token.Space {
			at++
		}
		return dst
	}
}

func separate(dst []byte, needed bool) []byte {
	if needed {
		return append(dst, ", "...)
	}
	return dst
}
