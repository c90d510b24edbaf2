package transforms

import (
	"cmp"
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/shuffle"
)

func init() {
	registerDoFn[handsFn]()
	registerDoFn[dealFn]()
	registerDoFn[gatherFn]()
}

// ShuffleOptions say how to put the documents of a finished folder in a seeded order. That takes two
// pipelines, one with [Deal] and then one with [Gather], and leaves hidden files in that folder.
type ShuffleOptions struct {
	// Folder should have small shards, of about 16 MB of text, since each is held whole in memory.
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

// Deal divides the folder's documents among piles that fit in memory.
func Deal(s beam.Scope, o ShuffleOptions, options ...Option) {
	s = s.Scope("corpuspack.Deal")
	setting := o.setting(options)
	beam.ParDo0(s, &dealFn{Setting: setting, Run: runOf(options)}, beam.Reshuffle(s, beam.ParDo(s, &handsFn{Setting: setting}, beam.Impulse(s))))
}

type handsFn struct{ Setting shuffleSetting }

func (fn *handsFn) ProcessElement(ctx context.Context, _ []byte, emit func(int)) error {
	plan, err := fn.Setting.plan(ctx)
	for hand := 0; err == nil && hand < plan.Hands(); hand++ {
		emit(hand)
	}
	return err
}

type dealFn struct {
	Setting shuffleSetting
	Run     runSetting
	plan    *shuffle.Plan
}

func (fn *dealFn) Setup(ctx context.Context) (err error) {
	fn.plan, err = fn.Setting.plan(ctx)
	return err
}

// ProcessElement deals one hand at a time, since each is held whole in memory.
func (fn *dealFn) ProcessElement(ctx context.Context, hand int) error {
	return fn.Setting.fail(fn.plan.Deal(fn.Run.fence(ctx), hand))
}

// Gather returns what [Deal] has dealt as a tokenized PCollection<*document.Batch>, in the splits of the plan.
func Gather(s beam.Scope, o ShuffleOptions, options ...Option) beam.PCollection {
	s = s.Scope("corpuspack.Gather")
	due := []int{}
	for _, split := range o.Plan.Splits {
		if !split.IsDone() {
			due = append(due, split.Number)
		}
	}
	return beam.ParDo(s, &gatherFn{Setting: o.setting(options), Progress: newProgressMeter(options)}, beam.Reshuffle(s, beam.CreateList(s, due)))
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
