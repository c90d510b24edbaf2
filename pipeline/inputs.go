package pipeline

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// reads returns the paths of all the files that the job reads, which clearing its folder must spare.
func (r *run) reads() []string {
	paths := []string{r.Vectors.Path, r.Lexicon, r.Codebook, r.Patterns}
	if !tokenizer.IsLanguage(r.Tokenizer) {
		paths = append(paths, r.Tokenizer)
	}
	for _, classifier := range r.Classify {
		paths = append(paths, classifier.Model)
	}
	for _, file := range r.plan.Files() {
		paths = append(paths, file.Path)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// readsStream reports whether any input can be read only once.
func (r *run) readsStream() bool {
	return slices.ContainsFunc(r.plan.Files(), func(f input.File) bool { return f.Stream })
}

// recordByRecord returns a copy of a plan in which each record is a batch, so that a reader can stop after any.
func recordByRecord(plan *input.Plan) *input.Plan {
	records := &input.Plan{Options: plan.Options, Splits: plan.Splits}
	records.Options.SplitSize = 1
	return records
}

// checkOutputIsNoInput keeps --force from replacing a finished folder that the inputs lead to. A plan leaves
// the output out, which is right only if it lies in an input folder, and was made from the files there.
func (r *run) checkOutputIsNoInput(ctx context.Context) error {
	if !r.Force || !r.plan.ReachesExcluded {
		return nil
	}
	old, err := dataset.ReadManifest(ctx, r.Output)
	if err != nil {
		return nil //nolint:nilerr // it is not finished, or Begin says what is wrong with it
	}
	if !slices.ContainsFunc(r.Inputs, r.namesOutput) && sharesAnInput(old, r.plan) {
		return nil
	}
	return fmt.Errorf("%s: this is the output, and also among the inputs, so --force would lose its documents; choose another --output, or remove the folder if they are not wanted", r.Output)
}

// namesOutput reports whether a glob matches the output folder itself.
func (o Options) namesOutput(pattern string) bool {
	return doublestar.MatchUnvalidated(filepath.ToSlash(storage.Absolute(pattern)), filepath.ToSlash(storage.Absolute(o.Output)))
}

func sharesAnInput(m *dataset.Manifest, plan *input.Plan) bool {
	names := map[string]bool{}
	for _, file := range plan.Files() {
		names[file.Name] = true
	}
	return slices.ContainsFunc(m.Inputs, func(in dataset.Input) bool { return names[in.Name] })
}

// checkHasText reads up to the first document with any text, so that an input without one is refused before the folder
// is changed. Only if an earlier output is at stake does it read on past many records that have none.
func (r *run) checkHasText(ctx context.Context) error {
	if r.earlier != nil || r.readsStream() {
		return nil // an append may add nothing, and a stream can be read only once
	}
	var firstSkip []document.Skip
	seen, documents := 0, 0
	for batch, err := range recordByRecord(r.plan).Batches(ctx) {
		if err != nil {
			return err
		}
		if seen++; batch.TextBytes() > 0 || seen > maxPreviewSkips && !r.Force {
			return nil
		}
		documents += batch.Len()
		if len(firstSkip) == 0 {
			firstSkip = batch.Account.Skips
		}
	}
	switch {
	case len(firstSkip) > 0:
		return fmt.Errorf("%s %v", layout.AllSkipped, firstSkip[0])
	case documents == 0:
		return r.errNoRecords()
	default:
		return fmt.Errorf("%v: %w", r.plan, input.ErrNoDocuments)
	}
}

func (r *run) errNoRecords() error {
	return fmt.Errorf("%v: there are no rows or records: %w", r.plan, input.ErrNoDocuments)
}
