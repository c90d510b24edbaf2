package transforms

import (
	"cmp"
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
)

// A work is what [applyFn] does to each batch. It is sent to workers as gob, so its type must be given to gob.Register.
type work[Out any] interface {
	// prepare is called once by each DoFn. What it returns may be called on several goroutines at once.
	prepare(context.Context) (batchFunc[Out], error)
}

type batchFunc[Out any] func(*document.Batch) (result[Out], error)

// A result describes the output for one batch. An output that would be too large to hold has several parts, and each
// part is made only after the one before it has been emitted.
type result[Out any] struct {
	parts []document.Part
	make  func(document.Part) (Out, error)
	// count, if set, updates Beam's counters for each part. It is called on the runner's goroutine.
	count func(context.Context, Out)
}

// whole returns the one part of a batch that is not divided.
func whole(batch *document.Batch) []document.Part {
	return []document.Part{{End: batch.Len(), Of: batch.Len()}}
}

// apply adds a DoFn that does some work on every core. If the pipeline has a [Read], the error of a batch is emitted as
// a [failure]. The pipeline then fails with the fault that is earliest in the input, in whatever order a runner takes
// the splits.
func apply[Out any](s beam.Scope, do work[Out], batches beam.PCollection, options []Option) beam.PCollection {
	chosen := settingsOf(options)
	fn := &applyFn[Out]{JobID: chosen.jobID, Windowed: isWindowed(batches), Serial: chosen.serial}
	fn.Setting = encodeSetting(workSetting[Out]{do, newFileLoader(s, findJob(chosen.jobID))})
	failures, results := beam.ParDo2(s, fn, batches)
	hasRead, mayWait := graphOf(s).failures.IsValid(), chosen.failLater || !chosen.failAtOnce
	if hasRead && mayWait && !fn.Windowed {
		noteFailures(s, failures, &fn.FailsLater, options)
	}
	return results
}

type workSetting[Out any] struct {
	Work   work[Out]
	Loader fileLoader
}

type applyFn[Out any] struct {
	JobID    string
	Setting  []byte
	Windowed bool
	// Serial means that the work is done on the runner's goroutine.
	Serial bool
	// FailsLater means that a later DoFn takes the failures. Otherwise this one returns them.
	FailsLater bool

	do     batchFunc[Out]
	queue  ordered[startedResult[Out]]
	failed *document.Position // of the failure that was emitted; later batches are discarded
	fatal  error              // a failure that the DoFn has to return
}

// A startedResult is a result whose first part has been made.
type startedResult[Out any] struct {
	result[Out]
	at    document.Position
	first Out
	err   error
}

func (fn *applyFn[Out]) Setup(ctx context.Context) error {
	setting, err := decodeSetting[workSetting[Out]](fn.Setting)
	if err == nil {
		fn.do, err = setting.Work.prepare(setting.Loader.attach(ctx))
	}
	return findJob(fn.JobID).fail(document.Position{}, err)
}

func (fn *applyFn[Out]) StartBundle(func(failure), func(beam.EventTime, Out)) {
	pool := findJob(fn.JobID).workers
	if fn.Serial {
		pool = workerPool{}
	}
	fn.queue = newOrdered[startedResult[Out]](pool, fn.Windowed)
	fn.failed, fn.fatal = nil, nil
}

func (fn *applyFn[Out]) ProcessElement(ctx context.Context, time beam.EventTime, batch *document.Batch, fail func(failure), emit func(beam.EventTime, Out)) error {
	do := fn.do
	err := fn.queue.add(ctx, time, func() (startedResult[Out], error) {
		r := startedResult[Out]{at: batch.Position}
		if r.result, r.err = do(batch); r.err == nil {
			r.first, r.err = r.make(r.parts[0])
		}
		return r, nil
	}, fn.passOn(ctx, fail, emit))
	return cmp.Or(fn.fatal, err)
}

func (fn *applyFn[Out]) FinishBundle(ctx context.Context, fail func(failure), emit func(beam.EventTime, Out)) error {
	err := fn.queue.drain(ctx, fn.passOn(ctx, fail, emit))
	return cmp.Or(fn.fatal, err)
}

// passOn returns a function that emits a result's parts, or its failure.
func (fn *applyFn[Out]) passOn(ctx context.Context, fail func(failure), emit func(beam.EventTime, Out)) func(beam.EventTime, startedResult[Out]) {
	return func(time beam.EventTime, r startedResult[Out]) {
		if fn.fatal != nil || fn.failed != nil && precedes(*fn.failed, r.at) {
			return
		}
		made, err, at := r.first, r.err, r.at
		for next := 1; err == nil; next++ {
			if r.count != nil {
				r.count(ctx, made)
			}
			emit(time, made)
			if next == len(r.parts) {
				return
			}
			if fn.fatal = ctx.Err(); fn.fatal != nil {
				return
			}
			// A later step may find an earlier fault in a part that has been passed on.
			at = r.at.Part(r.parts[next])
			made, err = r.make(r.parts[next])
		}
		marked := findJob(fn.JobID).fail(at, err)
		// A batch without a position may be from a stream, which has no end to wait for.
		if !fn.FailsLater || at.Sequence == 0 {
			fn.fatal = marked
			return
		}
		fn.failed = &at
		fail(failure{at, err.Error()})
	}
}

// undivided returns a result of one part, whose output has been made already.
func undivided[Out any](batch *document.Batch, made Out) result[Out] {
	return result[Out]{parts: whole(batch), make: func(document.Part) (Out, error) { return made, nil }}
}
