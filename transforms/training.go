package transforms

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/draw"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/transforms/internal/cut"
)

func init() {
	for _, s := range []step{LabelOptions{}, CutOptions{}, HoldOutOptions{}} {
		gob.Register(s)
	}
}

// LabelOptions say how to store the labels that [Read] has found.
type LabelOptions struct {
	// Cats are all the labels of doc.cats. Without any, documents keep the cats that they have.
	Cats []string
	// Entities stores the spans, with O elsewhere. Align is strict, the default, contract or expand.
	Entities bool
	Align    string
	// SkipErrors enters a document whose spans do not fit its tokens in its batch's account, instead of failing.
	SkipErrors bool
}

// Label turns a tokenized PCollection<*document.Batch>, which was read with [input.Options].CatsKey
// or EntsKey, into the same batches with doc.cats and entities.
func Label(s beam.Scope, o LabelOptions, batches beam.PCollection, options ...Option) beam.PCollection {
	return applyStep(s, "Label", o, batches, options)
}

func (o LabelOptions) scheme() labels.Scheme {
	return labels.Scheme{Cats: slices.Compact(slices.Sorted(slices.Values(o.Cats))), Entities: o.Entities, Align: labels.Alignment(o.Align), Skip: o.SkipErrors}
}

func (o LabelOptions) ready(context.Context) (batchFunc, error) {
	const bytesPerScore = 10
	scheme, catsBytes := o.scheme(), 0
	for _, label := range scheme.Cats {
		catsBytes += len(label) + bytesPerScore
	}
	return adding(catsBytes, func(batch *document.Batch) (*document.Batch, error) {
		labelled, err := labels.Apply(batch, scheme)
		if fault, found := errors.AsType[*labels.Fault](err); found {
			return nil, errorAt(fault.Of, fault.Err)
		}
		return labelled, err
	}), scheme.Align.Validate()
}

// errorAt returns the error for the record, or the stored document, that some labels are from.
func errorAt(from document.Labels, cause error) *input.Error {
	at := from.Place
	if at.ID != "" {
		cause = fmt.Errorf("document %q: %w", at.ID, cause)
	}
	return &input.Error{Path: from.Path, Line: at.Line, Record: at.Record, Byte: at.Byte, Err: cause}
}

// CutOptions say how to divide long documents.
type CutOptions struct {
	MaxTokens int
	// EntsKey names a field whose offsets would be wrong in a piece. It is taken out of the metadata.
	EntsKey string
}

// Cut turns a tokenized PCollection<*document.Batch> into batches of pieces. It cuts at the ends of sentences
// where it can, and never inside an entity. A piece has its document's id, and "char_offset" in its metadata.
func Cut(s beam.Scope, o CutOptions, batches beam.PCollection, options ...Option) beam.PCollection {
	return applyStep(s, "Cut", o, batches, options)
}

func (o CutOptions) ready(context.Context) (batchFunc, error) {
	return func(batch *document.Batch) (division, error) {
		pieces, err := cut.Batch(batch, cut.Options(o))
		if err != nil {
			return division{}, err
		}
		return division{pieces.Parts(), func(part document.Part) (*document.Batch, error) { return pieces.Batch(part), nil }}, nil
	}, nil
}

// HoldOutOptions name one side of a division by the hash of the text.
type HoldOutOptions struct {
	Share float64 // of the texts that are held out
	Seed  uint64
	Dev   bool // those, and not the rest
}

// HoldOut keeps one side of a PCollection<*document.Batch>. What was lost in reading stays
// in the accounts of the side that is not held out, so that it is counted once.
func HoldOut(s beam.Scope, side HoldOutOptions, batches beam.PCollection, options ...Option) beam.PCollection {
	return applyStep(s, "HoldOut", side, batches, options)
}

func (h HoldOutOptions) ready(context.Context) (batchFunc, error) {
	return undivided(func(batch *document.Batch) (*document.Batch, error) {
		kept := *batch.Filter(func(doc document.Doc) bool { return draw.IsHeldOut(h.Seed, h.Share, doc.Text()) == h.Dev })
		if h.Dev {
			kept.Account = document.Account{}
		}
		return &kept, nil
	}), nil
}
