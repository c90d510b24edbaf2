package vectors

import (
	"io"
	"math/bits"
	"slices"

	"github.com/corpuspack/corpuspack/internal/view"
)

// blockValues is the most that a block of a matrix holds: about what a core's own cache does.
const blockValues = 1 << 17

// A matrix keeps its rows in blocks, which are added as rows arrive. A reader therefore
// never allocates from the row count in a file's header, which may be wrong.
type matrix struct {
	rows, width int
	shift       int // a full block has 1<<shift rows
	blocks      [][]float32
}

func newMatrix(width int) matrix {
	return matrix{width: width, shift: bits.Len(uint(blockValues/width)) - 1}
}

// matrixOf returns a matrix that is a view of values.
func matrixOf(values []float32, width int) matrix {
	m := newMatrix(width)
	m.rows = len(values) / width
	m.blocks = slices.Collect(slices.Chunk(values, width<<m.shift))
	return m
}

func (m *matrix) row(i int) []float32 {
	start := i & (1<<m.shift - 1) * m.width
	return m.blocks[i>>m.shift][start : start+m.width : start+m.width]
}

func (m *matrix) append(row []float32) {
	if m.rows>>m.shift == len(m.blocks) {
		// The first block grows by itself, so that a small table is small.
		m.blocks = append(m.blocks, make([]float32, 0, min(m.rows, 1<<m.shift)*m.width))
	}
	last := &m.blocks[len(m.blocks)-1]
	*last = append(*last, row...)
	m.rows++
}

// read appends rows as they are stored. After an error, the matrix has those that were whole.
func (m *matrix) read(r io.Reader, rows int64) error {
	row := make([]float32, m.width)
	for range rows {
		if _, err := io.ReadFull(r, view.Bytes(row)); err != nil {
			return err
		}
		m.append(row)
	}
	return nil
}

// truncate keeps the first rows, of which there must be at least one.
func (m *matrix) truncate(rows int) {
	last := (rows - 1) >> m.shift
	m.rows = rows
	m.blocks = slices.Clone(m.blocks[:last+1])
	m.blocks[last] = slices.Clip(m.blocks[last][:(rows-last<<m.shift)*m.width])
}

func (m matrix) clone() matrix {
	m.blocks = slices.Clone(m.blocks)
	for i, block := range m.blocks {
		m.blocks[i] = slices.Clone(block)
	}
	return m
}

// bytes returns the stored form, in parts.
func (m *matrix) bytes() (parts [][]byte) {
	for _, block := range m.blocks {
		parts = append(parts, view.Bytes(block))
	}
	return parts
}
