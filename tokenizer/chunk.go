package tokenizer

import (
	"encoding/binary"
	"math/bits"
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
// since a branch on the length of each word would mostly be guessed wrong.
type chunker struct {
	text      string
	at, start int // of the next window, and of the next chunk
	// What the last block leaves to the next: whether its last byte is whitespace, or a space flag, and the rest of a wide space.
	white, flag, wide uint64

	// The window is a copy with margins, so that any key can be loaded whole.
	window  [margin + windowBytes + margin]byte
	classes [windowBlocks]byteClasses
	found   [windowBytes]chunk
}

func (c *chunker) reset(text string) {
	c.text = text
	c.at, c.start = 0, 0
	c.white, c.flag, c.wide = 0, 0, 0
	if spaceWidth(text) > 0 {
		c.white = 1
	}
}

func (c *chunker) done() bool { return c.start >= len(c.text) }

// next returns the chunks that end in the next window, valid until it is called again.
func (c *chunker) next() []chunk {
	text, first, start, count := c.text, c.at, c.start, 0
	before := min(first, margin)
	copy(c.window[margin-before:margin+windowBytes], text[first-before:])
	classes := c.classes[:min((len(text)-first)/blockBytes+1, windowBlocks)]
	classify(classes, c.window[margin:])
	for b := range classes {
		base := first + b*blockBytes
		ends, flags := c.findEnds(&classes[b], base)
		for ; ends != 0; ends &= ends - 1 {
			bit := bits.TrailingZeros64(ends)
			end, space := base+bit, int(flags>>(bit&63)&1)
			found := &c.found[count%windowBytes]
			if length := uint(end - start); length <= maxInlineChunk {
				bytes := (*[16]byte)(c.window[margin+start-first:])
				found.key = inlineKey(binary.LittleEndian.Uint64(bytes[:]), binary.LittleEndian.Uint64(bytes[8:]), length)
			} else {
				found.key = longKey(text[start:end])
			}
			found.hash = found.key.hash()
			found.start, found.end = int32(start), int32(end)
			found.space = token(space) * spaceFollows
			start = end + space
			count++
		}
	}
	c.at, c.start = first+windowBytes, start
	return c.found[:count]
}

// findEnds returns the places in a block at which a chunk has ended, and those of its spaces that are flags.
func (c *chunker) findEnds(classes *byteClasses, base int) (ends, flags uint64) {
	end := uint64(1) << min(uint(len(c.text)-base), 64) // zero, unless the text ends here
	white := classes.white | c.wide
	c.wide = 0
	for leads := classes.wideLeads & (end - 1); leads != 0; leads &= leads - 1 {
		bit := uint(bits.TrailingZeros64(leads))
		run := uint64(1)<<spaceWidth(c.text[base+int(bit):]) - 1
		white, c.wide = white|run<<bit, c.wide|run>>(64-bit)
	}
	afterWhite := white<<1 | c.white
	flags = classes.spaces &^ afterWhite & (end - 1)
	ends = ((white^afterWhite)&(end-1) | end) &^ (flags<<1 | c.flag)
	c.white, c.flag = white>>63, flags>>63
	return ends, flags
}

// spaceWidth returns the length of the whitespace character that s starts with, or 0.
func spaceWidth(s string) int {
	if r, width := utf8.DecodeRuneInString(s); match.IsSpace(r) {
		return width
	}
	return 0
}
