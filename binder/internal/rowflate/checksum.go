package rowflate

import "slices"

// rowSums are what a row adds to the two halves of Adler-32.
type rowSums struct{ bytes, running uint16 }

func sumsOf(word, norm uint64) (sums rowSums) {
	for _, id := range [2]uint64{word, norm} {
		// In each product, the top 16 bits are the sum of four of the bytes, or of those bytes by their weights.
		even, odd := id&0x00FF00FF00FF00FF, id>>8&0x00FF00FF00FF00FF
		sums.running += cellBytes*sums.bytes + uint16((even*0x0008000600040002+odd*0x0007000500030001)>>48)
		sums.bytes += uint16((even + odd) * 0x0001000100010001 >> 48)
	}
	return sums
}

func (c *Compressor) checksum() uint32 {
	sums := c.sums[:0]
	for _, id := range c.literals {
		sums = append(sums, sumsOf(id, 0))
	}
	for _, r := range c.normed {
		sums = append(sums, sumsOf(c.literals[r.word], c.literals[r.norm]))
	}
	const modulus, rowsBeforeOverflow = 65521, 1 << 20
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
