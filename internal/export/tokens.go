package export

import (
	"strconv"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
)

// TokenDetails say what the form tokens prints besides tokens and spaces.
type TokenDetails struct {
	Offsets, Sentences, Explain bool
	// Lower is for the form words, to which Sentences means a line for each.
	Lower bool
	// Rules has, for Explain, a name for each token of the batch that is being printed.
	Rules []string
}

func (d *TokenDetails) append(dst []byte, doc document.Doc) ([]byte, error) {
	dst = quote(append(dst, `{"id": `...), doc.ID())
	dst = appendList(dst, "tokens", doc, func(dst []byte, _ int, t document.Token) []byte { return quote(dst, t.Text) })
	dst = appendList(dst, "spaces", doc, func(dst []byte, _ int, t document.Token) []byte { return strconv.AppendBool(dst, t.Space) })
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
		batch, index := doc.Batch()
		first, _ := batch.Tokens().Bounds(index)
		dst = appendList(dst, "rules", doc, func(dst []byte, i int, _ document.Token) []byte { return quote(dst, d.Rules[first+i]) })
	}
	return append(dst, '}'), nil
}

type tokenValue func(dst []byte, i int, token document.Token) []byte

func appendList(dst []byte, key string, doc document.Doc, value tokenValue) []byte {
	dst = append(quote(separate(dst, true), key), ": ["...)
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
