package jsonl

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
)

// isSpace is Python's str.isspace, which also takes the four separators from U+001C.
func isSpace(r rune) bool { return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f' }

// addAligned adds words as the tokens of a text, as spaCy's get_words_and_spaces does: one space after a word
// belongs to it, and any other white space becomes a token. It returns where each word is, in code points.
func addAligned(b *document.Builder, text string, words []string) (offsets [][2]int, _ error) {
	offsets = make([][2]int, len(words))
	at := 0
	take := func(size int, takesSpace bool) (end int) {
		hasSpace := takesSpace && strings.HasPrefix(text[size:], " ")
		b.Add(document.Token{Text: text[:size], Space: hasSpace})
		at += utf8.RuneCountInString(text[:size])
		if end, text = at, text[size:]; hasSpace {
			at, text = at+1, text[1:]
		}
		return end
	}
	for i, word := range words {
		if word = strings.TrimFunc(word, isSpace); word == "" {
			offsets[i] = [2]int{at, at}
			continue
		}
		if gap := len(text) - len(strings.TrimLeftFunc(text, isSpace)); gap > 0 {
			take(gap, false)
		}
		if !strings.HasPrefix(text, word) {
			return nil, fmt.Errorf("token %d is %.60q, and the text goes on with %.30q at %d; make the tokens spell the text, or pass --text-key with the field of the tokens to use them alone", i+1, word, text, at)
		}
		offsets[i][0] = at
		offsets[i][1] = take(len(word), true)
	}
	if strings.TrimFunc(text, isSpace) != "" {
		return nil, fmt.Errorf("the tokens end at %d, and the text goes on with %.30q; make the tokens spell all of the text", at, text)
	} else if text != "" {
		take(len(text), false)
	}
	return offsets, nil
}
