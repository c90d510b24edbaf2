package pipeline

import (
	"slices"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/transforms"
)

// documentSteps returns the steps that make the documents of one side of the job, in their fixed order.
// A new step is one line here. Tokenizing is not, since [withTokenizing] puts it where it is first needed.
func (o Options) documentSteps(side string, label transforms.LabelOptions) []transforms.Step {
	return slices.Concat(
		o.Steps,
		stepIf(o.Holdout > 0, transforms.HoldOutOptions{Share: o.Holdout, Seed: uint64(o.Seed), Dev: side == dataset.Dev}),
		stepIf(o.Input.CatsKey != "" || o.Input.EntsKey != "", label),
		stepIf(o.MaxTokens > 0, transforms.CutOptions{MaxTokens: o.MaxTokens, EntsKey: o.Input.EntsKey}),
	)
}

// storingSteps returns the steps that add what is stored beside the shards of a folder. They follow any shuffle.
func (o Options) storingSteps(folder string) []transforms.Step {
	return slices.Concat(
		stepIf(o.Vectors.Path != "", o.Vectors),
		stepIf(o.hasOwnRows(), transforms.RowOptions{Folder: folder}),
	)
}

func stepIf(wanted bool, step transforms.Step) []transforms.Step {
	if !wanted {
		return nil
	}
	return []transforms.Step{step}
}

// withTokenizing inserts the tokenizer before the first step that needs tokens. If none does, it comes last, or not at all.
func (o Options) withTokenizing(steps []transforms.Step) []transforms.Step {
	at := slices.IndexFunc(steps, transforms.Step.NeedsTokens)
	if !o.tokenizes() {
		return steps
	} else if at < 0 {
		at = len(steps)
	}
	return slices.Insert(steps, at, transforms.Step(transforms.TokenizeOptions{Rules: o.Tokenizer, Lexicon: o.Lexicon, Sentences: o.Sentences, SkipErrors: o.Input.SkipErrors}))
}

// tokenizes reports whether the format, a shuffle or any step needs tokens.
func (o Options) tokenizes() bool {
	steps := slices.Concat(o.documentSteps("", o.labelOptions()), o.storingSteps(""))
	return o.storesTokens() || o.Shuffle || slices.ContainsFunc(steps, transforms.Step.NeedsTokens)
}

// allSteps returns every step of the job, as far as it is known before any pass.
func (o Options) allSteps() []transforms.Step {
	return append(o.withTokenizing(o.documentSteps("", o.labelOptions())), o.storingSteps(o.Output)...)
}

func (o Options) labelOptions() transforms.LabelOptions {
	return transforms.LabelOptions{Cats: o.Input.Labels, Entities: o.Input.EntsKey != "", Align: o.Align, SkipErrors: o.Input.SkipErrors}
}

// hasOwnRows reports whether tokens get the rows of a vocabulary, and not of a table of vectors.
func (o Options) hasOwnRows() bool { return o.Vectors.TokenRows && o.Vectors.Path == "" }

func (o Options) storesTokens() bool { return format.InfoOf(o.Format).NeedsTokens || o.Attrs != "" }
