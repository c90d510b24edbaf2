package jsonl

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// liftText decodes what looks like the text's string into d.lifted, and puts the line with "" in its place into d.shortened.
// That is for speed: jsontext would go over the string twice, a byte at a time.
// It returns where the "" ends, or 0 if it has found no valid string.
func (d *Decoder) liftText(line []byte) (end int) {
	if d.quotedKey == nil {
		d.quotedKey = []byte(`"` + d.TextKey + `":`)
	}
	_, value, _ := bytes.Cut(line, d.quotedKey)
	if value = bytes.TrimLeft(value, " "); len(value) == 0 || value[0] != '"' {
		return 0
	}
	var rest []byte
	if d.lifted, rest = unquote(d.lifted[:0], value[1:]); rest == nil {
		return 0
	}
	d.shortened = append(append(d.shortened[:0], line[:len(line)-len(value)+1]...), rest...)
	return len(line) - len(value) + 2
}

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unquote decodes a JSON string from after its first quote. The rest starts at its last, or is nil if the string is not valid.
func unquote(buffer, quoted []byte) (text, rest []byte) {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	text = slices.Grow(buffer, len(quoted))[:len(quoted)]
	for from, to := 0, 0; ; {
		for from+8 <= len(quoted) {
			word := binary.LittleEndian.Uint64(quoted[from : from+8])
			binary.LittleEndian.PutUint64(text[to:to+8], word)
			// A borrow can set bits above the first byte that is special, never below it.
			if special := ((word - ' '*ones) | (word ^ '"'*ones - ones) | (word ^ '\\'*ones - ones)) &^ word & highBits; special != 0 {
				plain := bits.TrailingZeros64(special) / 8
				from, to = from+plain, to+plain
				break
			}
			from, to = from+8, to+8
		}
		switch rest := quoted[from:]; {
		case len(rest) < 2 || rest[0] < ' ':
			return text, nil
		case rest[0] == '"' && utf8.Valid(text[:to]):
			return text[:to], rest
		case rest[0] == '"':
			return text, nil
		case rest[0] != '\\':
			text[to], from, to = rest[0], from+1, to+1
		case unescaped[rest[1]] != 0:
			text[to], from, to = unescaped[rest[1]], from+2, to+1
		default:
			r, size := escapedRune(rest), len(`\u0000`)
			if utf16.IsSurrogate(r) {
				if r, size = utf16.DecodeRune(r, escapedRune(rest[size:])), 2*size; r == utf8.RuneError {
					r = -1
				}
			}
			if r < 0 {
				return text, nil
			}
			from, to = from+size, to+utf8.EncodeRune(text[to:], r)
		}
	}
}

// escapedRune returns -1 unless the bytes start with \u and four hexadecimal digits.
func escapedRune(escape []byte) rune {
	if len(escape) >= 6 && string(escape[:2]) == `\u` {
		if value, err := strconv.ParseUint(string(escape[2:6]), 16, 16); err == nil {
			return rune(value)
		}
	}
	return -1
}
