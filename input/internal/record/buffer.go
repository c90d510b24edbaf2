package record

import (
	"io"
	"slices"

	"github.com/klauspost/compress/s2"
)

// A Buffer gathers a record of unknown length, and stops keeping it once it is over a limit.
// It grows in steps, without copying. A huge record is often one that never ends and will be refused,
// so the steps after the first few are kept compressed.
type Buffer struct {
	Limit int

	full    [][]byte // compressed from the index plainSteps on
	last    []byte
	scratch []byte
	size    int
}

const stepBytes, plainSteps = 4 << 20, 4

// Reset empties the buffer.
func (b *Buffer) Reset() { b.full, b.last, b.size = nil, b.last[:0], 0 }

// Len returns how much has been added.
func (b *Buffer) Len() int { return b.size }

// TooLong reports whether that is over the limit.
func (b *Buffer) TooLong() bool { return b.size > b.Limit }

// Add appends some bytes, which stay together in one step.
func (b *Buffer) Add(data []byte) {
	b.size += len(data)
	switch {
	case b.TooLong():
		b.full, b.last = nil, b.Start()
	case len(b.last) < stepBytes:
		b.last = append(b.last, data...)
	case len(b.full) < plainSteps:
		b.full = append(b.full, b.last)
		b.last = append(make([]byte, 0, stepBytes+stepBytes/8), data...)
	default:
		b.scratch = s2.Encode(b.scratch[:cap(b.scratch)], b.last)
		b.full = append(b.full, slices.Clone(b.scratch))
		b.last = append(b.last[:0], data...)
	}
}

// Start returns the first few megabytes of what has been added. Of a record that is too long, they are all that is kept.
func (b *Buffer) Start() []byte { return b.step(0) }

// step returns the bytes of step i, valid until the next call. The step after the full ones is b.last.
func (b *Buffer) step(i int) []byte {
	switch {
	case i == len(b.full):
		return b.last
	case i < plainSteps:
		return b.full[i]
	}
	b.scratch, _ = s2.Decode(b.scratch[:cap(b.scratch)], b.full[i]) // Add has encoded it
	return b.scratch
}

// Each shows what has been added, a step at a time.
func (b *Buffer) Each(show func([]byte)) {
	for i := range len(b.full) + 1 {
		show(b.step(i))
	}
}

// Bytes returns what has been added, until the next call of any other method.
func (b *Buffer) Bytes() []byte {
	if b.full != nil {
		whole := make([]byte, 0, b.size)
		b.Each(func(step []byte) { whole = append(whole, step...) })
		b.full, b.last = nil, whole
	}
	return b.last
}

// Reader reads what has been added. No other method may be called until it is done with.
func (b *Buffer) Reader() io.Reader { return &stepReader{buffer: b} }

type stepReader struct {
	buffer *Buffer
	next   int
	unread []byte
}

func (r *stepReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.next > len(r.buffer.full) {
			return 0, io.EOF
		}
		r.unread = r.buffer.step(r.next)
		r.next++
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}
