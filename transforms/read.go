package transforms

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
)

func init() {
	registerElement[*document.Batch]()
	registerDoFn[readFn]()
}

// Read returns the documents of a plan as PCollection<*document.Batch>. Every
// split gives at least one batch. Bad input fails the pipeline, with the error
// that is earliest in the input. It takes the options [WritingTo], [FailingLater], [LimitingAfter] and [ReportingProgress].
func Read(s beam.Scope, plan *input.Plan, options ...Option) beam.PCollection {
	expected := newExpectation(options)
	inner := enter(s, "Read", options)
	fn := &readFn{JobID: jobID(options), Expected: expected, Limit: encodeLimitCheck(s, plan, options), Progress: newProgressMeter(options)}
	failures, batches := beam.ParDo2(inner, fn, beam.Reshuffle(inner, splits(inner, plan, expected, options)))
	noteFailures(inner, failures, &fn.FailsLater, options)
	return batches
}

// A splitReader has a goroutine that decompresses one split, which cannot be done in parallel.
// It hands each block to the job's workers to be parsed, so even one gzip file uses every core.
type splitReader struct {
	split   int
	next    document.Position // of the batch that is due
	batches chan *task[decoded]
	stop    context.CancelFunc
}

type decoded struct {
	batch      *document.Batch
	inputBytes int64
}

func openSplit(ctx context.Context, job *Job, split input.Split, kept input.KeptFunc) *splitReader {
	ctx, stop := context.WithCancel(ctx)
	readAhead := (job.workers.size() + 2) / job.maxOpenSplits()
	r := &splitReader{split: split.Number, next: document.Position{Split: split.Number, Sequence: 1}, batches: make(chan *task[decoded], readAhead), stop: stop}
	go func() {
		for block, err := range split.BlocksKeeping(ctx, kept) {
			t := start(job.workers, func() (decoded, error) {
				if err != nil {
					return decoded{}, err
				}
				batch, err := block.Batch()
				return decoded{batch, block.InputBytes}, err
			})
			select {
			case r.batches <- t:
			case <-ctx.Done():
				return
			case <-job.closed:
				return
			}
		}
	}()
	return r
}

func (r *splitReader) take(ctx context.Context, job *Job) (decoded, error) {
	select {
	case t := <-r.batches:
		return t.wait(ctx)
	case <-ctx.Done():
		return decoded{}, ctx.Err()
	case <-job.closed:
		return decoded{}, context.Canceled
	}
}

type readFn struct {
	JobID    string
	Expected expectation
	Limit    []byte // a limitCheck, if one is needed
	Progress *progressMeter
	// FailsLater means that a later DoFn takes the failures. Otherwise this one returns them.
	FailsLater bool

	kept        input.KeptFunc
	job         *Job
	readers     []*splitReader
	failedSplit int // later splits are not read
}

func (fn *readFn) Setup(ctx context.Context) error {
	job := findJob(fn.JobID)
	err := fn.Expected.check(ctx, job)
	if err == nil && fn.Limit != nil {
		var limit limitCheck
		if limit, err = decodeSetting[limitCheck](fn.Limit); err == nil {
			fn.kept, err = limit.prepare(ctx)
		}
	}
	return job.fail(afterInput, err)
}

func (fn *readFn) StartBundle(func(failure), func(*document.Batch)) {
	fn.Teardown()
	fn.job, fn.failedSplit = findJob(fn.JobID), math.MaxInt
}

func (fn *readFn) ProcessElement(ctx context.Context, split input.Split, fail func(failure), emit func(*document.Batch)) error {
	// Whatever writes to a pipe may be waiting for us to finish the input before it.
	if split.Files[0].Stream {
		if err := fn.readUntil(ctx, 0, fail, emit); err != nil {
			return err
		}
	}
	if split.Number < fn.failedSplit {
		fn.readers = append(fn.readers, openSplit(ctx, fn.job, split, fn.kept))
	}
	return fn.readUntil(ctx, fn.job.maxOpenSplits()-1, fail, emit)
}

func (fn *readFn) FinishBundle(ctx context.Context, fail func(failure), emit func(*document.Batch)) error {
	defer fn.Progress.flush(ctx)
	return fn.readUntil(ctx, 0, fail, emit)
}

func (fn *readFn) Teardown() { fn.closeReaders(func(*splitReader) bool { return true }) }

// readUntil emits a batch from each reader in turn, until only so many are left open.
func (fn *readFn) readUntil(ctx context.Context, open int, fail func(failure), emit func(*document.Batch)) error {
	for len(fn.readers) > open {
		current := fn.readers[0]
		fn.readers = append(fn.readers[1:], current)
		next, err := current.take(ctx, fn.job)
		if errors.Is(err, context.Canceled) || ctx.Err() != nil {
			fn.Teardown()
			return errors.Join(err, ctx.Err())
		}
		if err != nil {
			at := current.next
			marked := fn.job.fail(at, err)
			mayBeRetried := fn.job.isElsewhere() && !input.IsDataError(err)
			if mayBeRetried || !fn.FailsLater {
				fn.Teardown()
				return marked
			}
			fail(failure{at, err.Error()})
			fn.failedSplit = current.split
			fn.closeReaders(func(r *splitReader) bool { return r.split >= current.split })
			continue
		}
		current.next = next.batch.Position.Next()
		if next.batch.Position.Last {
			fn.closeReaders(func(r *splitReader) bool { return r == current })
		}
		if err := fn.Progress.add(ctx, fn.job, Progress{next.inputBytes, int64(next.batch.Len())}); err != nil {
			fn.Teardown()
			return fn.job.fail(afterInput, err)
		}
		inputBytes.Inc(ctx, next.inputBytes)
		countRead(ctx, next.batch)
		emit(next.batch)
	}
	return nil
}

func (fn *readFn) closeReaders(chosen func(*splitReader) bool) {
	fn.readers = slices.DeleteFunc(fn.readers, func(r *splitReader) bool {
		if chosen(r) {
			r.stop()
		}
		return chosen(r)
	})
}
