package record

import (
	"bytes"
	"encoding/base64"
	"math"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// The functions here append values as JSON, so that every format gives the same record for the same data.

// The layouts of times without a zone.
const (
	LocalTimestamp = "2006-01-02T15:04:05.999999999"
	TimeOfDay      = "15:04:05.999999999"
)

// AppendBytes appends {"base64": …}, or a string if the data is UTF-8, since some writers do not mark their strings.
func AppendBytes(dst, data []byte) []byte {
	if !utf8.Valid(data) {
		return append(base64.StdEncoding.AppendEncode(append(dst, `{"base64":"`...), data), `"}`...)
	}
	return AppendString(dst, data)
}

// AppendFloat appends a number, with ".0" if it is whole. As in pandas, NaN and the infinities become null.
func AppendFloat(dst []byte, value float64) []byte {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return append(dst, "null"...)
	}
	start := len(dst)
	dst = jsontext.AppendFloat(dst, value, 64)
	if !bytes.ContainsAny(dst[start:], ".e") {
		dst = append(dst, ".0"...)
	}
	return dst
}

// AppendTime appends a time in UTC.
func AppendTime(dst []byte, t time.Time, layout string) []byte {
	return append(t.UTC().AppendFormat(append(dst, '"'), layout), '"')
}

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

// AppendString appends text as a JSON string. It keeps bytes that are not UTF-8, so that --invalid decides about them.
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
