// Package pipeline runs the main job: raw text in, a folder of DocBins or packs out.
// It is built from the exported transforms and nothing else.
package pipeline

import (
	"context"
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // deprecated, but the only local runner that opens no port
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"  // registers the runner

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/tokenizer"
	"github.com/corpuspack/corpuspack/transforms"
)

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
	// It is read first, because it may be the one that --force is about to remove.
	var codebook []byte
	if o.Codebook != "" {
		if _, codebook, err = dataset.ReadCodebook(ctx, o.Codebook); err != nil {
			return nil, err
		}
	}
	shape := o.settings(plan.Options, rules, codebook)
	if finished, err := dataset.Begin(ctx, o.Output, shape, plan.Inputs(), o.Force); err != nil {
		return nil, err
	} else if finished != nil {
		return &Result{Manifest: finished, AlreadyDone: true}, nil
	}
	if o.OnPlan != nil {
		o.OnPlan(plan)
	}

	r := &run{Options: o, plan: plan, job: transforms.NewJob(o.Workers)}
	defer r.job.Close()
	progress, err := r.execute(ctx, shape, codebook)
	if err != nil {
		return nil, err
	}
	manifest, err := dataset.ReadManifest(context.WithoutCancel(ctx), o.Output)
	if err != nil {
		return nil, err
	}
	return &Result{Manifest: manifest, InputBytes: progress.InputBytes}, nil
}
