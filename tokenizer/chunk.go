package tokenizer

import (
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/match"
)

// A chunk is a run of whitespace, or of anything else. A U+0020 that follows
// a run of the second kind is in no chunk, since it becomes a token's space flag.
type chunk struct {
	key        chunkKey
	hash       uint32
	start, end int32
	space      token // spaceFollows or 0
}

const (
	windowBlocks = 8
	windowBytes  = windowBlocks * blockBytes
	margin       = maxInlineChunk + 1
)

// A chunker cuts a text a window at a time. It works on a bit for each byte,
// since a branch on the length of each word would often be mispredicted.
type chunker struct {
	text      string
	at, start int // of the next window, and of the next chunk
	// These carry bits from one block to the next.
	white uint64 // 1 if the block's last byte is whitespace
	flag  uint64 // 1 if that byte is a space flag
	wide  uint64 // a bit for each byte by which a whitespace character reaches into the next block

	// The window is a copy with margins, so that any key can be loaded whole.
	window  [margin + windowBytes + margin]byte
	classes [windowBlocks]byteClasses
	blocks  [windowBlocks]blockEnds
	longs   [windowBytes/maxInlineChunk + 1]uint16 // which of the window's chunks are too long to be their own keys
}

// blockEnds have a bit for each place in a block at which a chunk has ended, and for each of its spaces that is a flag.
type blockEnds struct{ ends, flags uint64 }

func (c *chunker) reset(text string) {
	c.text = text
	c.at, c.start = 0, 0
	c.white, c.flag, c.wide = 0, 0, 0
	if spaceWidth(text) > 0 {
		c.white = 1
	}
}

func (c *chunker) done() bool { return c.start >= len(c.text) }

// appendNext appends the chunks that end in the next window, and starts to fetch their buckets in a cache.
func (c *chunker) appendNext(chunks []chunk, cache *chunkCache) []chunk {
	before := min(c.at, margin)
	copy(c.window[margin-before:margin+windowBytes], c.text[c.at-before:])
	classes := c.classes[:min((len(c.text)-c.at)/blockBytes+1, windowBlocks)]
	classify(classes, c.window[margin:])
	count := 0
	for b := range classes {
		c.blocks[b] = c.findEnds(&classes[b], c.at+b*blockBytes)
		count += bits.OnesCount64(c.blocks[b].ends)
	}
	chunks = slices.Grow(chunks, count)[:len(chunks)+count]
	found := chunks[len(chunks)-count:]
	for _, i := range c.longs[:makeKeys(c, c.blocks[:len(classes)], found, cache.buckets)] {
		long := &found[i]
		long.key = longKey(c.text[long.start:long.end])
		long.hash = long.key.hash()
		prefetch(cache.bucketOf(long.hash))
	}
	c.at += windowBytes
	return chunks
}

// findEnds finds where chunks end in the block that starts at byte base of the text. Blocks must come in order.
func (c *chunker) findEnds(classes *byteClasses, base int) blockEnds {
	end := uint64(1) << min(uint(len(c.text)-base), 64) // zero, unless the text ends here
	white := classes.white | c.wide
	c.wide = 0
	for leads := classes.wideLeads & (end - 1); leads != 0; leads &= leads - 1 {
		bit := uint(bits.TrailingZeros64(leads))
		run := uint64(1)<<spaceWidth(c.text[base+int(bit):]) - 1
		white, c.wide = white|run<<bit, c.wide|run>>(64-bit)
	}
	afterWhite := white<<1 | c.white
	flags := classes.spaces &^ afterWhite & (end - 1)
	ends := ((white^afterWhite)&(end-1) | end) &^ (flags<<1 | c.flag)
	c.white, c.flag = white>>63, flags>>63
	return blockEnds{ends, flags}
}

// spaceWidth returns the length of the whitespace character that s starts with, or 0.
func spaceWidth(s string) int {
	if r, width := utf8.DecodeRuneInString(s); match.IsSpace(r) {
		return width
	}
	return 0
}
