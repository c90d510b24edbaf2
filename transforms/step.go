package transforms

import (
	"cmp"
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
)

func init() { registerDoFn[stepFn]() }

// A step makes one batch of another. It travels as gob, so its type has to be registered there.
type step interface {
	// ready is called once by each DoFn. What it returns may be called on several goroutines at once.
	ready(context.Context) (batchFunc, error)
}

type batchFunc func(*document.Batch) (division, error)

// A division is a step's result for one batch. If the result would be too large to hold, it has
// several parts, and each is made only when the one before has been passed on.
type division struct {
	parts []document.Part
	make  func(document.Part) (*document.Batch, error)
}

// undivided returns a batchFunc for a step that makes no document much larger.
func undivided(do func(*document.Batch) (*document.Batch, error)) batchFunc {
	return func(batch *document.Batch) (division, error) {
		whole := document.Part{End: batch.Len(), Of: batch.Len()}
		return division{[]document.Part{whole}, func(document.Part) (*document.Batch, error) { return do(batch) }}, nil
	}
}

// adding returns a batchFunc for a step that adds so many bytes to every document.
func adding(bytes int, do func(*document.Batch) (*document.Batch, error)) batchFunc {
	return func(batch *document.Batch) (division, error) {
		if err := batch.CheckTokens(); err != nil {
			return division{}, err
		}
		parts := document.Divide(batch.Len(), func(i int) int { return batch.Doc(i).DataSize() + bytes })
		return division{parts, func(part document.Part) (*document.Batch, error) { return do(batch.Part(part)) }}, nil
	}
}

// applyStep runs a step on every core. As in [Read], a batch that fails is passed on as data, so that
// the earliest fault in the input fails the pipeline, in whatever order a runner takes the splits.
func applyStep(s beam.Scope, name string, do step, batches beam.PCollection, options []Option) beam.PCollection {
	id, inner := jobID(options), s.Scope("corpuspack."+name)
	fn := &stepFn{JobID: id, Step: seal(&do), Windowed: isWindowed(batches)}
	failures, results := beam.ParDo2(inner, fn, batches)
	if !fn.Windowed {
		noteFailures(inner, failures, &fn.FailsLater, options)
	}
	return results
}

type stepFn struct {
	JobID    string
	Step     []byte
	Windowed bool
	// FailsLater means that a later DoFn takes the failures. Otherwise this one returns them.
	FailsLater bool

	do     batchFunc
	queue  ordered[stepResult]
	failed *document.Position // nothing after it is worth passing on
	fatal  error              // a failure that cannot be passed on
}

// A stepResult is a division whose first part has been made.
type stepResult struct {
	division
	at    document.Position
	first *document.Batch
	err   error
}

func (fn *stepFn) Setup(ctx context.Context) error {
	do, err := unseal[step](fn.Step)
	if err == nil {
		fn.do, err = do.ready(ctx)
	}
	return findJob(fn.JobID).fail(document.Position{}, err)
}

func (fn *stepFn) StartBundle(func(readFailure), func(beam.EventTime, *document.Batch)) {
	fn.queue = newOrdered[stepResult](findJob(fn.JobID).workers, fn.Windowed)
	fn.failed, fn.fatal = nil, nil
}

func (fn *stepFn) ProcessElement(ctx context.Context, time beam.EventTime, batch *document.Batch, fail func(readFailure), emit func(beam.EventTime, *document.Batch)) error {
	do := fn.do
	err := fn.queue.add(ctx, time, func() (stepResult, error) {
		r := stepResult{at: batch.Position}
		if r.division, r.err = do(batch); r.err == nil {
			r.first, r.err = r.make(r.parts[0])
		}
		return r, nil
	}, fn.passOn(ctx, fail, emit))
	return cmp.Or(fn.fatal, err)
}

func (fn *stepFn) FinishBundle(ctx context.Context, fail func(readFailure), emit func(beam.EventTime, *document.Batch)) error {
	err := fn.queue.drain(ctx, fn.passOn(ctx, fail, emit))
	return cmp.Or(fn.fatal, err)
}

func (fn *stepFn) passOn(ctx context.Context, fail func(readFailure), emit func(beam.EventTime, *document.Batch)) func(beam.EventTime, stepResult) {
	return func(time beam.EventTime, r stepResult) {
		if fn.fatal != nil || fn.failed != nil && precedes(*fn.failed, r.at) {
			return
		}
		batch, err, at := r.first, r.err, r.at
		for next := 1; err == nil; next++ {
			emit(time, batch)
			if next == len(r.parts) {
				return
			}
			if fn.fatal = ctx.Err(); fn.fatal != nil {
				return
			}
			// A later step may find an earlier fault in a part that has been passed on.
			at = r.at.Part(r.parts[next])
			batch, err = r.make(r.parts[next])
		}
		marked := findJob(fn.JobID).fail(at, err)
		// A batch without a position may be from a stream, which has no end to wait for.
		if !fn.FailsLater || at.Sequence == 0 {
			fn.fatal = marked
			return
		}
		fn.failed = &at
		fail(readFailure{at, err.Error()})
	}
}
