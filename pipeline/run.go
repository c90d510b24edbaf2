// Package pipeline runs the main job: it reads a raw corpus, cleans and tokenizes it, and writes a folder of shards.
// It is built from the exported transforms and nothing else.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/pipeline/internal/cluster"
	"github.com/corpuspack/corpuspack/transforms"
)

// A Result describes a finished job.
type Result struct {
	Manifest *dataset.Manifest
	// InputBytes is how much was read, as it is stored.
	InputBytes int64
	// Counters are those that the runner has reported, as package transforms names them. Unlike the manifest, they may count a retried bundle twice.
	Counters map[string]int64
	// AlreadyDone means that the folder held this very job, and nothing was run.
	AlreadyDone bool
	// Resumed are the shards of a run that had not finished, which were kept.
	Resumed []dataset.Shard
	// Earlier is the manifest of the folder that was appended to, or nil.
	Earlier *dataset.Manifest
	// Warnings are about the result. Those about the input are in the plan.
	Warnings []string
}

// Run runs a job, or goes on with it if the folder has part of it. Unless it succeeds, no manifest is
// written. A fault in the input is an [*input.Error], or if a worker elsewhere has found it, has the
// same text. Ending ctx stops the job. On any runner, its workers commit nothing more once Run has returned.
//
// The program must have called beam.Init.
func Run(ctx context.Context, o Options) (_ *Result, err error) {
	if err := cmp.Or(o.Validate(), checkBeam()); err != nil {
		return nil, err
	}
	r := newRun(o)
	defer r.close()
	if r.plan, err = input.NewPlan(ctx, r.Inputs, r.Input); err != nil {
		return nil, err
	}
	return r.finish(ctx)
}

func checkBeam() error {
	if !beam.Initialized() {
		return errors.New("Beam is not set up; call beam.Init at the start of main") //nolint:staticcheck // Beam is a name
	}
	return nil
}

// A run is a job on its way. Its pipelines share one set of workers, with their warm caches.
type run struct {
	Options
	job      *transforms.Job
	unlock   func() // nil until the folder is locked
	watching bool

	// These are known before the folder is changed.
	plan         *input.Plan // nil if an append has nothing to add
	settings     dataset.Settings
	codebook     []byte           // if one was given
	inputAttrs   document.AttrSet // the columns that the input has
	attrs        transforms.Option
	labelColumns document.LabelKinds
	earlier      *dataset.Manifest // of the folder that is appended to

	attempt      dataset.Run
	foundLabels  []string
	passWarnings []string
}

func newRun(o Options) *run {
	return &run{Options: o.withDefaults().anchored(), job: transforms.NewJob(o.Workers)}
}

func (r *run) close() {
	r.job.Close() // first, since work that has begun may still be writing
	if r.unlock != nil {
		r.unlock()
	}
}

// finish takes a run that has its plan to the end.
func (r *run) finish(ctx context.Context) (*Result, error) {
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	top, err := r.begin(ctx)
	if err != nil {
		return nil, err
	} else if top.begun.Finished != nil {
		return &Result{Manifest: top.begun.Finished, AlreadyDone: true}, nil
	}
	if r.OnPlan != nil {
		r.OnPlan(r.plan)
	}
	counters, err := top.complete(r.attempt.Fence(ctx))
	if err != nil {
		return nil, err
	}
	result := &Result{InputBytes: counters["input_bytes"], Counters: counters, Earlier: r.earlier}
	for _, record := range slices.Concat(top.begun.Done, top.begun.Ahead) {
		if record.Shard.Documents > 0 {
			result.Resumed = append(result.Resumed, record.Shard)
		}
	}
	if result.Manifest, err = dataset.ReadManifest(context.WithoutCancel(ctx), r.Output); err != nil {
		return nil, err
	}
	if result.Warnings, err = r.resultWarnings(ctx, result.Manifest); err != nil {
		return nil, err
	}
	return result, nil
}

// prepare loads and checks all that it can before a new folder is made, or an old one is changed.
func (r *run) prepare(ctx context.Context) (err error) {
	if err := cmp.Or(r.anchor(r.plan), cluster.CheckNameIsFree(ctx, r.Runner)); err != nil {
		return err
	}
	if r.settings, err = r.loadSettings(ctx); err != nil {
		return err
	}
	r.plan.Warnings = slices.Concat(r.plan.Warnings, r.characterWarnings(), r.vectorWarnings(ctx), r.notInWarnings(ctx), cluster.Warnings(r.Runner))
	if r.Append {
		if err := r.keepNewFiles(ctx); err != nil {
			return err
		}
	}
	if err := r.chooseLabelColumns(ctx); err != nil || r.plan == nil {
		return err
	}
	if err := r.checkOutputIsNoInput(ctx); err != nil {
		return err
	}
	if err := r.plan.TryFirstRecord(ctx); err != nil {
		return r.withSuggestion(ctx, err)
	}
	if err := cmp.Or(r.checkHasText(ctx), r.checkRewritable(r.plan)); err != nil {
		return err
	}
	if err := r.tryFirstRecord(ctx); err != nil {
		return err
	}
	if err := r.chooseAttrs(ctx); err != nil {
		return err
	}
	return r.checkPatternsFit(ctx)
}

func (r *run) lock(ctx context.Context) (err error) {
	if r.unlock == nil {
		r.unlock, err = dataset.Lock(ctx, r.Output)
	}
	return err
}

// keepNewFiles leaves the plan as it is if the folder is not finished, so that the first of a series of appends makes it.
func (r *run) keepNewFiles(ctx context.Context) (err error) {
	if err := r.checkAppending(); err != nil {
		return err
	}
	if err := r.lock(ctx); err != nil {
		return err
	}
	if r.earlier, err = dataset.ReadManifest(ctx, r.Output); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if made := r.earlier.Options; made[layout.CommandOption] != nil || made["merge"] != nil || made[layout.LimitOption] != nil {
		return fmt.Errorf("%s: nothing can be appended to a folder that was merged, or made with --limit; write the new files to another, and merge the two", r.Output)
	}
	if given, own := huffman.FingerprintOf(r.codebook).String(), r.earlier.Fingerprints["codebook"]; r.codebook != nil && given != own {
		return fmt.Errorf("%s: an append packs with the folder's own codebook, and this is another; leave out --codebook", r.Codebook)
	}
	r.plan, err = r.plan.Beyond(ctx, r.earlier)
	return err
}

// chooseAttrs gives every shard the same columns.
func (r *run) chooseAttrs(ctx context.Context) (err error) {
	if r.Attrs != "" {
		chosen, _ := document.ParseAttrs(r.Attrs) // Validate has seen it
		r.inputAttrs, err = r.plan.Attrs(ctx, &chosen)
		r.attrs = transforms.OnlyAttrs(chosen)
		return err
	}
	r.inputAttrs, err = r.plan.Attrs(ctx, nil)
	if r.earlier != nil {
		r.inputAttrs |= r.earlier.Columns()
	}
	r.attrs = transforms.AtLeastAttrs(r.inputAttrs)
	return err
}

// begin locks the job's own folder, and readies it.
func (r *run) begin(ctx context.Context) (*folderRun, error) {
	top := r.newFolderRun(r.Output, "", r.settings, r.plan)
	if r.Holdout > 0 {
		top.passes = nil // they are for its parts
	}
	top.passes = append(r.inputPasses(), top.passes...)
	if err := r.lock(ctx); err != nil {
		return nil, err
	}
	if err := top.begin(ctx); err != nil {
		return nil, err
	}
	r.attempt = top.begun.Run
	r.job.SetRun(r.attempt)
	return top, nil
}

func (r *run) inJob() transforms.Option { return transforms.InJob(r.job) }
