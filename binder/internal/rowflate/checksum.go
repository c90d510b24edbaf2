package rowflate

import "slices"

// rowSums are what a row adds to the two halves of Adler-32.
type rowSums struct{ bytes, running uint16 }

const modulus, rowsBeforeOverflow = 65521, 1 << 20

// cellSums returns what one cell adds to the two halves.
func cellSums(cell uint64) (bytes, running uint64) {
	// In each product, the top 16 bits are the sum of four of the bytes, or of those bytes by their weights.
	even, odd := cell&0x00FF00FF00FF00FF, cell>>8&0x00FF00FF00FF00FF
	return (even + odd) * 0x0001000100010001 >> 48, (even*0x0008000600040002 + odd*0x0007000500030001) >> 48
}

func sumsOf(word, norm uint64) rowSums {
	wordBytes, wordRunning := cellSums(word)
	normBytes, normRunning := cellSums(norm)
	return rowSums{uint16(wordBytes + normBytes), uint16(wordRunning + cellBytes*wordBytes + normRunning)}
}

func checksumOfCells(cells []uint64) uint32 {
	low, high := uint64(1), uint64(0)
	for some := range slices.Chunk(cells, rowsBeforeOverflow) {
		for _, cell := range some {
			bytes, running := cellSums(cell)
			high += cellBytes*low + running
			low += bytes
		}
		low, high = low%modulus, high%modulus
	}
	return uint32(high<<16 | low)
}

func (c *Compressor) checksum() uint32 {
	sums := c.sums[:0]
	for _, id := range c.literals {
		sums = append(sums, sumsOf(id, 0))
	}
	for _, r := range c.normed {
		sums = append(sums, sumsOf(c.literals[r.word], c.literals[r.norm]))
	}
	low, high := uint64(1), uint64(0)
	for keys := range slices.Chunk(c.keys[firstRow:len(c.keys)-1], rowsBeforeOverflow) {
		for _, key := range keys {
			high += 2*cellBytes*low + uint64(sums[key].running)
			low += uint64(sums[key].bytes)
		}
		low, high = low%modulus, high%modulus
	}
	c.sums = sums
	return uint32(high<<16 | low)
}
