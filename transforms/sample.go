package transforms

import (
	"context"
	"fmt"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/draw"
)

func init() { RegisterStep(SampleOptions{}) }

// SampleOptions are a [Step] that keeps a share of the texts, by their hashes. The choice is independent of that of [HoldOut].
type SampleOptions struct {
	Share float64
	Seed  uint64
}

// Name returns "sample".
func (SampleOptions) Name() string { return "sample" }

// NeedsTokens returns false.
func (SampleOptions) NeedsTokens() bool { return false }

// Check refuses a share that is not above 0 and at most 1.
func (o SampleOptions) Check() error {
	if !(0 < o.Share && o.Share <= 1) {
		return fmt.Errorf("--sample is %v; give a share above 0 and up to 1, such as 0.01", o.Share)
	}
	return nil
}

// Identity records the share and the seed.
func (o SampleOptions) Identity(context.Context) (dataset.Settings, error) {
	return dataset.Settings{Options: map[string]any{"sample": o.Share, "seed": o.Seed}}, nil
}

// Prepare checks the share.
func (o SampleOptions) Prepare(context.Context) (Prepared, error) {
	reason := func(doc document.Doc) string {
		if draw.IsSampled(o.Seed, o.Share, doc.Text()) {
			return ""
		}
		return "not_sampled"
	}
	return Prepared{Apply: func(batch *document.Batch) (*document.Batch, error) { return batch.Drop(o.Name(), reason), nil }}, o.Check()
}
