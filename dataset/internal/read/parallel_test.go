package read

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/corpuspack/corpuspack/document"
)

func TestPartsComeInOrderAndNoneOutlivesTheSequence(t *testing.T) {
	const parts, batches, never = 20, 5, -1
	broken := errors.New("broken")
	for _, workers := range []int{0, 1, 2, 7, 50} {
		for _, c := range []struct{ failAt, stopAt, want int }{{never, never, parts * batches}, {33, never, 33}, {never, 41, 42}, {0, never, 0}} {
			var running, begun atomic.Int64
			var all []batchSeq
			for part := range parts {
				all = append(all, func(yield func(*document.Batch, error) bool) {
					begun.Add(1)
					running.Add(1)
					defer running.Add(-1)
					for n := part * batches; n < (part+1)*batches; n++ {
						if n == c.failAt {
							yield(nil, broken)
						}
						if n == c.failAt || !yield(&document.Batch{Position: document.Position{Sequence: n}}, nil) {
							return
						}
					}
				})
			}
			var got []int
			var failure error
			for batch, err := range inOrder(all, workers, 1) {
				if failure = err; err == nil {
					got = append(got, batch.Position.Sequence)
				}
				if len(got) == c.stopAt+1 && err == nil {
					break
				}
			}
			readTooFar := int(begun.Load()) > c.want/batches+workers+1
			if len(got) != c.want || !slices.IsSorted(got) || (failure != nil) != (c.failAt != never) || running.Load() != 0 || readTooFar {
				t.Errorf("%d workers, %+v: got %v and %v; %d parts were begun, and %d still run", workers, c, got, failure, begun.Load(), running.Load())
			}
		}
	}
}
