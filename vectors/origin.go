package vectors

import (
	"fmt"
	"strings"
)

// An Origin is what a table's reader has noticed.
type Origin struct {
	Format   Format
	Repeated Instances // rows that were dropped, since an earlier one has their key
	NotUTF8  Instances // keys that were kept as bytes
	// Spaced are keys that were read with white space which the format does not tell from a separator.
	Spaced Instances
	// Unterminated means that text lacks its last line ending, as a cut file would.
	Unterminated bool
}

// Origin describes the file that the table was read from.
func (t *Table) Origin() Origin { return t.origin }

// Warnings puts what is unusual into words.
func (o Origin) Warnings() (warnings []string) {
	if o.Repeated.Count > 0 {
		warnings = append(warnings, fmt.Sprintf("rows that are dropped because their key came earlier: %v", o.Repeated))
	}
	if o.NotUTF8.Count > 0 {
		warnings = append(warnings, fmt.Sprintf("keys that are not UTF-8, so that no token matches them: %v", o.NotUTF8))
	}
	if o.Spaced.Count > 0 {
		warnings = append(warnings, fmt.Sprintf("keys that are taken to include white space, though the format does not mark it as theirs: %v", o.Spaced))
	}
	if o.Unterminated {
		warnings = append(warnings, "the last row has no line ending; if the file is cut there, its last value is wrong")
	}
	return warnings
}

// Instances counts something, and has its first case.
type Instances struct {
	Count int
	Row   int64 // in the file, from 1
	Key   string
}

func (n *Instances) add(row int64, key string) {
	n.Count++
	if n.Count == 1 {
		n.Row, n.Key = row, strings.Clone(key)
	}
}

// String gives the count and the first case.
func (n Instances) String() string {
	if n.Count == 0 {
		return "0"
	}
	return fmt.Sprintf("%d (the first is %.60q, in row %d)", n.Count, n.Key, n.Row)
}
