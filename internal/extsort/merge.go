package extsort

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"slices"
	"sync"
)

const (
	// MaxFanIn is the most runs that are merged at once.
	MaxFanIn = 128
	// blockMemory is for the one block that a merge holds of each run. The largest block does not count.
	blockMemory = 16 << 20
	// readMemory is shared by the runs of a merge. Reads are large, since in an object store each is a request.
	readMemory   = 32 << 20
	maxReadBytes = 2 << 20
)

// ErrDamaged means that a stored run is not as it was written.
var ErrDamaged = errors.New("this work file is damaged; run the job again")

// A Stored is a run with its file.
type Stored struct {
	Run
	Name string // for messages
	File io.ReaderAt
}

// fanIn returns how many of the first runs one merge can take. That is at least two, however large their items are.
func fanIn(runs []Stored) int {
	var sum, largest int64
	for i, run := range runs {
		sum += run.LargestBlock
		largest = max(largest, run.LargestBlock)
		if i == MaxFanIn || i >= 2 && sum-largest > blockMemory {
			return i
		}
	}
	return len(runs)
}

func (f Format[T]) merge(ctx context.Context, runs []Stored) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if err := f.mergeTo(ctx, runs, yield); err != nil {
			var none T
			yield(none, err)
		}
	}
}

func (f Format[T]) mergeTo(ctx context.Context, runs []Stored, yield func(T, error) bool) error {
	// Each run is read by a goroutine of its own, so that the waits for an object store overlap.
	var readers sync.WaitGroup
	defer readers.Wait()
	heap := make([]*cursor[T], len(runs))
	for i, run := range runs {
		in, out := io.Pipe()
		defer func() { _ = in.Close() }()
		readers.Go(func() {
			buffer := make([]byte, min(run.Size, maxReadBytes, readMemory/int64(len(runs))))
			_, err := io.CopyBuffer(out, io.NewSectionReader(run.File, run.Offset, run.Size), buffer)
			_ = out.CloseWithError(err)
		})
		heap[i] = &cursor[T]{name: run.Name, in: in, unread: run.Size}
	}
	for _, c := range heap {
		if err := c.advance(ctx, f); err != nil {
			return err
		}
	}
	slices.SortFunc(heap, func(a, b *cursor[T]) int { return f.Compare(a.item, b.item) }) // a sorted slice is a heap
	for len(heap) > 0 && yield(heap[0].item, nil) {
		if least := heap[0]; least.unread == 0 && len(least.block) == 0 {
			heap[0] = heap[len(heap)-1]
			heap = heap[:len(heap)-1]
		} else if err := least.advance(ctx, f); err != nil {
			return err
		}
		f.siftDown(heap)
	}
	return nil
}

// siftDown restores a heap whose first cursor has changed. It chooses a child without a branch, which would be guessed wrong half the time.
func (f Format[T]) siftDown(heap []*cursor[T]) {
	for parent, child := 0, 1; child < len(heap); parent, child = child, 2*child+1 {
		if child+1 < len(heap) {
			child += int(uint64(f.Compare(heap[child+1].item, heap[child].item)) >> 63)
		}
		if f.Compare(heap[parent].item, heap[child].item) <= 0 {
			return
		}
		heap[parent], heap[child] = heap[child], heap[parent]
	}
}

// A cursor is at one item of a run.
type cursor[T any] struct {
	name   string
	item   T
	block  Decoder // what follows the item in its block
	in     io.Reader
	unread int64 // bytes of in
}

func (c *cursor[T]) advance(ctx context.Context, f Format[T]) error {
	if len(c.block) == 0 {
		err := c.readBlock()
		if errors.Is(err, ErrDamaged) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return fmt.Errorf("%s: %w", c.name, ErrDamaged)
		} else if err != nil {
			return err
		}
	}
	c.item = f.Decode(&c.block)
	return ctx.Err()
}

func (c *cursor[T]) readBlock() error {
	var header [headerBytes]byte
	if _, err := io.ReadFull(c.in, header[:]); err != nil {
		return err
	}
	size := int64(binary.LittleEndian.Uint64(header[:]))
	if size <= 0 || size > c.unread-headerBytes {
		return ErrDamaged
	}
	c.block, c.unread = make([]byte, size), c.unread-headerBytes-size
	if _, err := io.ReadFull(c.in, c.block); err != nil {
		return err
	}
	if crc32.ChecksumIEEE(c.block) != binary.LittleEndian.Uint32(header[8:]) {
		return ErrDamaged
	}
	return nil
}
