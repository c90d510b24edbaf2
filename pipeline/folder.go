package pipeline

import (
	"context"
	"maps"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/pipeline/internal/cluster"
	"github.com/corpuspack/corpuspack/transforms"
)

// A folderRun is the work on one output folder: the job's own, a side of a held-out set, or the first stage of a shuffle.
// Each has its own manifest, and resumes by itself.
type folderRun struct {
	*run
	path     string
	side     string // dataset.Train or dataset.Dev, in a held-out set
	settings dataset.Settings
	passes   []pass
	sink     sink

	plan  *input.Plan // it knows what the folder has already
	begun *dataset.Begun
	// source, if a pass has set it, gives the documents in place of the input.
	source func(beam.Scope) beam.PCollection
	// counters are those of the pipelines that have read the input for its shards, or written them.
	counters cluster.Counters
}

// A sink says how a folder's documents are stored.
type sink struct {
	steps     []transforms.Step
	format    string
	attrs     transforms.Option
	labels    document.LabelKinds
	shardSize int64
	merge     bool
}

func (r *run) newFolderRun(path, side string, settings dataset.Settings, plan *input.Plan) *folderRun {
	settings.Options = maps.Clone(settings.Options)
	return &folderRun{
		run: r, path: path, side: side, settings: settings, plan: plan,
		passes: r.folderPasses(side, r.codebook),
		sink:   sink{r.storingSteps(path), r.Format, r.attrs, r.labelColumns, r.ShardSize, r.Merge},
	}
}

// inner returns the work on a folder inside this one, from the same input.
func (f *folderRun) inner(name, side string) *folderRun {
	return f.newFolderRun(storage.Join(f.path, name), side, f.settings, f.plan.Whole())
}

// begin readies the folder, and fits the plan to what it has already.
func (f *folderRun) begin(ctx context.Context) (err error) {
	job := dataset.Job{Settings: f.settings, Append: f.Append, Provisional: f.watching, IsPart: f.path != f.Output}
	job.Force = f.Force && !job.IsPart // the folder above has been cleared
	// The held-out side has no account of what was lost in reading, and so cannot tell which shards a more tolerant job would change.
	job.Entangled = f.side == dataset.Dev || anyPass(f.passes, func(p passInfo) bool { return p.needsAllInput })
	job.Entangled = job.Entangled || anyPass(f.inputPasses(), func(p passInfo) bool { return p.choosesDocuments })
	if f.plan != nil {
		job.Inputs, job.Reads = f.plan.Inputs(), f.reads()
	}
	if f.begun, err = dataset.Begin(ctx, f.path, job); err != nil || f.begun.Finished != nil {
		return err
	}
	return f.plan.Resume(ctx, f.begun)
}

// complete finishes the job's own folder, which has been begun.
func (f *folderRun) complete(ctx context.Context) (cluster.Counters, error) {
	if f.Holdout > 0 || anyPass(f.passes, func(p passInfo) bool { return p.readsInput && p.isDue(f.begun) }) {
		removeCopies, err := f.plan.Spool(ctx, f.path)
		defer removeCopies()
		if err != nil {
			return nil, err
		}
	}
	if f.Holdout == 0 {
		return f.fill(ctx)
	}
	if err := f.runPasses(ctx); err != nil {
		return nil, err
	}
	// The input is read once for each side, so that each is a job like any other.
	sum := cluster.Counters{}
	for _, side := range []string{dataset.Train, dataset.Dev} {
		part := f.inner(side, side)
		part.settings.Options[layout.PartOption] = side
		counters, err := part.beginAndFill(ctx)
		if err != nil {
			return nil, err
		}
		addCounters(sum, counters)
	}
	return sum, dataset.CommitParts(ctx, f.path, f.settings, f.plan.Inputs())
}

func (f *folderRun) beginAndFill(ctx context.Context) (cluster.Counters, error) {
	if err := f.begin(ctx); err != nil || f.begun.Finished != nil {
		return nil, err
	}
	return f.fill(ctx)
}

func (f *folderRun) runPasses(ctx context.Context) error {
	for _, p := range f.passes {
		if !p.describe().isDue(f.begun) {
			continue
		}
		if err := p.run(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

// fill runs the folder's passes, and then the main pipeline, which writes its shards and its manifest.
func (f *folderRun) fill(ctx context.Context) (cluster.Counters, error) {
	f.counters = cluster.Counters{}
	if err := f.runPasses(ctx); err != nil {
		return nil, err
	}
	p, s := beam.NewPipelineWithRoot()
	if f.source != nil {
		f.store(s, f.source(s))
	} else {
		f.store(s, f.documents(s, f.plan))
	}
	counters, err := f.runPipeline(ctx, p, "")
	addCounters(f.counters, counters)
	return f.counters, err
}

// addCounters counts the size of the input and of its text once, however often it is read.
func addCounters(sum, next cluster.Counters) {
	for name, count := range next {
		if name == "input_bytes" || name == "text_bytes" {
			sum[name] = max(sum[name], count)
		} else {
			sum[name] += count
		}
	}
}

// read is the start of every pipeline that reads the input, so that a limit ends them all at the same record.
func (f *folderRun) read(s beam.Scope, plan *input.Plan) beam.PCollection {
	options := []transforms.Option{
		transforms.FailingLater(), transforms.WritingTo(f.path),
		transforms.WithLexicon(f.Lexicon), transforms.LimitingAfter(f.Tokenizer, f.labelOptions()),
	}
	return transforms.Read(s, plan, slices.Concat(options, f.sourceOptions())...)
}

// documents returns a plan's documents after the steps that make them, in input order.
func (f *folderRun) documents(s beam.Scope, plan *input.Plan) beam.PCollection {
	o := f.Options
	o.Input.SkipErrors = o.Input.SkipErrors || plan.EstimatesLines() // the main pipeline finds the same faults, and knows their lines
	label := o.labelOptions()
	if f.foundLabels != nil {
		label.Cats = f.foundLabels
	}
	return f.apply(s, o.withTokenizing(o.documentSteps(f.side, label)), f.read(s, plan))
}

func (r *run) apply(s beam.Scope, steps []transforms.Step, batches beam.PCollection) beam.PCollection {
	for _, step := range steps {
		batches = transforms.Apply(s, step, batches, r.inJob(), transforms.FailingLater())
	}
	return batches
}

// store adds the transforms from finished documents to the manifest.
func (f *folderRun) store(s beam.Scope, batches beam.PCollection) {
	batches = f.apply(s, f.sink.steps, batches)
	pieces := transforms.Encode(s, f.sink.format, f.path, batches, f.inJob(), f.sink.attrs, transforms.LabelColumns(f.sink.labels), transforms.FailingLater())
	var records beam.PCollection
	if f.sink.merge {
		records = transforms.WriteMerged(s, f.path, pieces, f.inJob())
	} else {
		records = transforms.Write(s, f.path, f.sink.shardSize, pieces, f.inJob(), transforms.Resuming(f.begun))
	}
	transforms.CollectShards(s, f.path, f.plan, f.settings, records, f.inJob())
}
