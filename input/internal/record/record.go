// Package record is what the readers of all formats have in common.
package record

import "errors"

// A Scanner cuts a file into records. Those of a format with fields are JSON objects,
// whose strings may still have bytes that are not UTF-8.
type Scanner interface {
	// Next returns a record, valid until the next call, and where it starts. After the last one the
	// error is io.EOF. After a [Bad] one the scanner can go on; after any other, the rest is lost.
	Next() ([]byte, Place, error)
}

// A Place is where something is in a file's text, once that is decompressed and decoded.
type Place struct {
	Line int64 // from 1, or 0 if the format has no lines
	Byte int64 // from 0
}

// Bad is the fault of one record.
type Bad struct{ Err error }

func (b Bad) Error() string { return b.Err.Error() }

func (b Bad) Unwrap() error { return b.Err }

// ErrTooLong means that a record is over the scanner's limit.
var ErrTooLong = errors.New("the record is too long")

// ErrCutShort is in the error of a file that ends as it would if its writer had paused. Its text fits into a sentence.
var ErrCutShort = errors.New("cut short")

var escapes = func() (table [256]string) {
	const hex = "0123456789abcdef"
	for b := range 0x20 {
		table[b] = `\u00` + string(hex[b>>4]) + string(hex[b&15])
	}
	table['"'] = `\"`
	table['\\'] = `\\`
	table['\n'] = `\n`
	table['\t'] = `\t`
	return table
}()

// AppendString appends text as a JSON string. Unlike a library's, it leaves bad bytes for the job's policy to judge.
func AppendString[T string | []byte](dst []byte, text T) []byte {
	dst = append(dst, '"')
	done := 0
	for i := 0; i < len(text); i++ {
		if b := text[i]; b < 0x20 || b == '"' || b == '\\' {
			dst = append(append(dst, text[done:i]...), escapes[b]...)
			done = i + 1
		}
	}
	return append(append(dst, text[done:]...), '"')
}

// AppendKey appends the key of an object's member, after the brace or a comma.
func AppendKey(dst []byte, key string) []byte {
	if dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	return append(AppendString(dst, key), ':')
}
