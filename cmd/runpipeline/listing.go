package main

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// A listing is labels with their values, which it lines up.
type listing struct {
	indent string
	lines  [][2]string
}

func (l *listing) add(label string, value any) {
	l.lines = append(l.lines, [2]string{printable(label), printable(fmt.Sprint(value))})
}

func (l *listing) String() string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, line := range l.lines {
		_, _ = fmt.Fprintf(columns, "%s%s\t%s\n", l.indent, line[0], line[1])
	}
	_ = columns.Flush()
	return text.String()
}
