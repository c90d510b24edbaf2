package transforms

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
)

// A task is work that a job does in the background.
type task[T any] struct {
	done   chan struct{}
	result T
	err    error
}

// start runs work as soon as the job has a worker free, or at once if it works inline.
func start[T any](j *Job, work func() (T, error)) *task[T] {
	t := &task[T]{done: make(chan struct{})}
	if j.workers == nil {
		t.result, t.err = work()
		close(t.done)
		return t
	}
	go func() {
		defer close(t.done)
		select {
		case j.workers <- struct{}{}:
			t.result, t.err = work()
			<-j.workers
		case <-j.closed:
			t.err = context.Canceled
		}
	}()
	return t
}

func (t *task[T]) finished() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

func (t *task[T]) wait(ctx context.Context) (result T, err error) {
	select {
	case <-t.done:
		return t.result, t.err
	case <-ctx.Done():
		return result, ctx.Err()
	}
}

// An ordered makes a DoFn concurrent. Work runs in the background, and its
// results are emitted in order, on the runner's goroutine, from later calls.
type ordered[T any] struct {
	job     *Job
	limit   int // of results that may stay pending between calls
	pending []pendingResult[T]
}

type pendingResult[T any] struct {
	*task[T]
	time beam.EventTime // its own element's, not that of the call which emits it
}

// newOrdered returns a queue for one bundle. Under windows it holds nothing
// back, because what FinishBundle emits lands in the global window.
func newOrdered[T any](job *Job, windowed bool) ordered[T] {
	if windowed || job.workers == nil {
		return ordered[T]{job: job}
	}
	return ordered[T]{job: job, limit: job.backlog()}
}

// backlog is how many batches a step keeps under way, so that no worker idles
// while the runner's goroutine waits for the oldest.
func (j *Job) backlog() int { return cap(j.workers) + 1 }

func isWindowed(col beam.PCollection) bool {
	return col.WindowingStrategy().Fn.Kind != window.GlobalWindows
}

// add starts work, and emits the results that are ready or cannot be held any longer.
func (o *ordered[T]) add(ctx context.Context, time beam.EventTime, work func() (T, error), emit func(beam.EventTime, T)) error {
	o.pending = append(o.pending, pendingResult[T]{start(o.job, work), time})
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
