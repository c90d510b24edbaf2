package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/flaglist"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// vectorWarnings says what is odd about the table, or that the input's own vectors will be lost.
func (r *run) vectorWarnings(ctx context.Context) (warnings []string) {
	if r.Vectors.Path == "" {
		files := r.plan.Files()
		if i := slices.IndexFunc(files, func(f input.File) bool { return f.Listed != nil && len(f.Listed.Files) > 0 }); i >= 0 {
			return []string{fmt.Sprintf("the vectors beside %s are not carried over; pass --vectors to make them anew", files[i])}
		}
	} else if table, err := r.job.Vectors(ctx, r.Vectors); err == nil { // it has been loaded
		for _, warning := range table.Origin().Warnings() {
			warnings = append(warnings, r.Vectors.Path+": "+warning)
		}
	}
	return warnings
}

// notInWarnings says which files of the test sets give nothing to compare with.
func (r *run) notInWarnings(ctx context.Context) (warnings []string) {
	if len(r.NotIn) > 0 {
		warnings, _ = r.job.NotInWarnings(ctx, r.notInStep()) // they have been loaded
	}
	return warnings
}

// resultWarnings takes the manifest of the finished job. Of a held-out set, it looks at the words of the side that is trained on.
func (r *run) resultWarnings(ctx context.Context, m *dataset.Manifest) (warnings []string, err error) {
	warnings, folder := slices.Concat(r.passWarnings, r.labelWarnings(m), r.patternWarnings(m)), r.Output
	if r.Holdout > 0 {
		folder = storage.Join(folder, dataset.Train)
		if m, err = dataset.ReadManifest(context.WithoutCancel(ctx), folder); err != nil {
			return nil, err
		}
	}
	return slices.Concat(warnings, r.coverageWarnings(ctx, m.Vectors), r.unsegmentedWarnings(ctx, folder, m), r.misfitWarnings(ctx, folder, m)), nil
}

// addedShards leaves out those that the folder had before an append.
func (r *run) addedShards(m *dataset.Manifest) []dataset.Shard {
	if r.earlier == nil {
		return m.Shards
	}
	return m.Shards[min(len(r.earlier.Shards), len(m.Shards)):]
}

func (o Options) labelWarnings(m *dataset.Manifest) (warnings []string) {
	if tally := m.Labels; !o.Shuffle && seemsSorted(tally) {
		warnings = append(warnings, fmt.Sprintf("the input seems to be sorted by label, from %.60q on, and a model that reads it in order learns little; pass --shuffle", tally.First))
	}
	if o.Input.EntsKey != "" && len(m.Labels.Entities) == 0 {
		warnings = append(warnings, fmt.Sprintf("no record has a span in the field %q; check --ents-key", o.Input.EntsKey))
	}
	if o.Input.SpansKey != "" && len(m.Labels.Spans) == 0 {
		warnings = append(warnings, fmt.Sprintf("no record has a span in the field %q; check --spans-key", o.Input.SpansKey))
	}
	if count := m.Labels.LackingField; count > 0 {
		warnings = append(warnings, fmt.Sprintf("records whose field of labels is missing or empty, which are taken to have none: %s; remove any that nobody has annotated", figure.Number(count)))
	}
	if label, separator := labels.Joined(m.Labels.Cats); label != "" && o.Input.CatsKey != "" && o.Input.LabelSeparator == "" {
		warnings = append(warnings, fmt.Sprintf("the category %.60q seems to be several; if it is, pass --label-separator '%s'", label, separator))
	}
	for _, counts := range []map[string]int64{m.Labels.Cats, m.Labels.Entities, m.Labels.Spans} {
		if alike := labels.Alike(counts); alike != nil {
			warnings = append(warnings, describeAlike(alike))
		}
	}
	if first := m.Labels.FirstWhitespace; first != nil {
		warnings = append(warnings, fmt.Sprintf("entities that start or end with white space, which spacy debug data calls invalid: %s; the first is at %v; leave the white space out of their spans", figure.Number(m.Labels.Whitespace), first))
	}
	return warnings
}

// describeAlike takes labels that look like slips for the first.
func describeAlike(alike []string) string {
	const most = 10
	alike = alike[:min(len(alike), most)]
	var pairs []string
	for _, label := range alike[1:] {
		pairs = append(pairs, label+"="+alike[0])
	}
	return fmt.Sprintf("the labels %s differ only in case or punctuation, and are learnt as different; if they are one, pass --rename-labels %s", strings.Trim(fmt.Sprintf("%.60q", alike), "[]"), shellWord(flaglist.Join(pairs)))
}

// seemsSorted reports whether the label changes under a fifth as often as it would in a random order.
func seemsSorted(t document.LabelTally) bool {
	var documents, squares float64
	for label, count := range t.Cats {
		count -= t.Tied[label]
		documents += float64(count)
		squares += float64(count) * float64(count)
	}
	return t.Runs > 1 && 5*float64(t.Runs-1) <= documents-squares/documents
}
