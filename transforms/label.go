package transforms

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/labels"
)

func init() { RegisterStep(LabelOptions{}) }

// LabelOptions say how to store the labels that [Read] has found. They are a [Step].
type LabelOptions struct {
	// Cats are all the labels of doc.cats. Without any, documents keep the cats that they have.
	Cats []string
	// Entities stores the spans, with O elsewhere. Align is strict, the default, contract or expand.
	Entities bool
	// Spans stores those that may overlap, as doc.spans["sc"]. Align is for them too.
	Spans bool
	Align string
	// SkipErrors enters a document whose spans do not fit its tokens in its batch's account, instead of failing.
	SkipErrors bool
}

// Label turns a tokenized PCollection<*document.Batch>, which was read with [input.Options].CatsKey,
// EntsKey or the like, into the same batches with doc.cats, entities and spans.
func Label(s beam.Scope, o LabelOptions, batches beam.PCollection, options ...Option) beam.PCollection {
	return applyStep(s, o, batches, options)
}

func (o LabelOptions) scheme() labels.Scheme {
	return labels.Scheme{Cats: slices.Compact(slices.Sorted(slices.Values(o.Cats))), Entities: o.Entities, Spans: o.Spans, Align: labels.Alignment(o.Align), Skip: o.SkipErrors}
}

// hasOffsets reports whether the step stores labels that point into the text, and so may not fit its tokens.
func (o LabelOptions) hasOffsets() bool { return o.Entities || o.Spans }

// Name returns "label".
func (LabelOptions) Name() string { return "label" }

// NeedsTokens returns true.
func (LabelOptions) NeedsTokens() bool { return true }

// Identity records the alignment. The categories are among the options of the input.
func (o LabelOptions) Identity(context.Context) (s dataset.Settings, _ error) {
	if o.hasOffsets() {
		s.Options = map[string]any{"align": cmp.Or(o.Align, string(labels.Strict))}
	}
	return s, nil
}

// Prepare checks the alignment.
func (o LabelOptions) Prepare(context.Context) (Prepared, error) {
	const bytesPerScore = 10
	scheme, catsBytes := o.scheme(), 0
	for _, label := range scheme.Cats {
		catsBytes += len(label) + bytesPerScore
	}
	return Prepared{AddedBytes: catsBytes, mayGrow: true, Apply: func(batch *document.Batch) (*document.Batch, error) {
		labelled, err := labels.Apply(batch, scheme)
		if fault, found := errors.AsType[*labels.Fault](err); found {
			return nil, errorAt(fault.Of, fault.Err)
		}
		return labelled, err
	}}, scheme.Align.Validate()
}

// withFittingSpans skips the documents of a tokenized batch whose spans the step would refuse. The others get
// their entities, but no cats, since [Read] has checked those and they can take much memory.
func (o LabelOptions) withFittingSpans(batch *document.Batch) (*document.Batch, error) {
	found := slices.Clone(batch.Labels())
	for i := range found {
		found[i].Cats = nil
	}
	o.Cats, o.SkipErrors = nil, true
	return labels.Apply(batch.WithLabels(found), o.scheme())
}
