package transforms

import "context"

// A crew runs a bounded number of tasks at once. The zero value runs each inline.
type crew struct {
	busy   chan struct{} // holds a token for each task that is running
	closed <-chan struct{}
}

func (c crew) size() int { return cap(c.busy) }

// dismiss waits for the running tasks, and leaves no room for more.
func (c crew) dismiss() {
	for range c.size() {
		c.busy <- struct{}{}
	}
}

// A task is work that a crew does in the background.
type task[T any] struct {
	done   chan struct{}
	result T
	err    error
}

// start runs work as soon as the crew has room.
func start[T any](c crew, work func() (T, error)) *task[T] {
	t := &task[T]{done: make(chan struct{})}
	if c.size() == 0 {
		t.result, t.err = work()
		close(t.done)
		return t
	}
	go func() {
		defer close(t.done)
		select {
		case c.busy <- struct{}{}:
			t.result, t.err = work()
			<-c.busy
		case <-c.closed:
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
