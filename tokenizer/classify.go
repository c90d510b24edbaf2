package tokenizer

import "encoding/binary"

const blockBytes = 64

// byteClasses have a bit for each byte of a block.
type byteClasses struct {
	spaces    uint64 // U+0020
	white     uint64 // any whitespace in ASCII
	wideLeads uint64 // C2 and E1 to E3, with which all other whitespace starts
}

// classifyGo fills each entry of classes from the next block of the text, eight bytes at a time.
func classifyGo(classes []byteClasses, text []byte) {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	gather := func(highs uint64) uint64 { return highs & highBits * 0x02040810204081 >> 56 }
	for b := range classes {
		var c byteClasses
		for shift := 0; shift < blockBytes; shift += 8 {
			word := binary.LittleEndian.Uint64(text[b*blockBytes+shift:])
			// A sum carries into a byte's top bit just if its other seven reach the bound.
			between := func(low, high uint64) uint64 {
				return (word&^highBits + (0x80-low)*ones) &^ (word&^highBits + (0x7F-high)*ones)
			}
			c.spaces |= gather(between(' ', ' ')&^word) << shift
			c.white |= gather((between(0x09, 0x0D)|between(0x1C, ' '))&^word) << shift
			c.wideLeads |= gather((between(0x42, 0x42)|between(0x61, 0x63))&word) << shift
		}
		classes[b] = c
	}
}
