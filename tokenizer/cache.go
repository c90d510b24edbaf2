package tokenizer

import (
	"hash/maphash"
	"math/bits"
)

const (
	cacheBuckets = 1 << 17 // of 64 bytes
	// A chunk of up to maxInlineChunk bytes is its own key. Longer ones are keyed
	// by hash and checked against a copy, and the longest are not worth keeping.
	maxInlineChunk = 15
	maxCachedChunk = 256
	// spillPerBucket bounds the bytes kept outside the buckets.
	spillPerBucket = 32
)

// A chunkKey has the chunk's length, or 255, in the top byte of hi, so it is never zero.
type chunkKey struct{ lo, hi uint64 }

var longChunkSeed = maphash.MakeSeed()

// inlineKey takes the sixteen bytes from a chunk's start.
func inlineKey(lo, hi uint64, length uint) chunkKey {
	mask := &keyMasks[length]
	return chunkKey{lo & mask.lo, hi&mask.hi | uint64(length)<<56}
}

// keyMasks[n] keeps the first n of sixteen bytes.
var keyMasks = func() (masks [maxInlineChunk + 1]chunkKey) {
	for n := range masks {
		masks[n] = chunkKey{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

func longKey(chunk string) chunkKey {
	return chunkKey{maphash.String(longChunkSeed, chunk), 255<<56 | uint64(len(chunk))}
}

func (k chunkKey) hash() uint32 {
	hi, lo := bits.Mul64(k.lo^0x9E3779B97F4A7C15, k.hi^0xD6E8FEB86659FD93)
	return uint32(hi ^ lo)
}

// A cacheEntry fills half a cache line.
type cacheEntry struct {
	key chunkKey
	// count is the number of tokens held inline. If it is 0, tokens holds their
	// offset and number in spilledTokens, and the chunk's offset in spilledText.
	count  uint32
	tokens [3]token
}

// appendInline copies all three tokens, which is cheaper than branching on how many there are.
func (e *cacheEntry) appendInline(dst []token) []token {
	return append(dst, e.tokens[0], e.tokens[1], e.tokens[2])[:len(dst)+int(e.count)]
}

type cacheBucket [2]cacheEntry

// A chunkCache remembers the first pass's tokens for recent chunks.
//
// A chunk has one bucket of two entries, so a look-up touches one cache line
// whatever the text. It enters in the second place and earns the first by being
// seen again, so the flood of chunks that occur once does not evict common ones.
type chunkCache struct {
	buckets       []cacheBucket
	spilledTokens []token
	spilledText   []byte
}

func newChunkCache(buckets int) *chunkCache {
	c := &chunkCache{buckets: make([]cacheBucket, buckets)}
	c.clear() // a fresh page that is read before it is written faults twice
	return c
}

func (c *chunkCache) clear() {
	clear(c.buckets)
	c.spilledTokens, c.spilledText = c.spilledTokens[:0], c.spilledText[:0]
}

// appendTokens appends a chunk's tokens, if it has them.
func (c *chunkCache) appendTokens(dst []token, bucket *cacheBucket, key chunkKey, chunk string) ([]token, bool) {
	entry := &bucket[0]
	if entry.key != key {
		if bucket[1].key != key {
			return dst, false
		}
		bucket[0], bucket[1] = bucket[1], bucket[0]
	}
	if entry.count != 0 {
		return entry.appendInline(dst), true
	}
	offset, count, textOffset := entry.tokens[0], entry.tokens[1], entry.tokens[2]
	if len(chunk) > maxInlineChunk && string(c.spilledText[textOffset:][:len(chunk)]) != chunk {
		return dst, false
	}
	return append(dst, c.spilledTokens[offset:][:count]...), true
}

func (c *chunkCache) store(bucket *cacheBucket, key chunkKey, chunk string, tokens []token) {
	entry := cacheEntry{key: key}
	switch {
	case len(chunk) > maxCachedChunk:
		return
	case len(chunk) <= maxInlineChunk && len(tokens) <= len(entry.tokens):
		entry.count = uint32(copy(entry.tokens[:], tokens))
	default:
		if 4*len(c.spilledTokens)+len(c.spilledText) > spillPerBucket*len(c.buckets) {
			c.clear()
		}
		entry.tokens = [3]token{token(len(c.spilledTokens)), token(len(tokens)), token(len(c.spilledText))}
		c.spilledTokens = append(c.spilledTokens, tokens...)
		if len(chunk) > maxInlineChunk {
			c.spilledText = append(c.spilledText, chunk...)
		}
	}
	if bucket[0].key == (chunkKey{}) {
		bucket[0] = entry
	} else {
		bucket[1] = entry
	}
}
