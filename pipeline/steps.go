package pipeline

import (
	"slices"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/transforms"
)

// choosingSteps returns the steps that choose documents and clean them, in their fixed order. Every pass that reads the input has them.
func (o Options) choosingSteps() []transforms.Step {
	// The tokens that count are those of the text that is stored, so they are not known until that has been rewritten.
	whereWaits := o.Where != "" && o.rewrites() && o.whereStep().NeedsTokens()
	return slices.Concat(
		o.Steps,
		stepIf(o.Sample > 0, o.sampleStep()),
		stepIf(len(o.Classify) > 0, o.classifyStep()),
		stepIf(o.Where != "" && !whereWaits, o.whereStep()),
		stepIf(len(o.Filters) > 0, o.filterStep()),
		stepIf(whereWaits, o.whereStep()),
		stepIf(len(o.NotIn) > 0, o.notInStep()),
	)
}

// keepingSteps returns the choosing steps, and then the one that drops duplicates, which needs its pass.
func (o Options) keepingSteps() []transforms.Step {
	return append(o.choosingSteps(), stepIf(o.Dedup != "", o.dedupStep())...)
}

// documentSteps returns the steps that make the documents of one side of the job, in their fixed order.
// A new step is one line here, or in [Options.choosingSteps]. Tokenizing is not, since [withTokenizing] puts it where it is first needed.
func (o Options) documentSteps(side string, label transforms.LabelOptions) []transforms.Step {
	return slices.Concat(
		o.keepingSteps(),
		stepIf(o.Holdout > 0, transforms.HoldOutOptions{Share: o.Holdout, Seed: uint64(o.Seed), Dev: side == dataset.Dev}),
		stepIf(o.Input.HasCats() || o.hasOffsets(), label),
		stepIf(o.Patterns != "", o.patternsStep()),
		stepIf(o.MaxTokens > 0, transforms.CutOptions{MaxTokens: o.MaxTokens, EntsKey: o.Input.EntsKey, SpansKey: o.Input.SpansKey}),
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
	if dedupAt := slices.IndexFunc(steps, isDedupStep); dedupAt >= 0 && o.tokenizingMayFail() {
		at = min(at, dedupAt)
	}
	for i := len(o.Steps); i < at; i++ {
		if filter, isFilter := steps[i].(transforms.FilterOptions); isFilter {
			filter.KeepTokens = true // so that no text is tokenized twice
			steps[i] = filter
		}
	}
	return slices.Insert(steps, at, transforms.Step(transforms.TokenizeOptions{Rules: o.Tokenizer, Lexicon: o.Lexicon, Sentences: o.Sentences, SkipErrors: o.Input.SkipErrors}))
}

// withTokenizingIfNeeded is [Options.withTokenizing] for a pass that has no use for tokens itself.
func (o Options) withTokenizingIfNeeded(steps []transforms.Step) []transforms.Step {
	if slices.ContainsFunc(steps, transforms.Step.NeedsTokens) {
		return o.withTokenizing(steps)
	}
	return steps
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
	return transforms.LabelOptions{Cats: o.Input.Labels, Entities: o.Input.EntsKey != "", Spans: o.Input.SpansKey != "", Align: o.Align, SkipErrors: o.Input.SkipErrors}
}

// hasOffsets reports whether the job reads labels that point into the text.
func (o Options) hasOffsets() bool { return o.Input.EntsKey != "" || o.Input.SpansKey != "" }

// hasOwnRows reports whether tokens get the rows of a vocabulary, and not of a table of vectors.
func (o Options) hasOwnRows() bool { return o.Vectors.TokenRows && o.Vectors.Path == "" }

func (o Options) storesTokens() bool { return format.InfoOf(o.Format).NeedsTokens || o.Attrs != "" }
