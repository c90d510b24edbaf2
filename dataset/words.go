package dataset

import (
	"context"
	"iter"
	"runtime"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/wordcount"
)

// A WordCount says how often a word occurs, and in how many documents.
type WordCount struct {
	Text              string
	Tokens, Documents int64
}

// WordCounts are the words of a dataset. Close them when done.
type WordCounts struct {
	Types, Tokens, Documents int64
	ranking                  *wordcount.Ranking
}

// All yields the words by falling count, and then by their bytes. An error ends the sequence.
func (c *WordCounts) All() iter.Seq2[WordCount, error] {
	return func(yield func(WordCount, error) bool) {
		for word, err := range c.ranking.All() {
			if !yield(WordCount{word.Text, word.Tokens, word.Documents}, err) {
				return
			}
		}
	}
}

// Close removes the temporary file, if there is one.
func (c *WordCounts) Close() { c.ranking.Close() }

// CountWords counts exactly, in bounded memory: what does not fit goes through temporary files.
// For shards without tokens, the error is [ErrNoTokens].
func (d *Dataset) CountWords(ctx context.Context) (*WordCounts, error) {
	if err := d.CheckTokens(ctx); err != nil {
		return nil, err
	}
	ranking, totals, err := wordcount.Count(ctx, d.batchesOf(ctx, d.found.Shards, document.WordsOnly, runtime.GOMAXPROCS(0)))
	if err != nil {
		return nil, err
	}
	return &WordCounts{ranking.Types, totals.Tokens, totals.Documents, ranking}, nil
}
