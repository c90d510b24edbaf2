package tokenizer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/match"
)

// terminators are the characters that end a sentence by default in spaCy.
const terminators = "!.?\u0589\u061F\u06D4\u0700\u0701\u0702\u07F9\u0964\u0965\u104A\u104B\u1362\u1367\u1368\u166E\u1735\u1736" +
	"\u1803\u1809\u1944\u1945\u1AA8\u1AA9\u1AAA\u1AAB\u1B5A\u1B5B\u1B5E\u1B5F\u1C3B\u1C3C\u1C7E\u1C7F\u203C\u203D\u2047\u2048\u2049" +
	"\u2E2E\u2E3C\u3002\uA4FF\uA60E\uA60F\uA6F3\uA6F7\uA876\uA877\uA8CE\uA8CF\uA92F\uA9C8\uA9C9\uAA5D\uAA5E\uAA5F\uAAF0\uAAF1\uABEB" +
	"\uFE52\uFE56\uFE57\uFF01\uFF0E\uFF1F\uFF61\U00010A56\U00010A57\U00011047\U00011048\U000110BE\U000110BF\U000110C0\U000110C1" +
	"\U00011141\U00011142\U00011143\U000111C5\U000111C6\U000111CD\U000111DE\U000111DF\U00011238\U00011239\U0001123B\U0001123C" +
	"\U000112A9\U0001144B\U0001144C\U000115C2\U000115C3\U000115C9\U000115CA\U000115CB\U000115CC\U000115CD\U000115CE\U000115CF" +
	"\U000115D0\U000115D1\U000115D2\U000115D3\U000115D4\U000115D5\U000115D6\U000115D7\U00011641\U00011642\U0001173C\U0001173D" +
	"\U0001173E\U00011A42\U00011A43\U00011A9B\U00011A9C\U00011C41\U00011C42\U00016A6E\U00016A6F\U00016AF5\U00016B37\U00016B38" +
	"\U00016B44\U0001BC9F\U0001DA88"

var isPunct = match.In(unicode.P)

// What a word does to a sentence.
const (
	ordinary = iota
	punctuation
	terminator
)

// MarkSentences returns a batch of the same tokenized documents, with SENT_START as spaCy's
// Sentencizer sets it: after a terminator, the next token that is not punctuation
// starts a sentence. Tokens that have a value already keep it.
func MarkSentences(batch *document.Batch) (*document.Batch, error) {
	if err := batch.CheckTokens(); err != nil {
		return nil, err
	}
	t := batch.Tokens()
	kinds := make([]uint8, t.Lexemes.Len())
	for i := 1; i < len(kinds); i++ {
		if text := t.Lexemes.Text(uint32(i)); utf8.RuneCountInString(text) == 1 && strings.Contains(terminators, text) {
			kinds[i] = terminator
		} else if strings.TrimLeftFunc(text, isPunct) == "" {
			kinds[i] = punctuation
		}
	}
	const starts, continues = 1, 1<<32 - 1
	column := slices.Clone(t.Column(document.SentStart))
	if column == nil {
		column = make([]uint32, len(t.Words))
	}
	for doc := range batch.Len() {
		first, end := t.Bounds(doc)
		ended := false
		for i := first; i < end; i++ {
			kind, value := kinds[t.Words[i]], uint32(continues)
			if i == first || ended && kind == ordinary {
				value, ended = starts, false
			}
			ended = ended || kind == terminator
			if column[i] == 0 {
				column[i] = value
			}
		}
	}
	return batch.WithColumn(document.SentStart, column), nil
}
