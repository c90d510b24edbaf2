package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/internal/status"
	"github.com/corpuspack/corpuspack/pipeline/internal/cluster"
	"github.com/corpuspack/corpuspack/transforms"
)

const (
	progressInterval = 100 * time.Millisecond
	// statusInterval is how often the files are read that workers in other processes leave in the folder.
	statusInterval = time.Second
	// timeForEarlierFaults is how long a cluster goes on after the first fault in the input has been found.
	// A small job ends by itself in that time, and names its earliest fault. A large one would take hours to do so.
	timeForEarlierFaults = 4 * time.Second
)

// runPipeline runs one of the job's pipelines to its end, and reports its progress meanwhile. It is given the artefact of a pass that reads the input.
func (r *run) runPipeline(ctx context.Context, p *beam.Pipeline, pass string) (cluster.Counters, error) {
	transforms.FailAtEarliest(p.Root(), r.inJob())
	if err := status.Clear(ctx, r.attempt.Folder); err != nil {
		return nil, err
	}
	if err := r.job.StorePlans(ctx); err != nil {
		return nil, err
	}
	var elsewhere atomic.Pointer[transforms.Progress]
	if r.OnProgress != nil {
		before := r.job.Progress()
		report := func() {
			now := r.job.Progress()
			here := transforms.Progress{InputBytes: now.InputBytes - before.InputBytes, Documents: now.Documents - before.Documents}
			r.OnProgress(Progress{*cmp.Or(elsewhere.Load(), &here), pass != "", pass})
		}
		defer report()
		defer repeat(ctx, progressInterval, func(context.Context) { report() })()
	}
	if r.Runner == Direct {
		counters, err := cluster.RunHere(ctx, p)
		return counters, r.explain(ctx, err)
	}
	return r.submit(ctx, p, &elsewhere)
}

// submit runs a pipeline on a cluster. If its workers are other processes, it keeps their progress up to date.
func (r *run) submit(ctx context.Context, p *beam.Pipeline, progress *atomic.Pointer[transforms.Progress]) (cluster.Counters, error) {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	job := r.job
	stopSoon := sync.OnceFunc(func() { time.AfterFunc(timeForEarlierFaults, func() { stop(job.Err()) }) })
	// A status file that cannot be read now is read next time, and the job's result does not depend on it.
	defer repeat(running, statusInterval, func(ctx context.Context) {
		if !cluster.InProcess(r.Runner) {
			_ = r.job.CollectFaults(ctx)
		}
		if r.job.Err() != nil {
			stopSoon()
		}
	})()
	if r.readsProgressFiles() {
		defer repeat(running, statusInterval, func(ctx context.Context) {
			if reported, err := r.job.ReportedProgress(ctx); err == nil {
				progress.Store(&reported)
			}
		})()
	}
	counted := func(c cluster.Counters) {
		if !cluster.InProcess(r.Runner) && len(c) > 0 {
			progress.Store(&transforms.Progress{InputBytes: c["input_bytes"], Documents: c["documents_read"]})
		}
	}
	submitted := func(id, howToCancel string) {
		if r.OnSubmit != nil && howToCancel != "" {
			r.OnSubmit(id, howToCancel)
		}
	}
	counters, err := cluster.Run(running, p, cluster.Submission{
		Runner: r.Runner, FlinkREST: r.FlinkREST, Withdraw: r.attempt.Withdraw, Submitted: submitted, Counted: counted,
	})
	counted(counters)
	// The fault that has stopped the job is the cause, and not what its workers have made of being stopped.
	if fault := context.Cause(running); err != nil && fault != nil && ctx.Err() == nil {
		if errors.Is(err, ErrStillRunning) {
			return nil, fmt.Errorf("%w; also, %w", fault, err)
		}
		return nil, fault
	}
	return counters, r.explain(ctx, err)
}

// readsProgressFiles is true on Flink, whose job server gives the counters only when a job has ended.
func (o Options) readsProgressFiles() bool { return o.Runner == Flink && !cluster.InProcess(o.Runner) }

// sourceOptions returns the options of a transform that a pipeline starts with.
func (r *run) sourceOptions() []transforms.Option {
	options := []transforms.Option{r.inJob()}
	if r.readsProgressFiles() {
		options = append(options, transforms.ReportingProgress())
	}
	return options
}

// explain digs the cause out of Beam's error, which buries it in a dump of the plan.
func (r *run) explain(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, ErrStillRunning) {
		return err
	}
	if failure, failed := errors.AsType[*cluster.Failure](err); failed {
		if !cluster.InProcess(r.Runner) {
			_ = r.job.CollectFaults(ctx) // the earliest may have come after the last look
		}
		report := errors.New(failure.Report)
		if cause := r.job.Cause(report); !errors.Is(cause, report) {
			err = cause
		}
	}
	return cmp.Or(ctx.Err(), r.job.Err(), err)
}

// repeat calls do at intervals, on a goroutine of its own. Calling stop ends the context that do is given, and waits for it to return.
func repeat(ctx context.Context, interval time.Duration, do func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var repeater sync.WaitGroup
	repeater.Go(func() {
		for {
			select {
			case <-time.After(interval):
				do(ctx)
			case <-ctx.Done():
				return
			}
		}
	})
	return func() {
		cancel()
		repeater.Wait()
	}
}
