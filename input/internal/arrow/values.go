package arrow

import (
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/corpuspack/corpuspack/input/internal/record"
)

// A valueWriter writes rows as JSON, with the values that the same table would have in Parquet.
type valueWriter struct {
	limit int
	json  []byte
	size  int // of the row's strings, and one for each element of its lists
}

func (w *valueWriter) row(batch arrow.RecordBatch, i int) ([]byte, error) {
	w.json, w.size = append(w.json[:0], '{'), 0
	for n, column := range batch.Columns() {
		w.json = w.appendValue(record.AppendKey(w.json, batch.ColumnName(n)), column, i)
	}
	if w.json = append(w.json, '}'); w.size > w.limit {
		return nil, record.Bad{Err: record.ErrTooLong}
	}
	return w.json, nil
}

// fits counts some bytes against the limit.
func (w *valueWriter) fits(size int) bool {
	w.size += size
	return w.size <= w.limit
}

func (w *valueWriter) appendValue(dst []byte, column arrow.Array, i int) []byte {
	if column.DataType().ID() == arrow.NULL || column.IsNull(i) {
		return append(dst, "null"...)
	}
	switch c := column.(type) {
	case interface{ Value(int) string }:
		if text := c.Value(i); w.fits(len(text)) {
			return record.AppendString(dst, text)
		}
		return append(dst, "null"...)
	case interface{ Value(int) []byte }:
		if data := c.Value(i); w.fits(len(data)) {
			return record.AppendBytes(dst, data)
		}
		return append(dst, "null"...)
	case *array.Map:
		return w.appendEach(dst, c, i, "{}", func(dst []byte, at int) []byte {
			start := len(dst)
			if dst = w.appendValue(dst, c.Keys(), at); dst[start] != '"' {
				dst = record.AppendString(dst[:start], string(dst[start:]))
			}
			return w.appendValue(append(dst, ':'), c.Items(), at)
		})
	case array.ListLike:
		return w.appendEach(dst, c, i, "[]", func(dst []byte, at int) []byte { return w.appendValue(dst, c.ListValues(), at) })
	case *array.Struct:
		dst = append(dst, '{')
		fields := c.DataType().(*arrow.StructType)
		for n := range c.NumField() {
			dst = w.appendValue(record.AppendKey(dst, fields.Field(n).Name), c.Field(n), i)
		}
		return append(dst, '}')
	case *array.Dictionary:
		return w.appendValue(dst, c.Dictionary(), c.GetValueIndex(i))
	case *array.RunEndEncoded:
		return w.appendValue(dst, c.Values(), c.GetPhysicalIndex(i))
	case array.ExtensionArray:
		return w.appendValue(dst, c.Storage(), i)
	default:
		return appendScalar(dst, column, i)
	}
}

func (w *valueWriter) appendEach(dst []byte, list array.ListLike, i int, brackets string, appendOne func([]byte, int) []byte) []byte {
	dst = append(dst, brackets[0])
	start, end := list.ValueOffsets(i)
	for at := start; at < end && w.fits(1); at++ {
		if at > start {
			dst = append(dst, ',')
		}
		dst = appendOne(dst, int(at))
	}
	return append(dst, brackets[1])
}

func appendScalar(dst []byte, column arrow.Array, i int) []byte {
	switch c := column.(type) {
	case *array.Float16:
		return record.AppendFloat(dst, float64(c.Value(i).Float32()))
	case *array.Float32:
		return record.AppendFloat(dst, float64(c.Value(i)))
	case *array.Float64:
		return record.AppendFloat(dst, c.Value(i))
	case *array.Timestamp:
		t := c.DataType().(*arrow.TimestampType)
		if t.TimeZone == "" {
			return record.AppendTime(dst, c.Value(i).ToTime(t.Unit), record.LocalTimestamp)
		}
		return record.AppendTime(dst, c.Value(i).ToTime(t.Unit), time.RFC3339Nano)
	case *array.Time32:
		return record.AppendTime(dst, c.Value(i).ToTime(c.DataType().(*arrow.Time32Type).Unit), record.TimeOfDay)
	case *array.Time64:
		return record.AppendTime(dst, c.Value(i).ToTime(c.DataType().(*arrow.Time64Type).Unit), record.TimeOfDay)
	case *array.Duration:
		return strconv.AppendInt(dst, int64(c.Value(i)), 10)
	case *array.Decimal128:
		return record.AppendString(dst, c.Value(i).ToString(c.DataType().(*arrow.Decimal128Type).Scale))
	}
	if id := column.DataType().ID(); arrow.IsInteger(id) || id == arrow.BOOL {
		return append(dst, column.ValueStr(i)...)
	}
	return record.AppendString(dst, column.ValueStr(i)) // dates, and the rare types, as the library prints them
}
