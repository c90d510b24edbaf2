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
	id := jobID(options)
	expected := newExpectation(options)
	inner := s.Scope("corpuspack.Read")
	fn := &readFn{JobID: id, Expected: expected, Limit: newLimitCheck(s, plan, options), Progress: newProgressMeter(options)}
	failures, batches := beam.ParDo2(inner, fn, beam.Reshuffle(inner, splits(inner, plan, id, expected)))
	noteFailures(inner, failures, &fn.FailsLater, options)
	return batches
}

// A lane is a split being read. Its goroutine decompresses, which only one can
// do, and hands each block to the job's workers, so even one gzip file uses every core.
type lane struct {
	split   int
	next    document.Position // of the batch that is due
	batches chan *task[decoded]
	stop    context.CancelFunc
}

type decoded struct {
	batch      *document.Batch
	inputBytes int64
}

func openLane(ctx context.Context, job *Job, split input.Split, kept input.KeptFunc) *lane {
	ctx, stop := context.WithCancel(ctx)
	l := &lane{split: split.Number, next: document.Position{Split: split.Number, Sequence: 1}, batches: make(chan *task[decoded], (job.workers.size()+2)/job.lanes()), stop: stop}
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
			case l.batches <- t:
			case <-ctx.Done():
				return
			case <-job.closed:
				return
			}
		}
	}()
	return l
}

func (l *lane) take(ctx context.Context, job *Job) (decoded, error) {
	select {
	case t := <-l.batches:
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
	Limit    *limitCheck
	Progress *progressMeter
	// FailsLater means that a later DoFn takes the failures. Otherwise this one returns them.
	FailsLater bool

	kept        input.KeptFunc
	job         *Job
	lanes       []*lane
	failedSplit int // no split after it is worth reading
}

func (fn *readFn) Setup(ctx context.Context) error {
	job := findJob(fn.JobID)
	err := fn.Expected.check(ctx, job)
	if err == nil && fn.Limit != nil {
		fn.kept, err = fn.Limit.ready(ctx, job)
	}
	return job.fail(afterInput, err)
}

func (fn *readFn) StartBundle(func(readFailure), func(*document.Batch)) {
	fn.Teardown()
	fn.job, fn.failedSplit = findJob(fn.JobID), math.MaxInt
}

func (fn *readFn) ProcessElement(ctx context.Context, split input.Split, fail func(readFailure), emit func(*document.Batch)) error {
	// Whatever writes to a pipe may be waiting for us to finish the input before it.
	if split.Files[0].Stream {
		if err := fn.readUntil(ctx, 0, fail, emit); err != nil {
			return err
		}
	}
	if split.Number < fn.failedSplit {
		fn.lanes = append(fn.lanes, openLane(ctx, fn.job, split, fn.kept))
	}
	return fn.readUntil(ctx, fn.job.lanes()-1, fail, emit)
}

func (fn *readFn) FinishBundle(ctx context.Context, fail func(readFailure), emit func(*document.Batch)) error {
	defer fn.Progress.flush(ctx)
	return fn.readUntil(ctx, 0, fail, emit)
}

func (fn *readFn) Teardown() { fn.closeLanes(func(*lane) bool { return true }) }

// readUntil emits a batch from each lane in turn, until only so many are left open.
func (fn *readFn) readUntil(ctx context.Context, open int, fail func(readFailure), emit func(*document.Batch)) error {
	for len(fn.lanes) > open {
		current := fn.lanes[0]
		fn.lanes = append(fn.lanes[1:], current)
		next, err := current.take(ctx, fn.job)
		if errors.Is(err, context.Canceled) || ctx.Err() != nil {
			fn.Teardown()
			return errors.Join(err, ctx.Err())
		}
		if err != nil {
			at := current.next
			failure := fn.job.fail(at, err)
			mayBeRetried := fn.job.isElsewhere() && !input.IsDataError(err)
			if mayBeRetried || !fn.FailsLater {
				fn.Teardown()
				return failure
			}
			fail(readFailure{at, err.Error()})
			fn.failedSplit = current.split
			fn.closeLanes(func(l *lane) bool { return l.split >= current.split })
			continue
		}
		current.next = next.batch.Position.Next()
		if next.batch.Position.Last {
			fn.closeLanes(func(l *lane) bool { return l == current })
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

func (fn *readFn) closeLanes(chosen func(*lane) bool) {
	fn.lanes = slices.DeleteFunc(fn.lanes, func(l *lane) bool {
		if chosen(l) {
			l.stop()
		}
		return chosen(l)
	})
}
