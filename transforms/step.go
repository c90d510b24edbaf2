package transforms

import (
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

type batchFunc func(*document.Batch) (*document.Batch, error)

// applyStep runs a step on every core. As in [Read], a batch that fails is passed on as data, so that
// the earliest fault in the input fails the pipeline, in whatever order a runner takes the splits.
func applyStep(s beam.Scope, name string, do step, batches beam.PCollection, options []Option) beam.PCollection {
	id, inner := jobID(options), s.Scope("corpuspack."+name)
	failures, results := beam.ParDo2(inner, &stepFn{JobID: id, Step: seal(&do), Windowed: isWindowed(batches)}, batches)
	if isWindowed(batches) {
		return results
	}
	if all := findJob(id).noteFailures(s, failures); !settingsOf(options).failLater {
		failAt(inner, id, all)
	}
	return results
}

type stepFn struct {
	JobID    string
	Step     []byte
	Windowed bool

	do     batchFunc
	queue  ordered[stepResult]
	failed *document.Position // nothing after it is worth passing on
}

type stepResult struct {
	batch *document.Batch
	at    document.Position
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
	fn.failed = nil
}

func (fn *stepFn) ProcessElement(ctx context.Context, time beam.EventTime, batch *document.Batch, fail func(readFailure), emit func(beam.EventTime, *document.Batch)) error {
	job, do, windowed := findJob(fn.JobID), fn.do, fn.Windowed
	return fn.queue.add(ctx, time, func() (stepResult, error) {
		result, err := do(batch)
		// A batch without a position may be from a stream, which has no end to wait for.
		if marked := job.fail(batch.Position, err); windowed || batch.Position.Sequence == 0 {
			return stepResult{batch: result}, marked
		}
		return stepResult{result, batch.Position, err}, nil
	}, fn.passOn(fail, emit))
}

func (fn *stepFn) FinishBundle(ctx context.Context, fail func(readFailure), emit func(beam.EventTime, *document.Batch)) error {
	return fn.queue.drain(ctx, fn.passOn(fail, emit))
}

func (fn *stepFn) passOn(fail func(readFailure), emit func(beam.EventTime, *document.Batch)) func(beam.EventTime, stepResult) {
	return func(time beam.EventTime, r stepResult) {
		switch {
		case fn.failed != nil && precedes(*fn.failed, r.at):
		case r.err != nil:
			fn.failed = &r.at
			fail(readFailure{r.at, r.err.Error()})
		default:
			emit(time, r.batch)
		}
	}
}
