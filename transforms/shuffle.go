package transforms

import (
	"cmp"
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/transforms/internal/shuffle"
)

func init() {
	registerDoFn[listGroupsFn]()
	registerDoFn[sortGroupFn]()
	registerDoFn[listDueSplitsFn]()
	registerDoFn[gatherFn]()
}

// ShuffleOptions say how to put the documents of a finished folder in a seeded order. That takes two
// pipelines, one with [Deal] and then one with [Gather], and leaves hidden files in that folder.
type ShuffleOptions struct {
	// Folder should have small shards, of about 16 MB of text, since one worker sorts all of a shard.
	Folder string
	Seed   uint64
	// Plan gives the result its number of splits, which start at 0, and says which of them are done.
	Plan *input.Plan
}

// A shuffleSetting is what the workers need of ShuffleOptions.
type shuffleSetting struct {
	JobID              string
	Folder             []byte
	Seed               uint64
	Splits, BatchBytes int
}

func (o ShuffleOptions) setting(options []Option) shuffleSetting {
	return shuffleSetting{jobID(options), []byte(o.Folder), o.Seed, len(o.Plan.Splits), int(min(document.BatchBytes, o.Plan.Options.SplitSize/4))}
}

func (s shuffleSetting) plan(ctx context.Context) (*shuffle.Plan, error) {
	plan, err := shuffle.NewPlan(ctx, string(s.Folder), s.Seed, s.Splits)
	return plan, s.fail(err)
}

func (s shuffleSetting) fail(err error) error { return findJob(s.JobID).fail(afterInput, err) }

// Deal sorts the folder's documents into hidden files, in up to 128 groups, which a runner may take at once. If the folder
// is in an object store, a worker needs temporary space for its group.
func Deal(s beam.Scope, o ShuffleOptions, options ...Option) {
	s = enter(s, "Deal", options)
	setting := o.setting(options)
	beam.ParDo0(s, &sortGroupFn{Setting: setting, Run: runOf(options)}, beam.Reshuffle(s, beam.ParDo(s, &listGroupsFn{Setting: setting}, beam.Impulse(s))))
}

type listGroupsFn struct{ Setting shuffleSetting }

func (fn *listGroupsFn) ProcessElement(ctx context.Context, _ []byte, emit func(int)) error {
	plan, err := fn.Setting.plan(ctx)
	for group := 0; err == nil && group < plan.Groups(); group++ {
		emit(group)
	}
	return err
}

type sortGroupFn struct {
	Setting shuffleSetting
	Run     runSetting
	plan    *shuffle.Plan
}

func (fn *sortGroupFn) Setup(ctx context.Context) (err error) {
	fn.plan, err = fn.Setting.plan(ctx)
	return err
}

// ProcessElement sorts one group at a time, since each takes the memory of a sort.
func (fn *sortGroupFn) ProcessElement(ctx context.Context, group int) error {
	return fn.Setting.fail(fn.plan.Sort(fn.Run.fence(ctx), group))
}

// Gather merges the files that [Deal] has written into a tokenized PCollection<*document.Batch>, in the splits of the
// plan. The batches of the first split carry the folder's skips and drops, in input order.
func Gather(s beam.Scope, o ShuffleOptions, options ...Option) beam.PCollection {
	s = enter(s, "Gather", options)
	done := make([]bool, len(o.Plan.Splits))
	for i, split := range o.Plan.Splits {
		done[i] = split.IsDone()
	}
	due := beam.ParDo(s, &listDueSplitsFn{Done: encodeSetting(done)}, beam.Impulse(s))
	return beam.ParDo(s, &gatherFn{Setting: o.setting(options), Progress: newProgressMeter(options)}, beam.Reshuffle(s, due))
}

// listDueSplitsFn carries a compressed []bool, since a list of a million splits would make the graph too large.
type listDueSplitsFn struct{ Done []byte }

func (fn *listDueSplitsFn) ProcessElement(_ []byte, emit func(int)) error {
	done, err := decodeSetting[[]bool](fn.Done)
	for split, isDone := range done {
		if !isDone {
			emit(split)
		}
	}
	return err
}

type gatherFn struct {
	Setting  shuffleSetting
	Progress *progressMeter
	plan     *shuffle.Plan
}

func (fn *gatherFn) Setup(ctx context.Context) (err error) {
	fn.plan, err = fn.Setting.plan(ctx)
	return err
}

func (fn *gatherFn) ProcessElement(ctx context.Context, split int, emit func(*document.Batch)) error {
	for batch, err := range fn.plan.Gather(ctx, split, fn.Setting.BatchBytes) {
		if err == nil {
			err = cmp.Or(ctx.Err(), fn.Progress.add(ctx, findJob(fn.Setting.JobID), Progress{Documents: int64(batch.Len())}))
		}
		if err != nil {
			return fn.Setting.fail(err)
		}
		emit(batch)
	}
	return nil
}

func (fn *gatherFn) FinishBundle(ctx context.Context, _ func(*document.Batch)) {
	fn.Progress.flush(ctx)
}
