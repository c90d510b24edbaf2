package tokenizer

import (
	"encoding/binary"
	"math/bits"
	"runtime"
)

// These two loops run once for every chunk. On amd64 each has a twin in assembly, which takes
// under half the instructions, and can ask for a bucket from memory without waiting for it.

// makeKeysGo describes the chunks that end in the window's blocks, and brings their buckets into the processor's
// cache. It lists in c.longs those that are too long to be their own keys, and returns how many they are.
func makeKeysGo(c *chunker, blocks []blockEnds, found []chunk, buckets []cacheBucket) (longs int) {
	start, count := c.start, 0
	for b, block := range blocks {
		for ends := block.ends; ends != 0; ends &= ends - 1 {
			bit := bits.TrailingZeros64(ends)
			end, space := c.at+b*blockBytes+bit, int(block.flags>>(bit&63)&1)
			f := &found[count]
			f.start, f.end, f.space = int32(start), int32(end), token(space)*spaceFollows
			if length := uint(end - start); length <= maxInlineChunk {
				bytes := (*[16]byte)(c.window[margin+start-c.at:])
				f.key = inlineKey(binary.LittleEndian.Uint64(bytes[:]), binary.LittleEndian.Uint64(bytes[8:]), length)
				f.hash = f.key.hash()
			} else {
				c.longs[longs] = uint16(count)
				longs++
			}
			start = end + space
			count++
		}
	}
	c.start = start
	// Go has no prefetch. In a loop this short, many loads are under way at once.
	var sum uint32
	for i := range found {
		sum += buckets[int(found[i].hash)&(len(buckets)-1)][0].count
	}
	runtime.KeepAlive(sum)
	return longs
}

// copyHitsGo writes the tokens of the leading chunks whose cache entries hold them, and returns the numbers of tokens and chunks.
// It may write up to inlineTokens for each chunk, and one more.
func copyHitsGo(dst []token, chunks []chunk, buckets []cacheBucket) (tokens, hits int) {
	for ; hits < len(chunks); hits++ {
		c := &chunks[hits]
		entry := buckets[int(c.hash)&(len(buckets)-1)].find(c.key)
		if entry == nil || entry.count == 0 {
			break
		}
		// Copying all three is cheaper than branching on how many there are.
		*(*[inlineTokens]token)(dst[tokens : tokens+inlineTokens]) = entry.tokens
		tokens += int(entry.count)
		dst[tokens-1] |= c.space
	}
	return tokens, hits
}
