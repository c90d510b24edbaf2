// Package pipeline runs the main job: raw text in, a folder of DocBins or packs out.
// It is built from the exported transforms and nothing else.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/pipeline/internal/cluster"
	"github.com/corpuspack/corpuspack/transforms"
	"github.com/corpuspack/corpuspack/vectors"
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
	isPart   bool   // its folder is inside that of another run
	side     string // of a held-out set: dataset.Train or dataset.Dev

	plan     *input.Plan // nil if an append has nothing to add
	attrs    transforms.Option
	known    document.AttrSet // those that the input has, or is given
	codebook []byte           // if one was given
	table    *vectors.Table
	shape    dataset.Settings
	earlier  *dataset.Manifest
	begun    *dataset.Begun
	attempt  dataset.Run // a part has that of the run above it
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
	if err := r.begin(ctx); err != nil {
		return nil, err
	} else if r.begun.Finished != nil {
		return &Result{Manifest: r.begun.Finished, AlreadyDone: true}, nil
	}
	if r.OnPlan != nil {
		r.OnPlan(r.plan)
	}
	counters, err := r.execute(r.attempt.Fence(ctx))
	if err != nil {
		return nil, err
	}
	result := &Result{InputBytes: counters["input_bytes"], Counters: counters, Earlier: r.earlier}
	if result.Manifest, err = dataset.ReadManifest(context.WithoutCancel(ctx), r.Output); err != nil {
		return nil, err
	}
	for _, record := range slices.Concat(r.begun.Done, r.begun.Ahead) {
		if record.Shard.Documents > 0 {
			result.Resumed = append(result.Resumed, record.Shard)
		}
	}
	result.Warnings = r.labelWarnings(result.Manifest)
	covered := result.Manifest
	if r.Holdout > 0 {
		if covered, err = dataset.ReadManifest(context.WithoutCancel(ctx), storage.Join(r.Output, dataset.Train)); err != nil {
			return nil, err
		}
	}
	result.Warnings = append(result.Warnings, r.coverageWarnings(r.table, covered.Vectors)...)
	result.Warnings = append(result.Warnings, r.unsegmentedWarnings(ctx, covered)...)
	return result, nil
}

// prepare loads and checks all that it can before a new folder is made, or an old one is changed.
func (r *run) prepare(ctx context.Context) error {
	if err := cmp.Or(r.anchor(r.plan), cluster.CheckNameIsFree(ctx, r.Runner)); err != nil {
		return err
	}
	if err := r.load(ctx); err != nil {
		return err
	}
	r.plan.Warnings = append(r.plan.Warnings, cluster.Warnings(r.Runner)...)
	if r.Append {
		if err := r.keepNewFiles(ctx); err != nil || r.plan == nil {
			return err
		}
	}
	if err := r.checkOutputIsNoInput(ctx); err != nil {
		return err
	}
	if err := r.plan.TryFirstRecord(ctx); err != nil {
		return err
	}
	if err := r.checkHasText(ctx); err != nil {
		return err
	}
	return r.chooseAttrs(ctx)
}

// load reads the files that shape the output.
func (r *run) load(ctx context.Context) error {
	rules, lexicon, err := r.job.Rules(ctx, r.Tokenizer, r.Lexicon)
	if err != nil {
		return err
	}
	// It is read first, because it may be the one that --force is about to remove.
	if r.Codebook != "" {
		if _, r.codebook, err = dataset.ReadCodebook(ctx, r.Codebook); err != nil {
			return err
		}
	}
	if r.table, err = r.loadVectors(ctx); err != nil {
		return err
	}
	r.shape = r.settings(r.plan.Options, rules, lexicon, r.codebook, r.table)
	return r.inheritLanguage(ctx, rules.Language())
}

// inheritLanguage is for a job on output folders alone, whose tokens its own rules will not touch.
func (r *run) inheritLanguage(ctx context.Context, own string) error {
	languages := map[string]string{} // by folder
	for _, file := range r.plan.Files() {
		if file.Listed == nil {
			return nil
		}
		languages[storage.Parent(file.Path)] = ""
	}
	for folder := range languages {
		m, err := dataset.ReadManifest(ctx, folder)
		if err != nil {
			return err
		}
		languages[folder] = cmp.Or(m.Language(), "xx")
	}
	if found := slices.Compact(slices.Sorted(maps.Values(languages))); len(found) > 1 {
		r.shape.Options["language"] = "xx"
	} else if len(found) == 1 && found[0] != own {
		r.shape.Options["language"] = found[0]
	}
	if r.Lexicon != "" || r.shape.Options["language"] != nil && own != "en" {
		r.plan.Warnings = append(r.plan.Warnings, "the input has tokens and norms already, which --tokenizer and --lexicon do not change")
	}
	return nil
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
		r.known, err = r.plan.Attrs(ctx, &chosen)
		r.attrs = transforms.OnlyAttrs(chosen)
		return err
	}
	r.known, err = r.plan.Attrs(ctx, nil)
	if r.earlier != nil {
		r.known |= r.earlier.Columns()
	}
	r.attrs = transforms.AtLeastAttrs(r.known)
	return err
}

func (r *run) begin(ctx context.Context) (err error) {
	job := dataset.Job{Settings: r.shape, Force: r.Force, Append: r.Append, Provisional: r.watching, Entangled: r.isEntangled(), IsPart: r.isPart}
	if r.plan != nil {
		job.Inputs, job.Reads = r.plan.Inputs(), r.reads()
	}
	if err = r.lock(ctx); err == nil {
		r.begun, err = dataset.Begin(ctx, r.Output, job)
	}
	if err != nil || r.begun.Finished != nil {
		return err
	}
	if !r.isPart {
		r.attempt = r.begun.Run
		r.job.SetRun(r.attempt)
	}
	return r.plan.Resume(ctx, r.begun)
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
