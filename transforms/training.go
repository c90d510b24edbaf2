package transforms

import (
	"context"
	"encoding/gob"
	"errors"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/cut"
	"github.com/corpuspack/corpuspack/internal/draw"
	"github.com/corpuspack/corpuspack/internal/labels"
)

func init() {
	for _, s := range []step{LabelOptions{}, CutOptions{}, Holdout{}, rowsStep{}} {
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

func (o LabelOptions) ready(context.Context) (batchFunc, error) {
	scheme := labels.Scheme{Cats: slices.Compact(slices.Sorted(slices.Values(o.Cats))), Entities: o.Entities, Align: labels.Alignment(o.Align), Skip: o.SkipErrors}
	return func(batch *document.Batch) (*document.Batch, error) {
		labelled, err := labels.Apply(batch, scheme)
		if fault, found := errors.AsType[*labels.Fault](err); found {
			return nil, input.ErrorAt(fault.Of, fault.Err)
		}
		return labelled, err
	}, scheme.Align.Validate()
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
	return func(batch *document.Batch) (*document.Batch, error) { return cut.Batch(batch, cut.Options(o)) }, nil
}

// A Holdout names one side of a split by the hash of the text.
type Holdout struct {
	Share float64 // of the texts that are held out
	Seed  uint64
	Dev   bool // those, and not the rest
}

// HoldOut keeps one side of a PCollection<*document.Batch>. What was lost in reading stays
// in the accounts of the side that is not held out, so that it is counted once.
func HoldOut(s beam.Scope, side Holdout, batches beam.PCollection, options ...Option) beam.PCollection {
	return applyStep(s, "HoldOut", side, batches, options)
}

func (h Holdout) ready(context.Context) (batchFunc, error) {
	return func(batch *document.Batch) (*document.Batch, error) {
		kept := *batch.Filter(func(doc document.Doc) bool { return draw.IsHeldOut(h.Seed, h.Share, doc.Text()) == h.Dev })
		if h.Dev {
			kept.Account = document.Account{}
		}
		return &kept, nil
	}, nil
}

// AttachRows turns a tokenized PCollection<*document.Batch> into the same batches with each token's row in the
// vocabulary of a folder, which [Write] stores beside each shard. The vocabulary must exist when the pipeline starts.
func AttachRows(s beam.Scope, folder string, batches beam.PCollection, options ...Option) beam.PCollection {
	return applyStep(s, "AttachRows", rowsStep{folder}, batches, options)
}

type rowsStep struct{ Folder string }

func (r rowsStep) ready(ctx context.Context) (batchFunc, error) {
	vocabulary, err := dataset.ReadVocabulary(ctx, r.Folder)
	return vocabulary.Attach, err
}
