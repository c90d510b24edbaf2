package tokenizer

import (
	"hash/maphash"
	"math/bits"

	"github.com/corpuspack/corpuspack/internal/hugepage"
	"github.com/corpuspack/corpuspack/internal/view"
)

const (
	cacheBuckets = 1 << 17 // of 64 bytes
	// A chunk of up to maxInlineChunk bytes is its own key. Longer ones are keyed
	// by hash and checked against a copy, and the longest are not worth keeping.
	maxInlineChunk = 15
	maxCachedChunk = 256
	inlineTokens   = 3
	tokenBytes     = 4
	// spillPerBucket bounds the bytes kept outside the buckets.
	spillPerBucket = 32
)

// A chunkKey identifies a chunk in the cache. That of a short chunk is its bytes, with its length in the top byte of hi.
// That of a long chunk is its hash and its length, with 255 in that byte. No key is zero, so zero marks an empty entry.
type chunkKey struct{ lo, hi uint64 }

var longChunkSeed = maphash.MakeSeed()

// inlineKey returns the key of a short chunk, given the sixteen bytes from its start.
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

// isShortASCII reports whether the key is that of a short chunk in ASCII. Every other key has a byte whose top bit is set.
func (k chunkKey) isShortASCII() bool { return (k.lo|k.hi)&0x8080808080808080 == 0 }

var hashSeeds = [2]uint64{0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93}

func (k chunkKey) hash() uint32 {
	hi, lo := bits.Mul64(k.lo^hashSeeds[0], k.hi^hashSeeds[1])
	return uint32(hi ^ lo)
}

// A cacheEntry fills half a cache line.
type cacheEntry struct {
	key chunkKey
	// If count is 0, tokens holds the offset in the spill of the chunk's tokens, and their number.
	tokens [inlineTokens]token
	count  uint32
}

type cacheBucket [2]cacheEntry

// find returns the entry that has a key, which it moves to the first place, or nil.
func (b *cacheBucket) find(key chunkKey) *cacheEntry {
	if b[0].key != key {
		if b[1].key != key {
			return nil
		}
		b[0], b[1] = b[1], b[0]
	}
	return &b[0]
}

// A chunkCache remembers the first pass's tokens for recent chunks.
//
// A chunk has one bucket of two entries, so a look-up touches one cache line
// whatever the text. It enters in the second place and earns the first by being
// seen again, so the flood of chunks that occur once does not evict common ones.
type chunkCache struct {
	buckets []cacheBucket
	// spill has the tokens that do not fit in an entry. After those of a long chunk comes its text.
	spill []token
}

func newChunkCache(buckets int) *chunkCache {
	c := &chunkCache{buckets: hugepage.Make[cacheBucket](buckets)}
	clear(c.buckets) // a fresh page that is read before it is written faults twice
	return c
}

// emptySpill empties the spill, and removes the entries that point into it.
func (c *chunkCache) emptySpill() {
	c.spill = c.spill[:0]
	for i := range c.buckets {
		bucket := &c.buckets[i]
		if bucket[1].count == 0 {
			bucket[1] = cacheEntry{}
		}
		if bucket[0].count == 0 {
			bucket[0], bucket[1] = bucket[1], cacheEntry{}
		}
	}
}

func (c *chunkCache) bucketOf(hash uint32) *cacheBucket {
	return &c.buckets[int(hash)&(len(c.buckets)-1)]
}

// spilled returns a chunk's tokens if they are in the spill, and else nil. It is for the chunk at which [copyHits]
// has just stopped. If that chunk has an entry, the entry is then first in its bucket and has no tokens of its own.
func (c *chunkCache) spilled(found *chunk, text string) []token {
	entry := &c.bucketOf(found.hash)[0]
	if entry.key != found.key {
		return nil
	}
	tokens, count := c.spill[entry.tokens[0]:], entry.tokens[1]
	if len(text) > maxInlineChunk && string(view.Bytes(tokens[count:])[:len(text)]) != text {
		return nil
	}
	return tokens[:count]
}

// store caches a copy of a chunk's tokens, without the space flag that the last may have.
func (c *chunkCache) store(key chunkKey, chunk string, tokens []token) {
	bucket, entry := c.bucketOf(key.hash()), cacheEntry{key: key}
	switch {
	case bucket[0].key == key:
		return // it came twice in one group, or another long chunk has its key
	case len(chunk) <= maxInlineChunk && len(tokens) <= inlineTokens:
		for i, tok := range tokens {
			entry.tokens[i] = tok &^ spaceFollows
		}
		entry.count = uint32(len(tokens))
	default:
		if tokenBytes*len(c.spill) > spillPerBucket*len(c.buckets) {
			c.emptySpill()
		}
		entry.tokens = [inlineTokens]token{token(len(c.spill)), token(len(tokens))}
		c.spill = append(c.spill, tokens...)
		c.spill[len(c.spill)-1] &^= spaceFollows
		if end := len(c.spill); len(chunk) > maxInlineChunk {
			c.spill = append(c.spill, make([]token, (len(chunk)+tokenBytes-1)/tokenBytes)...)
			copy(view.Bytes(c.spill[end:]), chunk)
		}
	}
	if bucket[0].key == (chunkKey{}) {
		bucket[0] = entry
	} else {
		bucket[1] = entry
	}
}
