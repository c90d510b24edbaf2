package read

import (
	"iter"
	"sync"

	"github.com/corpuspack/corpuspack/document"
)

type batchSeq = iter.Seq2[*document.Batch, error]

// inOrder yields the batches of consecutive parts, while up to so many workers read ahead. Each holds
// at most two batches that are not yet due. When the sequence ends, they have all stopped.
func inOrder(parts []batchSeq, workers int) batchSeq {
	type result struct {
		batch *document.Batch
		err   error
	}
	return func(yield func(*document.Batch, error) bool) {
		var running sync.WaitGroup
		stop := make(chan struct{})
		defer running.Wait()
		defer close(stop)
		var queues []chan result
		for due, part := range parts {
			for len(queues) < min(due+workers+1, len(parts)) && workers > 1 {
				ahead, queue := parts[len(queues)], make(chan result, 1)
				queues = append(queues, queue)
				running.Go(func() {
					defer close(queue)
					for batch, err := range ahead {
						select {
						case queue <- result{batch, err}:
						case <-stop:
							return
						}
					}
				})
			}
			if workers > 1 {
				part = func(yield func(*document.Batch, error) bool) {
					for r := range queues[due] {
						if !yield(r.batch, r.err) {
							return
						}
					}
				}
			}
			for batch, err := range part {
				if !yield(batch, err) || err != nil {
					return
				}
			}
		}
	}
}
