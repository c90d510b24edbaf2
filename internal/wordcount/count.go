package wordcount

import (
	"context"
	"iter"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// Batches are tokenized documents in order. An error ends the sequence.
type Batches = iter.Seq2[*document.Batch, error]

// Totals are the size of what was counted.
type Totals struct{ Tokens, Documents int64 }

// Count ranks the words of some batches.
func Count(ctx context.Context, batches Batches) (*Ranking, Totals, error) {
	counter := NewCounter()
	defer counter.Close()
	totals, err := counter.addBatches(batches, func(*document.Batch) error { return nil })
	if err != nil {
		return nil, totals, err
	}
	ranking, err := counter.Rank(ctx)
	return ranking, totals, err
}

// addBatches counts the words of each batch, and then gives the batch to another function.
func (c *Counter) addBatches(batches Batches, then func(*document.Batch) error) (totals Totals, _ error) {
	tally := c.NewTally()
	for batch, err := range batches {
		if err == nil {
			err = tally.Add(batch, totals.Tokens)
		}
		if err == nil {
			err = then(batch)
		}
		if err != nil {
			return totals, err
		}
		totals.Tokens += int64(len(batch.Tokens().Words))
		totals.Documents += int64(batch.Len())
	}
	return totals, tally.Flush()
}

// Lower yields the batches with their words in lower case, as spaCy's LOWER has them. The texts stay as they
// are, so the result is only fit for counting.
func Lower(batches Batches) Batches {
	return func(yield func(*document.Batch, error) bool) {
		for batch, err := range batches {
			if err == nil {
				tokens := *batch.Tokens()
				tokens.Lexemes = lowerLexemes(tokens.Lexemes)
				batch = batch.WithTokens(&tokens)
			}
			if !yield(batch, err) {
				return
			}
		}
	}
}

func lowerLexemes(lexemes *vocab.Lexemes) *vocab.Lexemes {
	lowered := vocab.NewLexemes(lexemes.Len())
	for i := 1; i < lexemes.Len(); i++ {
		lexeme := lexemes.At(uint32(i))
		if lower := vocab.Lower(lexeme.Text); lower != lexeme.Text {
			lexeme = vocab.NewLexeme(lower)
		}
		lowered.Append(lexeme)
	}
	return lowered
}
