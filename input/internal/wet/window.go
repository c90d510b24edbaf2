package wet

import (
	"bufio"
	"bytes"
)

// A window is a reader that can look any distance ahead. It holds what it has read in blocks of one size, so it grows without copying.
type window struct {
	source *bufio.Reader
	blocks [][]byte // all full, but for the last
	spare  []byte
	start  int   // in the first block
	size   int   // of what lies ahead in the blocks
	offset int64 // in the file
	err    error // that has ended the reading
	joined []byte
}

// fill reads until so many bytes lie ahead, and reports whether they do.
func (w *window) fill(size int) bool {
	for w.size < size && w.err == nil {
		if n := len(w.blocks); n == 0 || len(w.blocks[n-1]) == w.source.Size() {
			if w.spare == nil {
				w.spare = make([]byte, w.source.Size())
			}
			w.blocks, w.spare = append(w.blocks, w.spare[:0]), nil
		}
		last := &w.blocks[len(w.blocks)-1]
		var n int
		n, w.err = w.source.Read((*last)[len(*last):w.source.Size()])
		*last = (*last)[:len(*last)+n]
		w.size += n
	}
	return w.size >= size
}

// peek returns the bytes that lie from one distance ahead to another, or those that the file has. They are valid until the next call.
func (w *window) peek(from, to int) []byte {
	w.fill(to)
	from, to = w.start+min(from, w.size), w.start+min(to, w.size)
	w.joined = w.joined[:0]
	for from < to {
		part := w.blocks[from/w.source.Size()][from%w.source.Size():]
		part = part[:min(len(part), to-from)]
		if from += len(part); from == to && len(w.joined) == 0 {
			return part
		}
		w.joined = append(w.joined, part...)
	}
	return w.joined
}

// discard passes over bytes that have been seen.
func (w *window) discard(size int) {
	w.start += size
	w.size -= size
	w.offset += int64(size)
	for w.start >= w.source.Size() {
		w.spare, w.blocks[0] = w.blocks[0], nil
		w.blocks = w.blocks[1:]
		w.start -= w.source.Size()
	}
}

// discardUpTo passes over all that comes before some bytes, and reports whether they are there.
func (w *window) discardUpTo(marker []byte) bool {
	const step = 1 << 10
	for {
		ahead := w.peek(0, step+len(marker))
		if at := bytes.Index(ahead, marker); at >= 0 {
			w.discard(at)
			return true
		} else if len(ahead) < step+len(marker) {
			w.discard(len(ahead))
			return false
		}
		w.discard(step)
	}
}
