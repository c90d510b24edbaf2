package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/corpuspack/corpuspack/input/internal/record"
)

// A formatter appends a value that is not null, as JSON.
type formatter func(dst []byte, v parquet.Value) []byte

func logicalType(t parquet.Type) format.LogicalTypeValue {
	if logical := t.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

func formatterFor(t parquet.Type, declared format.SchemaElement) formatter {
	if _, isHalf := declared.LogicalType.Value.(*format.Float16Type); isHalf { // which the library has no type for
		return appendFloat16
	}
	switch logical := logicalType(t).(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		return func(dst []byte, v parquet.Value) []byte { return record.AppendString(dst, v.ByteArray()) }
	case *format.DateType:
		return timeFormatter(24*time.Hour, time.DateOnly)
	case *format.TimeType:
		return timeFormatter(logical.Unit.Value.Duration(), record.TimeOfDay)
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return timeFormatter(logical.Unit.Value.Duration(), time.RFC3339Nano)
		}
		return timeFormatter(logical.Unit.Value.Duration(), record.LocalTimestamp)
	case *format.DecimalType:
		return decimalFormatter(int(min(max(logical.Scale, 0), 1000)))
	case *format.UUIDType:
		return func(dst []byte, v parquet.Value) []byte {
			id := v.ByteArray()
			return fmt.Appendf(dst, `"%x-%x-%x-%x-%x"`, id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		}
	case *format.IntType:
		if !logical.IsSigned {
			return appendUnsigned
		}
	}
	return appendPlain
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func appendUnsigned(dst []byte, v parquet.Value) []byte {
	if v.Kind() == parquet.Int32 {
		return strconv.AppendUint(dst, uint64(v.Uint32()), 10)
	}
	return strconv.AppendUint(dst, v.Uint64(), 10)
}

func appendPlain(dst []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(dst, v.Boolean())
	case parquet.Int32, parquet.Int64:
		return strconv.AppendInt(dst, integer(v), 10)
	case parquet.Int96: // the timestamps of Spark and Hive: nanoseconds, and a Julian day
		const julianDayOf1970 = 2_440_588
		parts := v.Int96()
		return record.AppendTime(dst, time.Unix((int64(parts[2])-julianDayOf1970)*86_400, int64(parts[1])<<32|int64(parts[0])), record.LocalTimestamp)
	case parquet.Float:
		return record.AppendFloat(dst, float64(v.Float()))
	case parquet.Double:
		return record.AppendFloat(dst, v.Double())
	}
	return record.AppendBytes(dst, v.ByteArray())
}

func appendFloat16(dst []byte, v parquet.Value) []byte {
	bits := binary.LittleEndian.Uint16(v.ByteArray())
	sign := 1 - 2*float64(bits>>15)
	exponent := int(bits >> 10 & 31)
	fraction := float64(bits & 1023)
	switch exponent {
	case 31:
		return record.AppendFloat(dst, math.NaN())
	case 0:
		return record.AppendFloat(dst, sign*math.Ldexp(fraction, -24))
	default:
		return record.AppendFloat(dst, sign*math.Ldexp(1024+fraction, exponent-25))
	}
}

func timeFormatter(unit time.Duration, layout string) formatter {
	return func(dst []byte, v parquet.Value) []byte {
		if unit >= time.Second {
			return record.AppendTime(dst, time.Unix(integer(v)*int64(unit/time.Second), 0), layout)
		}
		perSecond := int64(time.Second / unit)
		return record.AppendTime(dst, time.Unix(integer(v)/perSecond, integer(v)%perSecond*int64(unit)), layout)
	}
}

// decimalFormatter makes strings, so that no digit is lost.
func decimalFormatter(scale int) formatter {
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return func(dst []byte, v parquet.Value) []byte {
		digits := new(big.Int)
		if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
			digits.SetInt64(integer(v))
		} else if data := v.ByteArray(); digits.SetBytes(data).BitLen() == 8*len(data) && len(data) > 0 {
			digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
		}
		return record.AppendString(dst, new(big.Rat).SetFrac(digits, divisor).FloatString(scale))
	}
}
