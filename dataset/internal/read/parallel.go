package read

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
)

type batchSeq = iter.Seq2[*document.Batch, error]

// divideWorkers says how many shards to read at once, and with how many workers each.
// Reading a shard that has no parts keeps only one core busy, so several of those are read at once.
func divideWorkers(ctx context.Context, files []ShardFile, workers int) (shardsAtOnce, workersEach int) {
	shardsAtOnce = min(workers, len(files))
	if shardsAtOnce <= 1 || files[0].hasParts(ctx) {
		return 1, workers
	}
	return shardsAtOnce, (workers + shardsAtOnce - 1) / shardsAtOnce
}

func (f ShardFile) hasParts(ctx context.Context) (hasParts bool) {
	_ = f.With(ctx, StartOnly, func(s *OpenedShard) error { // reading it meets any fault again
		_, hasParts = s.reader.(format.PartReader)
		return nil
	})
	return hasParts
}

// inOrder yields the values of consecutive parts, while workers read the next parts ahead.
// Waiting is how many values each worker may queue. When the sequence ends, they have all stopped.
func inOrder[T any](parts []iter.Seq2[T, error], workers, waiting int) iter.Seq2[T, error] {
	return eachInOrder(slices.Values(parts), workers, waiting)
}

// eachInOrder is [inOrder] for parts that are found as they are needed.
func eachInOrder[T any](parts iter.Seq[iter.Seq2[T, error]], workers, waiting int) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var running sync.WaitGroup
		stop := make(chan struct{})
		defer running.Wait()
		defer close(stop)
		var begun []iter.Seq2[T, error]
		finishFirst := func() bool {
			for value, err := range begun[0] {
				if !yield(value, err) || err != nil {
					return false
				}
			}
			begun = slices.Delete(begun, 0, 1)
			return true
		}
		for part := range parts {
			if workers > 1 {
				part = runAhead(part, waiting, &running, stop)
			}
			if begun = append(begun, part); (workers <= 1 || len(begun) > workers) && !finishFirst() {
				return
			}
		}
		for len(begun) > 0 {
			if !finishFirst() {
				return
			}
		}
	}
}

// runAhead starts a goroutine that reads a sequence until stop is closed, and returns the sequence of what that has read.
func runAhead[T any](values iter.Seq2[T, error], waiting int, running *sync.WaitGroup, stop <-chan struct{}) iter.Seq2[T, error] {
	type result struct {
		value T
		err   error
	}
	queue := make(chan result, waiting)
	running.Go(func() {
		defer close(queue)
		for value, err := range values {
			select {
			case queue <- result{value, err}:
			case <-stop:
			}
			select { // the first may choose a queue that has room even after the stop
			case <-stop:
				return
			default:
			}
		}
	})
	return func(yield func(T, error) bool) {
		for r := range queue {
			if !yield(r.value, r.err) {
				return
			}
		}
	}
}
