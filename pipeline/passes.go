package pipeline

import (
	"context"
	"slices"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/format"
)

// A pass makes one artefact that a folder's main pipeline needs, such as a codebook, usually with a pipeline of its own.
type pass interface {
	describe() passInfo
	// run makes the artefact. It may build a pipeline on [folderRun.documents], or on [folderRun.read] if it needs no step.
	run(ctx context.Context, f *folderRun) error
}

// A passInfo is all that the job has to know of a pass.
type passInfo struct {
	// artefact names the pass in a dry run and beside the progress bar.
	artefact string
	// options are added to the folder's settings, so that a job with others does not resume it.
	options map[string]any
	// readsInput means that the input is read once more, so a pipe has to be copied first.
	readsInput bool
	// needsAllInput means that a change in any input may change the artefact, and so every shard. A repair then keeps none.
	needsAllInput bool
	// choosesDocuments means that this holds for the folders inside the job's too, whose settings do not show the artefact.
	choosesDocuments bool
	// whyNoAppend is nil if an append can use the artefact that the folder has.
	whyNoAppend error
	// isStored, if set, reports whether a folder has the artefact from an earlier run.
	isStored func(*dataset.Begun) bool
}

// inputPasses returns the passes whose artefacts serve both sides of a held-out set. They come first.
func (o Options) inputPasses() []pass {
	return slices.Concat(
		passIf(o.Dedup != "", dedupPass{}),
		passIf(o.Input.HasCats() && len(o.Input.Labels) == 0, labelsPass{}),
	)
}

// folderPasses returns the passes for each folder of shards, in order. A new pass is one line here.
func (o Options) folderPasses(side string, codebook []byte) []pass {
	return slices.Concat(
		passIf(format.InfoOf(o.Format).NeedsCodebook, codebookPass{given: codebook}),
		passIf(o.hasOwnRows(), vocabularyPass{side: side, lexicon: o.Lexicon, maxRows: o.Vectors.MaxRows}),
		passIf(o.Shuffle, shufflePass{seed: o.Seed}),
	)
}

func (o Options) allPasses(codebook []byte) []pass {
	return append(o.inputPasses(), o.folderPasses("", codebook)...)
}

func passIf(wanted bool, p pass) []pass {
	if !wanted {
		return nil
	}
	return []pass{p}
}

func (i passInfo) isDue(begun *dataset.Begun) bool { return i.isStored == nil || !i.isStored(begun) }

func anyPass(passes []pass, test func(passInfo) bool) bool {
	return slices.ContainsFunc(passes, func(p pass) bool { return test(p.describe()) })
}

// Outline names what a job would do: the artefacts that it makes first, and then the steps of its main pipeline, in order.
func Outline(o Options) (passes, steps []string) {
	o = o.withDefaults()
	for _, p := range o.allPasses(nil) {
		passes = append(passes, p.describe().artefact)
	}
	for _, step := range o.allSteps() {
		steps = append(steps, step.Name())
	}
	return passes, slices.Concat([]string{"read"}, steps, []string{"encode", "write"})
}
