package dataset

import (
	"cmp"
	"context"
	"iter"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// wordsMemory is how much the words of a count may hold before they are sorted into a temporary file.
const wordsMemory = 40 << 20

// A WordCount says how often a word occurs, and in how many documents.
type WordCount struct {
	Text              string
	Tokens, Documents int64
}

// WordCounts are the words of a dataset. Close them when done.
type WordCounts struct {
	Types, Tokens, Documents int64
	ranked                   wordRuns
}

// All yields the words by falling count, and then by their bytes. An error ends the sequence.
func (c *WordCounts) All() iter.Seq2[WordCount, error] { return c.ranked.merged() }

// Close removes the temporary file, if there is one.
func (c *WordCounts) Close() { c.ranked.spilled.Close() }

// CountWords counts exactly, in bounded memory: what does not fit goes through temporary files.
func (d *Dataset) CountWords(ctx context.Context) (*WordCounts, error) {
	return countWords(ctx, d.Batches(ctx), wordsMemory)
}

func countWords(ctx context.Context, batches iter.Seq2[*document.Batch, error], memory int) (*WordCounts, error) {
	byText := wordRuns{order: func(a, b WordCount) int { return strings.Compare(a.Text, b.Text) }}
	defer byText.spilled.Close()
	c := &WordCounts{ranked: wordRuns{order: func(a, b WordCount) int { return cmp.Or(cmp.Compare(b.Tokens, a.Tokens), byText.order(a, b)) }}}
	var t wordTally
	for batch, err := range batches {
		if err == nil && t.bytes > memory {
			err, t = byText.addRun(t.words), wordTally{}
		}
		if err != nil {
			return nil, err
		}
		t.add(batch)
		c.Tokens, c.Documents = c.Tokens+int64(len(batch.Tokens().Words)), c.Documents+int64(batch.Len())
	}
	err := byText.addRun(t.words)
	if err == nil {
		err = c.rank(ctx, byText.merged(), memory)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// rank adds up the counts of each word, which come together, and sorts them anew.
func (c *WordCounts) rank(ctx context.Context, counts iter.Seq2[WordCount, error], memory int) error {
	var words []WordCount
	bytes := 0
	for count, err := range counts {
		if last := len(words) - 1; last >= 0 && words[last].Text == count.Text {
			words[last].Tokens, words[last].Documents = words[last].Tokens+count.Tokens, words[last].Documents+count.Documents
			continue
		}
		if err == nil && bytes > memory {
			err, words, bytes = cmp.Or(ctx.Err(), c.ranked.addRun(words)), words[:0], 0
		}
		if err != nil {
			return err
		}
		words, bytes, c.Types = append(words, count), bytes+bytesPerWordCount+len(count.Text), c.Types+1
	}
	return c.ranked.addRun(words)
}

const bytesPerWordCount = 80

// A wordTally counts whole documents, so that those of two tallies can be added.
type wordTally struct {
	strings *vocab.StringStore
	words   []WordCount // by index in strings, less 1
	lastDoc []int64     // likewise
	docs    int64
	bytes   int
}

func (t *wordTally) add(batch *document.Batch) {
	if t.strings == nil {
		t.strings = vocab.NewStringStore()
	}
	tokens := batch.Tokens()
	indexes := t.strings.IndexAll(tokens.Lexemes)
	for doc := range batch.Len() {
		t.docs++
		start, end := tokens.Bounds(doc)
		for _, word := range tokens.Words[start:end] {
			if indexes[word] == 0 {
				indexes[word] = t.enter(tokens.Lexemes.At(word))
			}
			i := indexes[word] - 1
			if t.words[i].Tokens++; t.lastDoc[i] != t.docs {
				t.words[i].Documents, t.lastDoc[i] = t.words[i].Documents+1, t.docs
			}
		}
	}
}

func (t *wordTally) enter(word vocab.Lexeme) uint32 {
	index := t.strings.AddLexeme(word)
	if int(index) > len(t.words) {
		t.words, t.lastDoc = append(t.words, WordCount{Text: strings.Clone(word.Text)}), append(t.lastDoc, 0)
		t.bytes += bytesPerWordCount + 2*len(word.Text)
	}
	return index
}
