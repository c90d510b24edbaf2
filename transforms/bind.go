package transforms

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
)

func init() {
	registerElement[Piece]()
	registerDoFn[bindFn]()
}

// A Piece is one batch, compressed.
type Piece struct {
	Position  document.Position
	TextBytes int64
	DocBin    *binder.Piece
}

// Bind turns a tokenized PCollection<*document.Batch> into PCollection<Piece>.
func Bind(s beam.Scope, batches beam.PCollection, options ...Option) beam.PCollection {
	return beam.ParDo(s.Scope("corpuspack.Bind"), &bindFn{JobID: jobID(options), Windowed: isWindowed(batches)}, batches)
}

type bindFn struct {
	JobID    string
	Windowed bool

	queue ordered[Piece]
}

func (fn *bindFn) StartBundle(func(beam.EventTime, Piece)) {
	fn.queue = newOrdered[Piece](findJob(fn.JobID).workers, fn.Windowed)
}

func (fn *bindFn) ProcessElement(ctx context.Context, time beam.EventTime, batch *document.Batch, emit func(beam.EventTime, Piece)) error {
	job := findJob(fn.JobID)
	return fn.queue.add(ctx, time, func() (Piece, error) {
		bound, err := binder.Bind(batch)
		return Piece{batch.Position, int64(batch.TextBytes()), bound}, job.fail(batch.Position, err)
	}, emit)
}

func (fn *bindFn) FinishBundle(ctx context.Context, emit func(beam.EventTime, Piece)) error {
	return fn.queue.drain(ctx, emit)
}
