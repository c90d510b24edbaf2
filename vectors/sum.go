package vectors

import "github.com/corpuspack/corpuspack/internal/kernel"

// zeroRow fills up a group. Adding it changes no sum that began at zero, not even in its sign.
var zeroRow [MaxWidth]float32

// A summer adds rows to a sum, left to right, a group at a time.
type summer struct {
	sum     []float32
	scale   float32
	pending [kernel.Group][]float32
	count   int
}

// add keeps the row until the next flush.
func (s *summer) add(row []float32) {
	s.pending[s.count] = row
	s.count++
	if s.count == kernel.Group {
		kernel.Add(s.sum, &s.pending, s.scale)
		s.count = 0
	}
}

func (s *summer) flush() {
	for s.count > 0 {
		s.add(zeroRow[:])
	}
}

// mean finishes the sum and divides it. Multiplying by the reciprocal would give other bits.
func (s *summer) mean(count int) {
	s.flush()
	divisor := float32(max(count, 1))
	for i := range s.sum {
		s.sum[i] /= divisor
	}
}
