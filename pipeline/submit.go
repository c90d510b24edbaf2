package pipeline

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/pipeline/internal/cluster"
	"github.com/corpuspack/corpuspack/transforms"
)

const progressInterval = 100 * time.Millisecond

func (r *run) runPipeline(ctx context.Context, p *beam.Pipeline, counting bool) (cluster.Counters, error) {
	before := r.job.Progress()
	var elsewhere atomic.Pointer[transforms.Progress]
	if r.OnProgress != nil {
		defer repeat(func() {
			now := r.job.Progress()
			here := transforms.Progress{InputBytes: now.InputBytes - before.InputBytes, Documents: now.Documents - before.Documents}
			r.OnProgress(Progress{*cmp.Or(elsewhere.Load(), &here), counting})
		})()
	}
	counted := func(c cluster.Counters) {
		if !cluster.InProcess(r.Runner) {
			elsewhere.Store(&transforms.Progress{InputBytes: c["input_bytes"], Documents: c["documents_read"]})
		}
	}
	counters, err := cluster.Run(ctx, r.Runner, p, cluster.Observer{Counted: counted, Submitted: func(id, howToCancel string) {
		if r.OnSubmit != nil && howToCancel != "" {
			r.OnSubmit(id, howToCancel)
		}
	}})
	counted(counters)
	return counters, r.explain(ctx, err)
}

// explain digs the cause out of Beam's error, which buries it in a dump of the plan.
func (r *run) explain(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, ErrStillRunning) {
		return err
	}
	if failure, failed := errors.AsType[*cluster.Failure](err); failed {
		report := errors.New(failure.Report)
		if cause := r.job.Cause(report); !errors.Is(cause, report) {
			err = cause
		}
	}
	return cmp.Or(ctx.Err(), r.job.Err(), err)
}

// repeat calls report at intervals until stop is called, and once more then.
func repeat(report func()) (stop func()) {
	done := make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for ticks := time.Tick(progressInterval); ; {
			select {
			case <-ticks:
				report()
			case <-done:
				report()
				return
			}
		}
	})
	return func() {
		close(done)
		reporter.Wait()
	}
}
