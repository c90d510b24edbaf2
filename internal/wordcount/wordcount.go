// Package wordcount counts words exactly, in bounded memory: what does not fit is sorted in temporary files.
package wordcount

import (
	"cmp"
	"context"
	"iter"
	"strings"
)

const (
	defaultMemory = 40 << 20
	// bytesPerWord is about what a counted word takes besides its text.
	bytesPerWord = 80
)

// A Word is a word type, with how often it occurs and in how many documents.
type Word struct {
	Text              string
	Tokens, Documents int64
	// First is the earliest of its places, as they were given to [Tally.Add].
	First int64
}

func byText(a, b Word) int { return strings.Compare(a.Text, b.Text) }

// ByRank orders words by falling count, and then by their bytes.
func ByRank(a, b Word) int {
	if a.Tokens != b.Tokens {
		return cmp.Compare(b.Tokens, a.Tokens)
	}
	return byText(a, b)
}

// A Counter adds up its tallies, each of which may serve another goroutine. Close it when done.
type Counter struct {
	memory int // for each tally, and for ranking
	runs   runs
}

// NewCounter returns an empty counter.
func NewCounter() *Counter { return &Counter{memory: defaultMemory, runs: runs{order: byText}} }

// Close removes the temporary file, if there is one.
func (c *Counter) Close() { c.runs.spilled.Close() }

// Words yields each word of the flushed tallies once, in the order of their bytes. An error ends the sequence.
func (c *Counter) Words(ctx context.Context) iter.Seq2[Word, error] {
	return func(yield func(Word, error) bool) {
		var sum Word
		for word, err := range c.runs.merged() {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				yield(Word{}, err)
				return
			}
			if word.Text == sum.Text {
				sum.Tokens += word.Tokens
				sum.Documents += word.Documents
				sum.First = min(sum.First, word.First)
				continue
			}
			if sum.Tokens > 0 && !yield(sum, nil) {
				return
			}
			sum = word
		}
		if sum.Tokens > 0 {
			yield(sum, nil)
		}
	}
}

// A Ranking has words in the order of [ByRank]. Close it when done.
type Ranking struct {
	Types int64
	runs  runs
}

// All yields the words. An error ends the sequence.
func (r *Ranking) All() iter.Seq2[Word, error] { return r.runs.merged() }

// Close removes the temporary file, if there is one.
func (r *Ranking) Close() { r.runs.spilled.Close() }

// Rank sorts the words of the flushed tallies.
func (c *Counter) Rank(ctx context.Context) (_ *Ranking, err error) {
	r := &Ranking{runs: runs{order: ByRank}}
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	var words []Word
	bytes := 0
	for word, err := range c.Words(ctx) {
		if err == nil && bytes > c.memory {
			err = r.runs.add(words)
			words, bytes = words[:0], 0
		}
		if err != nil {
			return nil, err
		}
		words = append(words, word)
		bytes += bytesPerWord + len(word.Text)
		r.Types++
	}
	return r, r.runs.add(words)
}
