// Package pipeline runs the main job: raw text in, a folder of DocBin shards out.
// It is built from the exported transforms and nothing else.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // deprecated, but the only local runner that opens no port
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"  // registers the runner

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/tokenizer"
	"github.com/corpuspack/corpuspack/transforms"
)

const progressInterval = 100 * time.Millisecond

// A Result describes a finished job.
type Result struct {
	Manifest *dataset.Manifest
	// InputBytes is how much was read, as it is stored.
	InputBytes int64
	// AlreadyDone means that the folder held this very job, and nothing was run.
	AlreadyDone bool
}

// Run runs a job. Unless it succeeds, no manifest is written. A fault in the
// input is an [*input.Error]. Cancel ctx to stop it, but give it no deadline,
// which can crash Prism.
//
// The program must have called beam.Init.
func Run(ctx context.Context, o Options) (*Result, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	if !beam.Initialized() {
		return nil, errors.New("Beam is not set up; call beam.Init at the start of main") //nolint:staticcheck // Beam is a name
	}
	o = o.withDefaults()
	rules, err := tokenizer.Load(language)
	if err != nil {
		return nil, err
	}
	plan, err := input.NewPlan(ctx, o.Inputs, o.Input)
	if err != nil {
		return nil, err
	}
	if err := plan.TryFirstRecord(ctx); err != nil {
		return nil, err
	}
	shape := settings(plan.Options, o.ShardSize, rules)
	if finished, err := dataset.Begin(ctx, o.Output, shape, plan.Inputs(), o.Force); err != nil {
		return nil, err
	} else if finished != nil {
		return &Result{Manifest: finished, AlreadyDone: true}, nil
	}
	if o.OnPlan != nil {
		o.OnPlan(plan)
	}

	progress, err := execute(ctx, o, plan, shape)
	if err != nil {
		return nil, err
	}
	manifest, err := dataset.ReadManifest(context.WithoutCancel(ctx), o.Output)
	if err != nil {
		return nil, err
	}
	return &Result{Manifest: manifest, InputBytes: progress.InputBytes}, nil
}

func execute(ctx context.Context, o Options, plan *input.Plan, shape dataset.Settings) (transforms.Progress, error) {
	job := transforms.NewJob(o.Workers)
	defer job.Close()
	if o.OnProgress != nil {
		defer watch(job, o.OnProgress)()
	}

	p, s := beam.NewPipelineWithRoot()
	in := transforms.InJob(job)
	batches := transforms.Read(s, plan, in)
	batches = transforms.Tokenize(s, language, batches, in)
	pieces := transforms.Bind(s, batches, in)
	records := transforms.Write(s, o.Output, o.ShardSize, pieces, in)
	transforms.CollectShards(s, o.Output, plan, shape, records, in)

	if _, err := beam.Run(ctx, o.Runner, p); err != nil {
		// Beam's own error buries the cause in a dump of the plan.
		return transforms.Progress{}, cmp.Or(ctx.Err(), job.Err(), err)
	}
	return job.Progress(), nil
}

// watch reports a job's progress until stop is called, and once more then.
func watch(job *transforms.Job, report func(transforms.Progress)) (stop func()) {
	done := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for ticks := time.Tick(progressInterval); ; {
			select {
			case <-ticks:
				report(job.Progress())
			case <-done:
				report(job.Progress())
				return
			}
		}
	})
	return func() {
		close(done)
		watcher.Wait()
	}
}
