package read

import (
	"context"
	"iter"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
)

// A Need says what a [Visitor] looks at. The focus counts only with [document.WordsOnly].
type Need struct {
	Detail document.Detail
	Focus  format.Focus
}

// A Visitor yields what it finds in a batch, which it must not keep.
type Visitor[T any] func(*document.Batch) iter.Seq2[T, error]

// A Finding is a value of a [Visitor], or else the end of a batch.
type Finding[T any] struct {
	Value T
	// EndsBatch is the number of documents in the batch that has ended, or 0 if this is a value.
	EndsBatch int
}

// waitingFindings is how many findings a worker may queue. It is enough for a worker that finds little to read a whole shard ahead.
const waitingFindings = 128

// Visit gives each batch of some shards to a visitor, on up to so many cores, and yields the findings in order. An error ends the sequence.
func Visit[T any](ctx context.Context, files []ShardFile, need Need, workers int, visit Visitor[T]) iter.Seq2[Finding[T], error] {
	shardsAtOnce, workersEach := divideWorkers(ctx, files, workers)
	shards := make([]iter.Seq2[Finding[T], error], len(files))
	for i, file := range files {
		shards[i] = readWhole(ctx, file, func(r format.Reader) iter.Seq2[Finding[T], error] {
			return eachInOrder(visitedParts(r, need, visit), workersEach, waitingFindings)
		})
	}
	return inOrder(shards, shardsAtOnce, waitingFindings)
}

// visitedParts yields consecutive sequences of a shard's findings, which may be read at the same time.
func visitedParts[T any](r format.Reader, need Need, visit Visitor[T]) iter.Seq[iter.Seq2[Finding[T], error]] {
	return func(yield func(iter.Seq2[Finding[T], error]) bool) {
		var parts []batchSeq
		if lender, lends := r.(format.WordLender); lends && need.Detail == document.WordsOnly {
			parts = lender.WordParts(need.Focus)
		} else if divisible, hasParts := r.(format.PartReader); hasParts {
			parts = divisible.Parts(need.Detail)
		} else {
			for batch, err := range format.Skim(r, need.Detail) {
				if !yield(visit.each(func(yield func(*document.Batch, error) bool) { yield(batch, err) })) {
					return
				}
			}
		}
		for _, part := range parts {
			if !yield(visit.each(part)) {
				return
			}
		}
	}
}

func (visit Visitor[T]) each(batches batchSeq) iter.Seq2[Finding[T], error] {
	return func(yield func(Finding[T], error) bool) {
		for batch, err := range batches {
			if err != nil {
				yield(Finding[T]{}, err)
				return
			} else if batch.Len() == 0 {
				continue
			}
			for value, err := range visit(batch) {
				if !yield(Finding[T]{Value: value}, err) || err != nil {
					return
				}
			}
			if !yield(Finding[T]{EndsBatch: batch.Len()}, nil) {
				return
			}
		}
	}
}
