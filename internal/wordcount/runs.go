package wordcount

import (
	"bufio"
	"container/heap"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"slices"
	"sync"

	"github.com/corpuspack/corpuspack/internal/spill"
	"github.com/corpuspack/corpuspack/internal/view"
)

// runs sort more counts than fit in memory: each run is sorted and spilled, and all are merged on reading.
type runs struct {
	order   func(a, b Word) int
	mu      sync.Mutex // for adding
	spilled spill.Buffer
	ends    []int64
}

func (r *runs) add(words []Word) (err error) {
	slices.SortFunc(words, r.order)
	r.mu.Lock()
	defer r.mu.Unlock()
	var record []byte
	for i := 0; i < len(words) && err == nil; i++ {
		record = record[:0]
		for _, number := range []int64{words[i].Tokens, words[i].Documents, words[i].First, int64(len(words[i].Text))} {
			record = binary.AppendUvarint(record, uint64(number))
		}
		record = append(record, words[i].Text...)
		_, err = r.spilled.Write(record)
	}
	r.ends = append(r.ends, r.spilled.Size())
	return err
}

// A runCursor is at a word of a run.
type runCursor struct {
	rest *bufio.Reader
	word Word
}

func (c *runCursor) advance() (err error) {
	var numbers [4]uint64
	for i := 0; i < len(numbers) && err == nil; i++ {
		numbers[i], err = binary.ReadUvarint(c.rest)
	}
	if err != nil {
		return err
	}
	text := make([]byte, numbers[3])
	_, err = io.ReadFull(c.rest, text)
	c.word = Word{view.String(text), int64(numbers[0]), int64(numbers[1]), int64(numbers[2])}
	return err
}

// cursorHeap is a [heap.Interface].
type cursorHeap struct {
	cursors []*runCursor
	order   func(a, b Word) int
}

func (h *cursorHeap) Len() int           { return len(h.cursors) }
func (h *cursorHeap) Less(i, j int) bool { return h.order(h.cursors[i].word, h.cursors[j].word) < 0 }
func (h *cursorHeap) Swap(i, j int)      { h.cursors[i], h.cursors[j] = h.cursors[j], h.cursors[i] }
func (h *cursorHeap) Push(cursor any)    { h.cursors = append(h.cursors, cursor.(*runCursor)) }

func (h *cursorHeap) Pop() any {
	last := h.cursors[len(h.cursors)-1]
	h.cursors = h.cursors[:len(h.cursors)-1]
	return last
}

func (r *runs) merged() iter.Seq2[Word, error] {
	return func(yield func(Word, error) bool) {
		h := &cursorHeap{order: r.order}
		var err error
		for i, start := 0, int64(0); i < len(r.ends) && err == nil; i, start = i+1, r.ends[i] {
			var run *io.SectionReader
			if run, err = r.spilled.Section(start, r.ends[i]); err == nil && run.Size() > 0 {
				cursor := &runCursor{rest: bufio.NewReaderSize(run, 16<<10)}
				err = cursor.advance()
				heap.Push(h, cursor)
			}
		}
		for err == nil && h.Len() > 0 {
			if !yield(h.cursors[0].word, nil) {
				return
			}
			if err = h.cursors[0].advance(); errors.Is(err, io.EOF) {
				_, err = heap.Pop(h), nil
			} else {
				heap.Fix(h, 0)
			}
		}
		if err != nil {
			yield(Word{}, err)
		}
	}
}
