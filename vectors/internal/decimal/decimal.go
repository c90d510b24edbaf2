// Package decimal turns text into the nearest float32, several times faster than strconv.
package decimal

import (
	"math"
	"strconv"
	"strings"

	"github.com/corpuspack/corpuspack/internal/view"
)

const maxDigits = 19 // as many as always fit in 64 bits

// powers holds the powers of ten around 0, each correctly rounded.
var powers = func() (table [128]float64) {
	for i := range table {
		table[i], _ = strconv.ParseFloat("1e"+strconv.Itoa(i-len(table)/2), 64)
	}
	return table
}()

// Scan reads the number that starts at text[i], and returns where it ends. If ok is
// false, the number is of a rare kind or is none, and [Parse] has to decide.
func Scan(text []byte, i int) (value float32, end int, ok bool) {
	var sign uint32
	if i < len(text) && text[i] == '-' {
		sign = 1 // half the values are, at random, so this must not be a jump
	}
	i += int(sign)
	var mantissa uint64
	first, exponent := i, 0
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		mantissa = mantissa*10 + uint64(text[i]-'0')
	}
	if i < len(text) && text[i] == '.' {
		first, i = first+1, i+1
		point := i
		for ; i < len(text) && text[i]-'0' <= 9; i++ {
			mantissa = mantissa*10 + uint64(text[i]-'0')
		}
		exponent = point - i
	}
	if i == first || i-first > maxDigits {
		return 0, i, false
	}
	if i+3 < len(text) && text[i]|0x20 == 'e' && (text[i+1] == '-' || text[i+1] == '+') && text[i+2]-'0' <= 9 && text[i+3]-'0' <= 9 {
		exponent += (',' - int(text[i+1])) * int((text[i+2]-'0')*10+text[i+3]-'0') // the comma lies between the two signs
		i += 4
	}
	if exponent < -37 || exponent > 19 { // the result may be subnormal, or too large
		return 0, i, false
	}
	// Three roundings leave this within three units in the last place. It rounds as
	// the true value does, unless it is that close to halfway between two float32s.
	near := float64(mantissa) * powers[exponent+len(powers)/2]
	const droppedBits, margin = 29, 4
	if (math.Float64bits(near)+margin)%(1<<droppedBits)-1<<(droppedBits-1) <= 2*margin {
		return 0, i, false
	}
	return math.Float32frombits(math.Float32bits(float32(near)) | sign<<31), i, true
}

// Parse returns the value of a whole field. It takes nan and inf, but no number too large for a float32.
func Parse(field []byte) (value float32, ok bool) {
	if value, end, ok := Scan(field, 0); ok && end == len(field) {
		return value, true
	}
	text := view.String(field)
	if strings.EqualFold(text, "-nan") { // as C prints it
		return float32(math.NaN()), true
	}
	wide, err := strconv.ParseFloat(text, 32)
	return float32(wide), err == nil && !strings.ContainsAny(text, "xX_")
}
