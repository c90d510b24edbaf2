package transforms

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
)

// An ordered is a queue that makes a DoFn concurrent. Work runs in the background. Later calls emit its results in
// order, on the runner's goroutine.
type ordered[T any] struct {
	pool    workerPool
	limit   int // of results that may stay pending between calls
	pending []pendingResult[T]
}

type pendingResult[T any] struct {
	*task[T]
	time beam.EventTime // its own element's, not that of the call which emits it
}

// newOrdered returns a queue for one bundle. Under windows it holds nothing
// back, because what FinishBundle emits lands in the global window.
func newOrdered[T any](pool workerPool, windowed bool) ordered[T] {
	if windowed {
		return ordered[T]{pool: pool}
	}
	// One more than the pool has workers, so that none of them idles while the runner waits for the oldest.
	return ordered[T]{pool: pool, limit: pool.size() + 1}
}

func isWindowed(col beam.PCollection) bool {
	return col.WindowingStrategy().Fn.Kind != window.GlobalWindows
}

// add starts work, and emits the results that are ready or cannot be held any longer.
func (o *ordered[T]) add(ctx context.Context, time beam.EventTime, work func() (T, error), emit func(beam.EventTime, T)) error {
	o.pending = append(o.pending, pendingResult[T]{start(o.pool, work), time})
	return o.emitAllBut(ctx, o.limit, emit)
}

// drain emits every result. FinishBundle must call it.
func (o *ordered[T]) drain(ctx context.Context, emit func(beam.EventTime, T)) error {
	return o.emitAllBut(ctx, 0, emit)
}

func (o *ordered[T]) emitAllBut(ctx context.Context, unfinished int, emit func(beam.EventTime, T)) error {
	for len(o.pending) > unfinished || len(o.pending) > 0 && o.pending[0].finished() {
		oldest := o.pending[0]
		o.pending = slices.Delete(o.pending, 0, 1)
		result, err := oldest.wait(ctx)
		if err != nil {
			return err
		}
		emit(oldest.time, result)
	}
	return nil
}
