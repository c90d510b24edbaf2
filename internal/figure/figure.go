// Package figure writes numbers for people, so that messages and reports give the same figure alike.
package figure

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
)

// Number gives 1,234.
func Number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Count gives "1 token" or "1,234 tokens".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Size gives "12 bytes" or "1.2 MB", where MB is a million bytes.
func Size(bytes int64) string {
	if bytes < 1000 {
		return Count(bytes, "byte")
	}
	value, prefix := humanize.ComputeSI(float64(bytes))
	if value >= 999.95 { // which would be printed as 1000.0
		value, prefix = humanize.ComputeSI(1.001 * float64(bytes))
	}
	return fmt.Sprintf("%.1f %sB", value, prefix)
}

// Share gives 12.3%. It rounds down, so that only all is 100.0%, and only none is 0.0%.
func Share(part, whole int64) string {
	tenths := math.Floor(1000 * float64(part) / float64(max(whole, 1)))
	if tenths == 0 && part > 0 {
		return "<0.1%"
	}
	return fmt.Sprintf("%.1f%%", tenths/10)
}

// Ratio gives one size as a percentage of another, such as 27%. It adds a decimal where rounding would give a false 0% or 100%.
func Ratio(size, other int64) string {
	percent := 100 * float64(size) / float64(max(other, 1))
	switch rounded := math.RoundToEven(percent); {
	case rounded == percent || rounded != 0 && rounded != 100:
		return fmt.Sprintf("%.0f%%", rounded)
	case percent < 100:
		return Share(size, other)
	default:
		return fmt.Sprintf("%.1f%%", max(percent, 100.1))
	}
}
