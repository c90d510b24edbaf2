package read

import (
	"cmp"
	"context"
	"iter"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
)

// Batches checks the shard against its manifest, and then yields its documents. An error ends the sequence.
// Its batches end in the same places in every release, since a job that takes the shard as input resumes by its batches.
func (f ShardFile) Batches(ctx context.Context) iter.Seq2[*document.Batch, error] {
	return readWhole(ctx, f, format.Reader.Batches)
}

// Scan is [ShardFile.Batches] for a reader that may need less, and does not mind where a batch ends. It uses up to so many cores.
func (f ShardFile) Scan(ctx context.Context, detail document.Detail, workers int) iter.Seq2[*document.Batch, error] {
	return readWhole(ctx, f, func(r format.Reader) batchSeq {
		if divisible, ok := r.(format.PartReader); ok {
			return inOrder(divisible.Parts(detail), workers, 1)
		}
		return format.Skim(r, detail)
	})
}

// readWhole opens and checks a shard, yields what read makes of it, and closes it.
func readWhole[T any](ctx context.Context, f ShardFile, read func(format.Reader) iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		s, err := f.Open(ctx, Whole)
		if err != nil {
			yield(*new(T), err)
			return
		}
		defer func() { _ = s.Close() }()
		checked(ctx, s, read(s.reader))(yield)
	}
}

// checked compares a shard with its manifest before any of it is read, and names it in an error.
func checked[T any](ctx context.Context, s *OpenedShard, values iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if err := s.checkChecksum(); err != nil {
			yield(*new(T), err)
			return
		}
		for value, err := range values {
			if err = cmp.Or(ctx.Err(), s.WithPath(err)); err != nil {
				yield(*new(T), err)
				return
			}
			if !yield(value, nil) {
				return
			}
		}
	}
}

// Count returns the shard's counts. Without an index, it has to read every document.
func (f ShardFile) Count(ctx context.Context) (counts format.Counts, err error) {
	err = f.With(ctx, StartOnly, func(s *OpenedShard) (err error) {
		if s.Indexed != nil {
			counts = s.Indexed.Counts()
		} else {
			counts, err = countBatches(f.Batches(ctx))
		}
		return err
	})
	return counts, err
}

func countBatches(batches iter.Seq2[*document.Batch, error]) (counts format.Counts, _ error) {
	for batch, err := range batches {
		if err != nil {
			return counts, err
		}
		counts.Add(format.Count(batch))
	}
	return counts, nil
}
