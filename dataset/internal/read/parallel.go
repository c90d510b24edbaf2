package read

import (
	"iter"
	"sync"

	"github.com/corpuspack/corpuspack/document"
)

type batchSeq = iter.Seq2[*document.Batch, error]

// inOrder yields the values of consecutive parts, while up to so many workers read ahead. Each keeps
// so many values waiting, and then waits itself. When the sequence ends, they have all stopped.
func inOrder[T any](parts []iter.Seq2[T, error], workers, waiting int) iter.Seq2[T, error] {
	type result struct {
		value T
		err   error
	}
	return func(yield func(T, error) bool) {
		var running sync.WaitGroup
		stop := make(chan struct{})
		defer running.Wait()
		defer close(stop)
		var queues []chan result
		for due, part := range parts {
			for len(queues) < min(due+workers+1, len(parts)) && workers > 1 {
				ahead, queue := parts[len(queues)], make(chan result, waiting)
				queues = append(queues, queue)
				running.Go(func() {
					defer close(queue)
					for value, err := range ahead {
						select {
						case queue <- result{value, err}:
						case <-stop:
							return
						}
					}
				})
			}
			if workers > 1 {
				part = func(yield func(T, error) bool) {
					for r := range queues[due] {
						if !yield(r.value, r.err) {
							return
						}
					}
				}
			}
			for value, err := range part {
				if !yield(value, err) || err != nil {
					return
				}
			}
		}
	}
}
