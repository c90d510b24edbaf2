package fasttext

// centroidCount is how many values a code has.
const centroidCount = 256

// A matrix has either values, or codes.
type matrix struct {
	rows, width int
	values      []float32

	codes     []byte // for each row, one for each part
	quantizer quantizer
	normCodes []byte // for each row, or nil if the codes stand for its length too
	norms     []float32
}

// A quantizer divides a row into parts, and has the centroids that each part's code chooses from.
type quantizer struct {
	parts, partWidth int // the last part may be narrower
	centroids        []float32
}

// row returns row i, which it puts in scratch if it has to be decoded.
func (m *matrix) row(i int, scratch []float32) []float32 {
	if m.codes == nil {
		return m.values[i*m.width:][:m.width]
	}
	return m.decode(i, m.norm(i), scratch)
}

func (m *matrix) norm(i int) float32 {
	if m.normCodes == nil {
		return 1
	}
	return m.norms[m.normCodes[i]]
}

func (m *matrix) decode(i int, scale float32, row []float32) []float32 {
	q := &m.quantizer
	for part, code := range m.codes[i*q.parts:][:q.parts] {
		start := part * q.partWidth
		width := min(q.partWidth, m.width-start)
		for j, value := range q.centroids[start*centroidCount+int(code)*width:][:width] {
			row[start+j] = value * scale
		}
	}
	return row
}

// dot returns the product of row i and a vector. The norm of a quantized row is applied last, as in fastText.
func (m *matrix) dot(i int, vector, scratch []float32) (sum float32) {
	var row []float32
	if m.codes == nil {
		row = m.row(i, nil)
	} else {
		row = m.decode(i, 1, scratch)
	}
	for j, value := range row {
		sum += float32(value * vector[j])
	}
	return sum * m.norm(i)
}

// expand decodes all the rows now, unless they would take much memory.
func (m *matrix) expand() {
	const mostValues = 1 << 24
	if m.codes == nil || m.rows*m.width > mostValues {
		return
	}
	values := make([]float32, m.rows*m.width)
	for i := range m.rows {
		m.row(i, values[i*m.width:])
	}
	*m = matrix{rows: m.rows, width: m.width, values: values}
}
