package document

import (
	"slices"

	"github.com/corpuspack/corpuspack/internal/view"
)

// A stringColumn holds strings end to end.
type stringColumn struct {
	data []byte // only ever appended to, so strings may point into it
	ends []int
}

func (c *stringColumn) grow(bytes int) { c.data = slices.Grow(c.data, bytes) }

func (c *stringColumn) append(s string) {
	c.data = append(c.data, s...)
	c.ends = append(c.ends, len(c.data))
}

func (c *stringColumn) at(i int) string {
	start := 0
	if i > 0 {
		start = c.ends[i-1]
	}
	return view.String(c.data[start:c.ends[i]])
}
