package record

import (
	"bytes"
	"encoding/base64"
	"math"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// These append the values of typed columns as JSON, so that Parquet and Arrow give the same records.

// The layouts of times without a zone.
const (
	LocalTimestamp = "2006-01-02T15:04:05.999999999"
	TimeOfDay      = "15:04:05.999999999"
)

// AppendBytes appends a string if the data is UTF-8, since some writers do not mark their strings.
func AppendBytes(dst, data []byte) []byte {
	if !utf8.Valid(data) {
		return append(base64.StdEncoding.AppendEncode(append(dst, `{"base64":"`...), data), `"}`...)
	}
	return AppendString(dst, data)
}

// AppendFloat keeps a whole one a float, and makes null of what JSON lacks, as pandas does.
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
