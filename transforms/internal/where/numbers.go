package where

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// maxDigits bounds the time that one number takes to parse.
const maxDigits = 4000

func asNumber(value any) (any, bool) {
	switch value := value.(type) {
	case int64, *big.Int, float64:
		return value, true
	case string:
		return parseNumber(strings.TrimSpace(value))
	default:
		return nil, false
	}
}

// parseNumber takes decimal numbers alone, and keeps every digit of an integer.
func parseNumber(text string) (any, bool) {
	if text == "" || len(text) > maxDigits || strings.TrimLeft(text, "0123456789+-.eE") != "" {
		return nil, false
	}
	if strings.ContainsAny(text, ".eE") {
		number, err := strconv.ParseFloat(text, 64)
		return number, err == nil
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil {
		return number, true
	}
	return new(big.Int).SetString(text, 10)
}

// compareNumbers is exact, also between an integer and a float.
func compareNumbers(a, b any) int {
	switch a := a.(type) {
	case int64:
		if b, isSame := b.(int64); isSame {
			return cmp.Compare(a, b)
		}
	case float64:
		if b, isSame := b.(float64); isSame {
			return cmp.Compare(a, b)
		}
	}
	return asBigFloat(a).Cmp(asBigFloat(b))
}

func asBigInt(number any) (*big.Int, bool) {
	if small, isSmall := number.(int64); isSmall {
		return big.NewInt(small), true
	}
	integer, isInteger := number.(*big.Int)
	return integer, isInteger
}

func asBigFloat(number any) *big.Float {
	if integer, isInteger := asBigInt(number); isInteger {
		return new(big.Float).SetInt(integer)
	}
	return big.NewFloat(number.(float64))
}

// calculate follows Python: integers do not overflow, a quotient is a float, and a remainder has the sign of the divisor.
// It is not ok for a division by zero, or a result that is not a number.
func calculate(operator string, a, b any) (_ any, ok bool) {
	if (operator == "/" || operator == "%") && asBigFloat(b).Sign() == 0 {
		return nil, false
	}
	integerA, isIntegerA := asBigInt(a)
	integerB, isIntegerB := asBigInt(b)
	if isIntegerA && isIntegerB && operator != "/" {
		return calculateIntegers(operator, integerA, integerB), true
	}
	floatA, _ := asBigFloat(a).Float64()
	floatB, _ := asBigFloat(b).Float64()
	result := calculateFloats(operator, floatA, floatB)
	return result, !math.IsNaN(result)
}

func calculateIntegers(operator string, a, b *big.Int) any {
	result := new(big.Int)
	switch operator {
	case "+":
		result.Add(a, b)
	case "-":
		result.Sub(a, b)
	case "*":
		result.Mul(a, b)
	default:
		if result.Mod(a, b); b.Sign() < 0 && result.Sign() != 0 {
			result.Add(result, b)
		}
	}
	if result.IsInt64() {
		return result.Int64()
	}
	return result
}

func calculateFloats(operator string, a, b float64) float64 {
	switch operator {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	}
	remainder := math.Mod(a, b)
	if remainder != 0 && remainder < 0 != (b < 0) {
		remainder += b
	}
	return remainder
}
