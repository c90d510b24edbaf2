//go:build linux

package main

import (
	"cmp"
	"fmt"
	"slices"
)

type bar struct {
	name  string
	speed float64 // MB/s
}

// drawChart returns an SVG in which the first bar stands out. Its colours read on light and dark pages.
func drawChart(bars []bar) []byte {
	const left, longest, top, step = 100, 440, 36, 28
	ours := bars[0].name
	slices.SortFunc(bars, func(a, b bar) int { return cmp.Compare(b.speed, a.speed) })
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="600" height="%d" font-family="sans-serif" font-size="14" fill="#7d8590">
<text x="%d" y="20">Tokenizing on one core, in MB of text a second</text>
`, top+step*len(bars), left)
	for i, b := range bars {
		y, width, fill := top+step*i, longest*b.speed/bars[0].speed, "#7d8590"
		if b.name == ours {
			fill = "#2f81f7"
		}
		svg = fmt.Appendf(svg, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%.1f" height="20" fill="%s"/><text x="%.1f" y="%[2]d">%.1[9]f</text>
`, left-8, y+15, b.name, left, y, width, fill, left+width+8, b.speed)
	}
	return append(svg, "</svg>\n"...)
}
