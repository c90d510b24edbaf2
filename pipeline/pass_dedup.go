package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/transforms"
)

// A dedupPass lists the copies among the documents that the steps before it keep. It goes on from
// the signatures that an earlier run has left, since [dataset.Begin] removes those that are no longer right.
type dedupPass struct{}

func (dedupPass) describe() passInfo {
	return passInfo{artefact: "duplicates", readsInput: true, needsAllInput: true, choosesDocuments: true}
}

func (d dedupPass) run(ctx context.Context, f *folderRun) error {
	names, err := storage.List(ctx, f.path)
	if err != nil {
		return err
	}
	has := func(name string) bool {
		_, found := slices.BinarySearch(names, name)
		return found
	}
	found, err := layout.ReadComparison(ctx, f.path)
	isIncomplete := err == nil && slices.ContainsFunc(found.Files(), func(file layout.File) bool { return !has(file.Name) })
	if isIncomplete || errors.Is(err, fs.ErrNotExist) {
		if err = d.compare(ctx, f, func(split int) bool { return has(layout.SignaturesName(split)) }); err == nil {
			found, err = layout.ReadComparison(ctx, f.path)
		}
	}
	if err == nil && found.OtherLabels > 0 {
		f.passWarnings = append(f.passWarnings, fmt.Sprintf(
			"copies whose labels are not those of the document that was kept: %s; the first is %.100q, a copy of %.100q; runpipeline dropped marks them with other_labels",
			figure.Number(found.OtherLabels), found.CopyID, found.KeptID))
	}
	return err
}

func (d dedupPass) compare(ctx context.Context, f *folderRun, isSigned func(split int) bool) error {
	plan, err := planWithout(ctx, f.plan, isSigned)
	if err != nil {
		return err
	}
	options := []transforms.Option{f.inJob(), transforms.FailingLater()}
	if !f.isLocal() {
		options = append(options, transforms.GroupingByShuffle())
	}
	p, s := beam.NewPipelineWithRoot()
	kept := f.apply(s, f.stepsBeforeDedup(), f.read(s, plan))
	transforms.FindDuplicates(s, f.dedupStep(), plan, kept, options...)
	_, err = f.runPipeline(ctx, p, d.describe().artefact)
	return err
}

// planWithout returns a copy of a plan in which just the chosen splits are done.
func planWithout(ctx context.Context, plan *input.Plan, isDone func(split int) bool) (*input.Plan, error) {
	rest, begun := plan.Whole(), &dataset.Begun{Inputs: plan.Inputs()}
	for _, split := range plan.Splits {
		if all := (document.Position{Split: split.Number, Sequence: 1, Last: true}); isDone(split.Number) {
			begun.Done = append(begun.Done, dataset.ShardRecord{First: all, Last: all})
		}
	}
	return rest, rest.Resume(ctx, begun)
}
