package decimal_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/vectors/internal/decimal"
)

func check(t *testing.T, text string) {
	want, err := strconv.ParseFloat(text, 32)
	if strings.ContainsAny(text, "xX_nN") {
		return // hexadecimal, and the spellings of NaN, are where the two differ on purpose
	}
	if got, ok := decimal.Parse([]byte(text)); ok != (err == nil) || ok && math.Float32bits(got) != math.Float32bits(float32(want)) {
		t.Fatalf("%q gives %v, %v; want %v, %v", text, got, ok, float32(want), err)
	}
}

// The hardest numbers lie next to halfway between two float32s, where rounding twice goes wrong.
func TestRoundsAsStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 30_000 {
		value := math.Float32frombits(random.Uint32())
		if random.IntN(2) == 0 {
			value = float32(random.NormFloat64())
		}
		halfway := (float64(value) + float64(math.Nextafter32(value, 0))) / 2
		for _, digits := range []int{0, 4, 8, 15, 16, 17, 18, 19} {
			for _, form := range []byte("efg") {
				check(t, strconv.FormatFloat(halfway, form, digits, 64))
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "-", ".", "-.", "-0", "1.", ".5", "+1", "1e", "1e5", "1e-05", "1E+100", "1e+39", "1.2.3", "--1", "0.0000000000000000000001", "1.00000005960464478"} {
		f.Add(seed)
	}
	f.Fuzz(check)
}
