// Package pipeline runs the main job: raw text in, a folder of DocBins or packs out.
// It is built from the exported transforms and nothing else.
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // deprecated, but the only local runner that opens no port
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"  // registers the runner

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/transforms"
	"github.com/corpuspack/corpuspack/vectors"
)

// A Result describes a finished job.
type Result struct {
	Manifest *dataset.Manifest
	// InputBytes is how much was read, as it is stored.
	InputBytes int64
	// AlreadyDone means that the folder held this very job, and nothing was run.
	AlreadyDone bool
	// Warnings are about the result. Those about the input are in the plan.
	Warnings []string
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
	job := transforms.NewJob(o.Workers)
	defer job.Close()
	rules, lexicon, err := job.Rules(ctx, o.Tokenizer, o.Lexicon)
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
	attrs, err := o.chooseAttrs(ctx, plan)
	if err != nil {
		return nil, err
	}
	// It is read first, because it may be the one that --force is about to remove.
	var codebook []byte
	if o.Codebook != "" {
		if _, codebook, err = dataset.ReadCodebook(ctx, o.Codebook); err != nil {
			return nil, err
		}
	}
	r := &run{Options: o, plan: plan, attrs: attrs, job: job}
	table, err := r.loadVectors(ctx)
	if err != nil {
		return nil, err
	}
	shape := o.settings(plan.Options, rules, lexicon, codebook, table)
	if finished, err := dataset.Begin(ctx, o.Output, shape, plan.Inputs(), o.Force); err != nil {
		return nil, err
	} else if finished != nil {
		return &Result{Manifest: finished, AlreadyDone: true}, nil
	}
	if o.OnPlan != nil {
		o.OnPlan(plan)
	}

	progress, err := r.execute(ctx, shape, codebook)
	if err != nil {
		return nil, err
	}
	manifest, err := dataset.ReadManifest(context.WithoutCancel(ctx), o.Output)
	if err != nil {
		return nil, err
	}
	return &Result{Manifest: manifest, InputBytes: progress.InputBytes, Warnings: o.coverageWarnings(table, manifest.Vectors)}, nil
}

// chooseAttrs returns the option that gives every shard the same columns.
func (o Options) chooseAttrs(ctx context.Context, plan *input.Plan) (transforms.Option, error) {
	if o.Attrs == "" {
		known, err := plan.Attrs(ctx, nil)
		return transforms.AtLeastAttrs(known), err
	}
	chosen, _ := document.ParseAttrs(o.Attrs) // Validate has seen it
	_, err := plan.Attrs(ctx, &chosen)
	return transforms.OnlyAttrs(chosen), err
}

// loadVectors returns nil for a job without any. What is odd about them joins the plan's warnings.
func (r *run) loadVectors(ctx context.Context) (*vectors.Table, error) {
	if r.Vectors.Path == "" {
		files := r.plan.Files()
		if i := slices.IndexFunc(files, func(f input.File) bool { return f.Listed != nil && len(f.Listed.Files) > 0 }); i >= 0 {
			r.plan.Warnings = append(r.plan.Warnings, fmt.Sprintf("the vectors beside %s are not carried over; pass --vectors to make them anew", files[i]))
		}
		return nil, nil
	}
	table, err := r.job.Vectors(ctx, r.Vectors)
	if err != nil {
		return nil, err
	}
	for _, warning := range table.Origin().Warnings() {
		r.plan.Warnings = append(r.plan.Warnings, r.Vectors.Path+": "+warning)
	}
	return table, nil
}
