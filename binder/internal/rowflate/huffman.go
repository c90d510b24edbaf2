package rowflate

import (
	"math/bits"

	"github.com/corpuspack/corpuspack/internal/prefixcode"
)

// maxCodeLength is one less than DEFLATE allows, so that four bytes fit in a code.
const maxCodeLength = 14

// huffmanCodes returns DEFLATE's canonical codes for symbols with these counts.
func huffmanCodes(counts []uint32) []code {
	lengths := prefixcode.Lengths(counts, maxCodeLength)
	codes, next := make([]code, len(counts)), uint32(0)
	for length := uint32(1); length <= maxCodeLength; length, next = length+1, next<<1 {
		for symbol := range lengths {
			if uint32(lengths[symbol]) == length {
				codes[symbol] = reversed(next, length)
				next++
			}
		}
	}
	return codes
}

// reversed turns a Huffman code round, since it is written from its top bit.
func reversed(value, length uint32) code { return newCode(bits.Reverse32(value)>>(32-length), length) }
