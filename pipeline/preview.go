package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/transforms"
)

// Plan returns what [Run] would read, and writes nothing. Output may be empty. If an append has nothing to add, the plan is nil.
func Plan(ctx context.Context, o Options) (*input.Plan, error) {
	o = o.withDefaults()
	plan, err := input.NewPlan(ctx, o.Inputs, o.Input)
	if err != nil {
		return plan, err
	}
	plan.Warnings = append(plan.Warnings, o.characterWarnings()...)
	if !o.Append {
		return plan, nil
	}
	earlier, err := dataset.ReadManifest(ctx, o.Output)
	if errors.Is(err, fs.ErrNotExist) {
		return plan, nil
	} else if err != nil {
		return nil, err
	}
	return plan.Beyond(ctx, earlier)
}

// maxPreviewSkips ends a look at an input of which nothing can be kept.
const maxPreviewSkips = 1000

// First is [input.Plan.First] for a job. It also skips the records that the job would skip once they are tokenized.
func First(ctx context.Context, plan *input.Plan, o Options, count int64) (docs []document.Doc, account document.Account, _ error) {
	if !plan.Options.SkipErrors {
		return plan.First(ctx, count)
	}
	o = o.withDefaults()
	job := transforms.NewJob(1)
	defer job.Close()
	kept, err := job.Kept(ctx, o.Tokenizer, o.Lexicon, o.labelOptions())
	if err != nil {
		return nil, account, err
	}
	count = min(count, cmp.Or(plan.Options.Limit, count))
	records := recordByRecord(plan)
	records.Options.Limit = 0
	for batch, err := range records.Batches(ctx) {
		if err == nil {
			batch, err = kept(batch)
		}
		if err != nil {
			return docs, account, err
		}
		docs = slices.AppendSeq(docs, batch.Docs())
		account.Add(batch.Account)
		if int64(len(docs)) >= count {
			return docs[:count], account, nil
		} else if len(account.Skips) >= maxPreviewSkips {
			break
		}
	}
	return docs, account, nil
}
