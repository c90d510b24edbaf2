package jsonl

import (
	"bytes"
	"slices"
)

// nonFinite are the numbers that Python's json module writes and JSON lacks, each with what replaces it.
// The spaces keep the offsets of what follows.
var nonFinite = [][2]string{{"NaN", "null"}, {"Infinity", "null    "}, {"-Infinity", "null     "}}

// WithNulls returns a line with null for each NaN, Infinity and -Infinity that is outside a string.
func WithNulls(line []byte) []byte {
	mended, _ := withNulls(line)
	return mended
}

// withNulls also returns the offsets of the bytes by which the line has become longer.
func withNulls(line []byte) (mended []byte, added []int) {
	if !bytes.Contains(line, []byte("NaN")) && !bytes.Contains(line, []byte("Infinity")) {
		return line, nil
	}
	done, inString := 0, false
	for at := 0; at < len(line); at++ {
		switch b := line[at]; {
		case b == '"':
			inString = !inString
		case b == '\\':
			at++
		case !inString && (b == 'N' || b == 'I' || b == '-'):
			for _, pair := range nonFinite {
				if number, null := pair[0], pair[1]; bytes.HasPrefix(line[at:], []byte(number)) {
					mended = append(append(mended, line[done:at]...), null...)
					if len(null) > len(number) {
						added = append(added, len(mended)-1)
					}
					done = at + len(number)
					at = done - 1
					break
				}
			}
		}
	}
	return append(mended, line[done:]...), added
}

// byteNumber turns an offset in the line that is being decoded into a count from 1 in the file's own line.
func (d *Decoder) byteNumber(offset int64) int64 {
	before, _ := slices.BinarySearch(d.added, int(offset))
	return offset - int64(before) + 1
}
