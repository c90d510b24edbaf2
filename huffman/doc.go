// Package huffman stores each tokenized document as a Huffman-coded record, at
// about a quarter of its text's size, so that any one can be read alone.
//
// [Counts] gathers frequencies and makes a codebook of them. A [Packer] codes
// documents under a codebook, whether or not it has seen their words. A [File]
// is records with their checksums and indexes, and a [Merger] joins files.
//
// docs/packs.md specifies the bytes.
package huffman

import (
	"fmt"
	"hash/crc32"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A DamageError says where a pack or a codebook is not what was written.
type DamageError struct {
	Start, End int // the bytes that hold the damage
	Cause      string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("bytes %d to %d: %s; restore the file from a copy, or run the job that made it again", e.Start, e.End, e.Cause)
}

func damage(start, end int, format string, args ...any) error {
	return &DamageError{start, end, fmt.Sprintf(format, args...)}
}
