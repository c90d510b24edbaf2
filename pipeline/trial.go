package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/funnel"
	"github.com/corpuspack/corpuspack/transforms"
)

// A Trial is what the steps that choose and clean have made of the input's first records.
type Trial struct {
	// Order has the names under which the built-in steps drop documents.
	Order   []string
	Kept    int64
	Skipped int64
	Drops   document.DropCounts
	// FirstKept and FirstSkips have a few examples.
	FirstKept  []document.Doc
	FirstSkips []document.Skip
	// IsWhole means that the job would read nothing more.
	IsWhole bool
}

const trialExamples = 3

// Try gives so many records to the job's own steps and to those that choose and clean, outside a pipeline, and writes nothing.
// If the job has no such step, it reads nothing and returns nil. After a bad record it returns the trial so far, and the error.
func Try(ctx context.Context, plan *input.Plan, o Options, records int64) (*Trial, error) {
	o = o.withDefaults()
	if len(o.choosingSteps()) == 0 {
		return nil, nil
	}
	job := transforms.NewJob(1)
	defer job.Close()
	if err := o.checkRewritable(plan); err != nil {
		return &Trial{}, err
	}
	return o.try(ctx, job, plan, func(t *Trial) bool { return t.funnel().Read >= records })
}

func (o Options) try(ctx context.Context, job *transforms.Job, plan *input.Plan, isEnough func(*Trial) bool) (*Trial, error) {
	t := &Trial{Order: o.funnelOrder(o.choosingSteps())}
	apply, err := job.Chain(ctx, o.withTokenizingIfNeeded(o.choosingSteps())...)
	if err != nil {
		return t, err
	}
	for batch, err := range recordByRecord(plan).Batches(ctx) {
		if err == nil {
			batch, err = apply(batch)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return t, err
		}
		if t.add(batch); isEnough(t) {
			return t, nil
		}
	}
	t.IsWhole = true
	return t, nil
}

func (t *Trial) add(batch *document.Batch) {
	t.Kept += int64(batch.Len())
	t.Skipped += int64(len(batch.Account.Skips))
	t.Drops = t.Drops.Plus(document.CountDrops(batch.Account.Drops))
	t.FirstKept = slices.AppendSeq(t.FirstKept, batch.Docs())
	t.FirstKept = t.FirstKept[:min(len(t.FirstKept), trialExamples)]
	t.FirstSkips = append(t.FirstSkips, batch.Account.Skips...)
	t.FirstSkips = t.FirstSkips[:min(len(t.FirstSkips), trialExamples)]
}

func (t *Trial) funnel() funnel.Funnel { return funnel.New(t.Order, t.Kept, t.Skipped, t.Drops) }

// tryFirstRecord shows a misspelled field before an output folder is cleared. It leaves the
// caller's own steps alone, which may not expect a document twice, and a stream, which can be read only once.
func (r *run) tryFirstRecord(ctx context.Context) error {
	if len(r.Steps) > 0 || len(r.choosingSteps()) == 0 || r.readsStream() {
		return nil
	}
	const mostRecords = 1000 // for a sample, which passes few on
	_, err := r.try(ctx, r.job, r.plan, func(t *Trial) bool {
		f := t.funnel()
		return r.Sample == 0 || f.Skipped > 0 || f.Stages[0].Left > 0 || f.Read >= mostRecords
	})
	return err
}
