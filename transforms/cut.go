package transforms

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/transforms/internal/cut"
)

func init() { RegisterStep(CutOptions{}) }

// CutOptions say how to divide long documents. They are a [Step].
type CutOptions struct {
	MaxTokens int
	// EntsKey and SpansKey name fields whose offsets would be wrong in a piece. They are taken out of the metadata.
	EntsKey, SpansKey string
}

// Cut turns a tokenized PCollection<*document.Batch> into batches of pieces. It cuts at the ends of sentences
// where it can, and never inside an entity or a span. A piece has its document's id, and "char_offset" in its metadata.
func Cut(s beam.Scope, o CutOptions, batches beam.PCollection, options ...Option) beam.PCollection {
	return applyStep(s, o, batches, options)
}

// Name returns "cut".
func (CutOptions) Name() string { return "cut" }

// NeedsTokens returns true.
func (CutOptions) NeedsTokens() bool { return true }

// Identity records the limit.
func (o CutOptions) Identity(context.Context) (dataset.Settings, error) {
	return dataset.Settings{Options: map[string]any{"max-tokens": o.MaxTokens}}, nil
}

// Prepare readies the step for a pipeline. The result has no Apply function, since the pieces of a batch may be too many
// for one batch.
func (o CutOptions) Prepare(context.Context) (Prepared, error) {
	return Prepared{divide: func(batch *document.Batch) (r result[*document.Batch], _ error) {
		pieces, err := cut.Batch(batch, cut.Options(o))
		if err == nil {
			r.parts = pieces.Parts()
			r.make = func(part document.Part) (*document.Batch, error) { return pieces.Batch(part), nil }
		}
		return r, err
	}}, nil
}
