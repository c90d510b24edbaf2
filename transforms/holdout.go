package transforms

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/draw"
	"github.com/corpuspack/corpuspack/internal/layout"
)

func init() { RegisterStep(HoldOutOptions{}) }

// HoldOutOptions name one side of a division by the hash of the text. They are a [Step].
type HoldOutOptions struct {
	Share float64 // of the texts that are held out
	Seed  uint64
	Dev   bool // keep the held-out texts instead of the others
}

// HoldOut keeps one side of a PCollection<*document.Batch>. What was skipped or dropped before it stays
// in the accounts of the side that is not held out, so that it is counted once.
func HoldOut(s beam.Scope, side HoldOutOptions, batches beam.PCollection, options ...Option) beam.PCollection {
	return applyStep(s, side, batches, options)
}

// Name returns "hold-out".
func (HoldOutOptions) Name() string { return "hold-out" }

// NeedsTokens returns false.
func (HoldOutOptions) NeedsTokens() bool { return false }

// Identity is the same for both sides.
func (h HoldOutOptions) Identity(context.Context) (dataset.Settings, error) {
	return dataset.Settings{Options: map[string]any{layout.HoldoutOption: h.Share, "seed": h.Seed}}, nil
}

// Prepare readies the step for a pipeline. The result has no Apply function, since that would have to list the other
// side's documents as dropped, and another pipeline stores them.
func (h HoldOutOptions) Prepare(context.Context) (Prepared, error) {
	return Prepared{divide: func(batch *document.Batch) (result[*document.Batch], error) {
		kept := *batch.Filter(func(doc document.Doc) bool { return draw.IsHeldOut(h.Seed, h.Share, doc.Text()) == h.Dev })
		if h.Dev {
			kept.Account = document.Account{}
		}
		return undivided(batch, &kept), nil
	}}, nil
}
