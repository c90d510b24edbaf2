//go:build !purego

package huffman

// decodeCommon is [stepReader.decodeCommonGo], and also asks the processor for the cell of each step. Decoding
// mostly waits for the step before, so the cells arrive from memory at no cost. Go has no way to ask for that.
func (s *stepReader) decodeCommon(r *bitReader, actions *[blockSymbols]action, n int, context uint32, cells []cell) (int, uint32) {
	n, row := decodeSteps(r, &s.table, &s.meanings[0], actions, &cells[0], n, uint64(context)<<stepTableBits, r.peek())
	return n, uint32(row >> stepTableBits)
}

//go:noescape
func decodeSteps(r *bitReader, table *stepTable, meanings *stepMeaning, actions *[blockSymbols]action, cells *cell, n int, row, window uint64) (newN int, newRow uint64)
