package transforms

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
)

func init() {
	registerElement[input.Split]()
	registerElement[input.Survey]()
	registerDoFn[rangesFn]()
	registerDoFn[surveyFn]()
	registerDoFn[alignFn]()
}

// splits returns a plan's splits that are not done, ready to be read, as PCollection<input.Split>.
// The workers survey the ranges of big files, so the submitter never reads the corpus.
func splits(s beam.Scope, plan *input.Plan, expected expectation, options []Option) beam.PCollection {
	s = s.Scope("Splits")
	id, setting := jobID(options), newPlanSetting(s, plan, options)
	ranges := beam.ParDo(s, &rangesFn{JobID: id, Plan: setting, Expected: expected}, beam.Impulse(s))
	surveys := beam.ParDo(s, &surveyFn{JobID: id}, beam.Reshuffle(s, ranges))
	return beam.ParDo(s, &alignFn{JobID: id, Plan: setting}, beam.Impulse(s), beam.SideInput{Input: surveys})
}

type rangesFn struct {
	JobID    string
	Plan     *planSetting
	Expected expectation
}

func (fn *rangesFn) Setup(ctx context.Context) error {
	return fn.Expected.check(ctx, findJob(fn.JobID))
}

func (fn *rangesFn) ProcessElement(ctx context.Context, _ []byte, emit func(input.Split)) error {
	plan, err := fn.Plan.load(ctx)
	if err != nil {
		return findJob(fn.JobID).fail(afterInput, err)
	}
	for _, split := range plan.Unfinished().Splits {
		if split.NeedsSurvey() {
			emit(split)
		}
	}
	return nil
}

type surveyFn struct {
	JobID string
	queue ordered[input.Survey]
}

func (fn *surveyFn) StartBundle(func(beam.EventTime, input.Survey)) {
	fn.queue = newOrdered[input.Survey](findJob(fn.JobID).workers, false)
}

func (fn *surveyFn) ProcessElement(ctx context.Context, time beam.EventTime, split input.Split, emit func(beam.EventTime, input.Survey)) error {
	job := findJob(fn.JobID)
	return fn.queue.add(ctx, time, func() (input.Survey, error) {
		survey, err := split.Survey(ctx)
		return survey, job.fail(document.Position{Split: split.Number}, err)
	}, emit)
}

func (fn *surveyFn) FinishBundle(ctx context.Context, emit func(beam.EventTime, input.Survey)) error {
	return fn.queue.drain(ctx, emit)
}

type alignFn struct {
	JobID string
	Plan  *planSetting
}

func (fn *alignFn) ProcessElement(ctx context.Context, _ []byte, surveys func(*input.Survey) bool, emit func(input.Split)) error {
	plan, err := fn.Plan.load(ctx)
	if err != nil {
		return findJob(fn.JobID).fail(afterInput, err)
	}
	aligned, err := plan.Unfinished().Align(slices.Collect(values(surveys)))
	for _, split := range aligned {
		if !split.IsDone() {
			emit(split)
		}
	}
	return err
}
