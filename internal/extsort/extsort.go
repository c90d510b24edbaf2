// Package extsort sorts more items than fit in memory.
//
// A [Sorter] holds items up to a limit, sorts them, and writes them to a temporary file as a run. It merges
// the runs when they are read. If they are too many for one merge, it first merges groups of them into longer runs.
//
// One sort can be spread over several machines: each stores runs with a [Writer], and one gives those to [Sorter.AddStored].
package extsort

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/corpuspack/corpuspack/internal/spill"
)

// A Format says how to order and store the items of a type.
type Format[T any] struct {
	// Compare must break every tie that matters, since the sort is not stable.
	Compare func(a, b T) int
	// Append encodes an item as at least one byte, and Decode reads exactly those bytes.
	Append func([]byte, T) []byte
	Decode func(*Decoder) T
	// Size returns about the bytes of memory that an item takes.
	Size func(T) int
}

// A Sorter takes items, and then yields them in order. Close it when done.
type Sorter[T any] struct {
	format Format[T]
	memory int

	held      []T
	heldBytes int

	mu     sync.Mutex
	file   *spill.Buffer
	writer *Writer[T] // to file
	runs   []Stored

	finished sync.Once
	err      error // of finishing
}

// New returns a sorter that holds about so many bytes of items. A merge takes up to about 50 MB, or a few times the
// largest item. The temporary files go in a folder, or if that is "", in the system's.
func New[T any](format Format[T], memory int, folder string) *Sorter[T] {
	file := &spill.Buffer{Folder: folder}
	return &Sorter[T]{format: format, memory: memory, file: file, writer: NewWriter(format, file)}
}

// Close removes the temporary file, if there is one.
func (s *Sorter[T]) Close() { s.file.Close() }

// Add takes an item, which must not be changed afterwards. It serves one goroutine at a time.
func (s *Sorter[T]) Add(item T) error {
	s.held = append(s.held, item)
	if s.heldBytes += s.format.Size(item); s.heldBytes <= s.memory {
		return nil
	}
	err := s.AddAll(s.held)
	clear(s.held)
	s.held, s.heldBytes = s.held[:0], 0
	return err
}

// AddAll sorts some items in place, and stores them as one run. Several goroutines may call it at once.
func (s *Sorter[T]) AddAll(items []T) error {
	slices.SortFunc(items, s.format.Compare)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.AddSorted(each(items))
}

// AddStored takes a run that a [Writer] has written. It serves one goroutine at a time.
func (s *Sorter[T]) AddStored(run Stored) {
	if run.Size != 0 {
		s.runs = append(s.runs, run)
	}
}

// AddSorted stores some items, which must come in order, as one run. It encodes each item before it takes the next,
// so they may share memory. It serves one goroutine at a time.
func (s *Sorter[T]) AddSorted(sorted iter.Seq2[T, error]) error {
	run, err := s.writer.WriteRun(sorted)
	if err != nil {
		return err
	}
	file, err := s.file.Section(0, s.file.Size())
	s.AddStored(Stored{run, "a temporary file", file})
	return err
}

// Sorted yields the items in order, and can do so again. An error ends the sequence.
func (s *Sorter[T]) Sorted(ctx context.Context) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if err := s.Finish(ctx); err != nil {
			var none T
			yield(none, err)
		} else if len(s.runs) == 0 {
			each(s.held)(yield)
		} else {
			s.format.merge(ctx, s.runs)(yield)
		}
	}
}

// Finish does all the work but the last merge, once. [Sorter.Sorted] calls it. No item may be added afterwards.
func (s *Sorter[T]) Finish(ctx context.Context) error {
	s.finished.Do(func() {
		if len(s.runs) == 0 {
			slices.SortFunc(s.held, s.format.Compare)
			return
		}
		s.err = s.AddAll(s.held)
		s.held = nil
		for s.err == nil && fanIn(s.runs) < len(s.runs) {
			s.err = s.mergeGroups(ctx)
		}
	})
	return cmp.Or(s.err, ctx.Err())
}

// mergeGroups replaces the runs by fewer, in a new temporary file, so that the disk holds no item more than twice.
func (s *Sorter[T]) mergeGroups(ctx context.Context) (err error) {
	runs, oldFile := s.runs, s.file
	defer oldFile.Close()
	s.runs, s.file = nil, &spill.Buffer{Folder: oldFile.Folder}
	s.writer = NewWriter(s.format, s.file)
	for len(runs) > 0 && err == nil {
		count := fanIn(runs)
		err = s.AddSorted(s.format.merge(ctx, runs[:count]))
		runs = runs[count:]
	}
	return err
}

func each[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}
