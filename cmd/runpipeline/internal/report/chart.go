package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/corpuspack/corpuspack/internal/figure"
)

// A bar is a row of a table, drawn at a percentage of the longest.
type bar struct {
	Label, Value, Share string
	Percent             float64
	amount              int64
}

func countBar(label string, count, total int64) bar {
	return bar{Label: label, Value: figure.Number(count), Share: figure.Share(count, total), amount: count}
}

func scaleBars(bars []bar) {
	var longest int64
	for _, b := range bars {
		longest = max(longest, b.amount)
	}
	for i := range bars {
		bars[i].Percent = percentOf(bars[i].amount, longest)
	}
}

func percentOf(part, whole int64) float64 {
	return rounded(100 * float64(part) / float64(max(whole, 1)))
}

// rounded keeps the page short, and the same on every processor.
func rounded(percent float64) float64 { return math.Round(100*percent) / 100 }

type point struct{ X, Y int64 }

// A chart is a line. Its places are percentages from the top left, so that it fills any width while its text keeps its size.
type chart struct {
	XName, YName   string
	XTicks, YTicks []mark
	Line           string
	Points         []mark
}

type mark struct {
	X, Y float64
	Text string
}

// A scale returns the ticks of an axis that reaches a value, and how far along it any value lies, from 0 to 1.
type scale func(largest int64) (ticks []int64, along func(int64) float64)

func logScale(largest int64) ([]int64, func(int64) float64) {
	ticks := []int64{1, 10}
	for last := ticks[1]; last < largest; last *= 10 {
		ticks = append(ticks, last*10)
	}
	return ticks, func(value int64) float64 { return math.Log10(float64(value)) / float64(len(ticks)-1) }
}

// linearScale has up to five steps of 1, 2 or 5 times a power of ten.
func linearScale(largest int64) ([]int64, func(int64) float64) {
	step := int64(1)
	for i := 0; 5*step < largest; i++ {
		step = step * [...]int64{4, 5, 4}[i%3] / 2
	}
	ticks := []int64{0, step}
	for last := step; last < largest; last += step {
		ticks = append(ticks, last+step)
	}
	return ticks, func(value int64) float64 { return float64(value) / float64(ticks[len(ticks)-1]) }
}

func newChart(s scale, points []point, xName, yName string, describe func(point) string) chart {
	var largest point
	for _, p := range points {
		largest = point{max(largest.X, p.X), max(largest.Y, p.Y)}
	}
	xTicks, alongX := s(largest.X)
	yTicks, alongY := s(largest.Y)
	left := func(x int64) float64 { return rounded(100 * alongX(x)) }
	top := func(y int64) float64 { return rounded(100 - 100*alongY(y)) }

	c := chart{XName: xName, YName: yName}
	for _, x := range xTicks {
		c.XTicks = append(c.XTicks, mark{X: left(x), Text: shortNumber(x)})
	}
	for _, y := range yTicks {
		c.YTicks = append(c.YTicks, mark{Y: top(y), Text: shortNumber(y)})
	}
	var line []string
	for _, p := range points {
		c.Points = append(c.Points, mark{left(p.X), top(p.Y), describe(p)})
		line = append(line, fmt.Sprintf("%g,%g", left(p.X), top(p.Y)))
	}
	c.Line = strings.Join(line, " ")
	return c
}

func shortNumber(n int64) string {
	value, prefix := humanize.ComputeSI(float64(n))
	return humanize.Ftoa(value) + strings.Replace(prefix, "G", "B", 1)
}
