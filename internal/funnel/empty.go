package funnel

import (
	"fmt"

	"github.com/corpuspack/corpuspack/input"
)

// An EmptyError is [input.ErrNoDocuments] for a job whose steps have left no text.
type EmptyError struct {
	Funnel Funnel
	// Side is that of a held-out set, if the funnel is of one side alone.
	Side      string
	FirstSkip string
}

func (e EmptyError) Error() string {
	cause := "the steps have left no documents with any text"
	if e.Side != "" {
		cause = fmt.Sprintf("the steps and --holdout leave no text for %s", e.Side)
	}
	if e.FirstSkip != "" {
		e.FirstSkip = "; the first that was skipped is " + e.FirstSkip
	}
	return fmt.Sprintf("%s: %v%s; try other settings with --dry-run, and then run them with --force", cause, e.Funnel, e.FirstSkip)
}

// Unwrap returns [input.ErrNoDocuments].
func (EmptyError) Unwrap() error { return input.ErrNoDocuments }
