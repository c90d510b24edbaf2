package report

import (
	"cmp"
	"context"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
)

// Causes after the first so many kinds are counted together.
const listedCauses = 100

// A cause is the skips whose messages differ only in their particulars.
type cause struct {
	// Message is theirs if they all have the same, and else has … for the particulars.
	Message            string
	Count, BrokenFiles int64
	First              document.Skip
}

// Example gives the first one's place, and its message unless that is the cause's.
func (c cause) Example() string {
	return strings.TrimSuffix(c.First.String(), ": "+c.Message)
}

// particulars are what a message quotes, lists or counts of one record.
var particulars = regexp.MustCompile(strings.Join([]string{
	`(?:,? ?"(?:[^"\\]|\\.)*")+`, // strings
	` '(?:[^'\\]|\\.\w*)'`,       // a character
	` ?\[[^\]]*\]| ?\{[^}]*\}`,   // JSON
	` \(?\d\w*\)?`,               // a number, but not that of UTF-8
}, "|"))

// kindOf leaves out the remedy too.
func kindOf(message string) string {
	kind, _, _ := strings.Cut(particulars.ReplaceAllLiteralString(message, " …"), "; ")
	return kind
}

// readCauses returns the commonest first.
func readCauses(ctx context.Context, skips iter.Seq2[document.Skip, error]) (causes []cause, _ error) {
	indexes := map[string]int{}
	var message, kind string // of the last skip, which is often like the next
	for skip, err := range skips {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if skip.Cause != message {
			message, kind = skip.Cause, kindOf(skip.Cause)
		}
		if _, known := indexes[kind]; !known && len(causes) >= listedCauses {
			kind = "other causes"
		}
		if _, known := indexes[kind]; !known {
			indexes[kind] = len(causes)
			causes = append(causes, cause{Message: message, First: skip})
		}
		c := &causes[indexes[kind]]
		c.Count++
		if skip.RestOfFile {
			c.BrokenFiles++
		}
		if message != c.First.Cause {
			c.Message = kind
		}
	}
	slices.SortStableFunc(causes, func(a, b cause) int { return cmp.Compare(b.Count, a.Count) })
	return causes, nil
}
