package dataset

import (
	"context"
	"iter"
	"runtime"

	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
)

// A Need says how much of each document [Visit] has to give. The zero value is all of it.
type Need struct {
	Detail document.Detail
	// Focus, with [document.WordsOnly], lets packs leave out the tokens that are far from a phrase.
	Focus huffman.Focus
}

// A Finding is a value that [Visit] got from a batch.
type Finding[T any] struct {
	Value T
	// First is the index in the dataset of the batch's first document.
	First int64
}

// Visit is the fastest way to search a dataset's tokens. It calls visit for each batch, on every core, and yields the values
// in the order of the documents. A batch has at least what is needed, and is valid only until its sequence ends.
// An error ends the sequence. Once that has ended, for any reason, no call of visit is still running.
func Visit[T any](ctx context.Context, d *Dataset, need Need, visit func(*document.Batch) iter.Seq2[T, error]) iter.Seq2[Finding[T], error] {
	return func(yield func(Finding[T], error) bool) {
		var first int64
		for found, err := range read.Visit(ctx, d.found.Shards, read.Need(need), runtime.GOMAXPROCS(0), visit) {
			first += int64(found.EndsBatch)
			if found.EndsBatch == 0 && !yield(Finding[T]{found.Value, first}, err) {
				return
			}
		}
	}
}
