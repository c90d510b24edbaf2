package manifest

import (
	"cmp"

	"github.com/corpuspack/corpuspack/document"
)

// Losses count what a job has skipped, replaced or passed over in some batches.
type Losses struct {
	// Skipped counts the lines of skipped.jsonl, and FirstSkip describes the first.
	Skipped int64 `json:"skipped"`
	// BrokenFiles counts the skips that are of the rest of a file, and not of one record.
	BrokenFiles int64  `json:"broken_files,omitempty"`
	FirstSkip   string `json:"first_skip,omitempty"`
	// Replaced counts the bad characters that became U+FFFD.
	Replaced int64 `json:"replaced,omitempty"`
	// PassedOver counts the files that are binary, hidden or links, and FirstPassedOver names the first.
	PassedOver      int64  `json:"passed_over,omitempty"`
	FirstPassedOver string `json:"first_passed_over,omitempty"`
}

func lossesOf(a document.Account) Losses {
	l := Losses{Skipped: int64(len(a.Skips)), Replaced: a.Replaced, PassedOver: a.PassedOver, FirstPassedOver: a.FirstPassedOver}
	for _, skip := range a.Skips {
		if l.FirstSkip == "" {
			l.FirstSkip = skip.String()
		}
		if skip.RestOfFile {
			l.BrokenFiles++
		}
	}
	return l
}

// Add adds losses that came after.
func (l *Losses) Add(next Losses) {
	l.Skipped += next.Skipped
	l.BrokenFiles += next.BrokenFiles
	l.Replaced += next.Replaced
	l.PassedOver += next.PassedOver
	l.FirstSkip = cmp.Or(l.FirstSkip, next.FirstSkip)
	l.FirstPassedOver = cmp.Or(l.FirstPassedOver, next.FirstPassedOver)
}

// Enter adds an account that came after.
func (l *Losses) Enter(a document.Account) { l.Add(lossesOf(a)) }
