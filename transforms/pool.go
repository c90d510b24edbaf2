package transforms

import (
	"context"
	"fmt"
	"runtime/debug"
)

// A workerPool runs a bounded number of tasks at once. The zero value runs each inline.
type workerPool struct {
	busy   chan struct{} // holds a token for each task that is running
	closed <-chan struct{}
}

func (p workerPool) size() int { return cap(p.busy) }

// drain waits for the running tasks, and leaves no room for more.
func (p workerPool) drain() {
	for range p.size() {
		p.busy <- struct{}{}
	}
}

// A task is work that a pool does in the background.
type task[T any] struct {
	done   chan struct{}
	result T
	err    error
}

// start runs work as soon as the pool has room.
func start[T any](p workerPool, work func() (T, error)) *task[T] {
	t := &task[T]{done: make(chan struct{})}
	if p.size() == 0 {
		t.run(work)
		return t
	}
	go func() {
		select {
		case p.busy <- struct{}{}:
			t.run(work)
			<-p.busy
		case <-p.closed:
			t.run(func() (none T, _ error) { return none, context.Canceled })
		}
	}()
	return t
}

// run turns a panic into an error, as Beam does on its own goroutines.
func (t *task[T]) run(work func() (T, error)) {
	defer close(t.done)
	defer func() {
		if cause := recover(); cause != nil {
			t.err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	t.result, t.err = work()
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
