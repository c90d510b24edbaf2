package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/transforms"
)

// maxFoundLabels is for a key that names the wrong field, since every document gets a score for every label.
const maxFoundLabels = 10_000

func (o Options) findsLabels() bool { return o.Input.CatsKey != "" && len(o.Input.Labels) == 0 }

// hasOwnRows reports whether tokens get the rows of a vocabulary, and not of a table of vectors.
func (o Options) hasOwnRows() bool { return o.Vectors.TokenRows && o.Vectors.Path == "" }

func (o Options) checkTraining() error {
	attrs, noAttrs := document.ParseAttrs(o.Attrs)
	switch {
	case o.Align != "" && o.Input.EntsKey == "":
		return errors.New("--align is for the spans of entities; add --ents-key")
	case o.Input.EntsKey != "" && noAttrs == nil && attrs&labels.EntityAttrs != labels.EntityAttrs:
		return errors.New("entities are stored as ENT_IOB and ENT_TYPE; add those to --attrs")
	case o.MaxTokens < 0:
		return fmt.Errorf("--max-tokens is %d; give a number from 1", o.MaxTokens)
	case !(0 <= o.Holdout && o.Holdout < 1):
		return fmt.Errorf("--holdout is %v; give a share between 0 and 1, such as 0.1", o.Holdout)
	case o.Seed != 0 && o.Holdout == 0 && !o.Shuffle:
		return errors.New("--seed is for --holdout and --shuffle; add one")
	}
	return cmp.Or(labels.Alignment(o.Align).Validate(), o.checkAppending())
}

// checkAppending refuses what has to see all the input at once.
func (o Options) checkAppending() error {
	switch {
	case !o.Append:
		return nil
	case o.Shuffle:
		return errors.New("--append and --watch do not go with --shuffle, or a folder that was shuffled; write the new files to another, and shuffle the two as the --input of one job")
	case o.Holdout > 0:
		return errors.New("--append and --watch do not go with --holdout, or a folder that has it; write the new files to another with the same --holdout and --seed, which keeps each text on its side")
	case o.findsLabels():
		return errors.New("--append and --watch cannot know the labels of files to come; list them all with --labels")
	}
	return nil
}

// findLabels reads all the input for its categories.
func (r *run) findLabels(ctx context.Context) error {
	p, s := beam.NewPipelineWithRoot()
	in := transforms.InJob(r.job)
	transforms.WriteLabels(s, r.Output, r.read(s, r.plan.Whole()), in)
	if _, err := r.runPipeline(ctx, p, true); err != nil {
		return err
	}
	found, err := transforms.FoundLabels(ctx, r.Output)
	switch {
	case err != nil:
		return err
	case len(found) == 0:
		return r.explainNoLabels(ctx)
	case len(found) > maxFoundLabels:
		return fmt.Errorf("the field %q has %d different labels, such as %.60q, and every document would get a score for each; check --cats-key, or list them with --labels", r.Input.CatsKey, len(found), found[len(found)-1])
	}
	slices.Sort(found)
	r.Input.Labels = found
	r.shape.Options[layout.LabelsOption] = found
	return nil
}

// explainNoLabels blames the key only if the input has a record that can be read.
func (r *run) explainNoLabels(ctx context.Context) error {
	docs, account, err := r.plan.Whole().First(ctx, 1)
	switch {
	case err != nil:
		return err
	case len(docs) > 0:
		return fmt.Errorf("no record that can be read has a label in the field %q; check --cats-key, or list the labels with --labels", r.Input.CatsKey)
	case len(account.Skips) > 0:
		return fmt.Errorf("no record with a label can be read, and the first that was skipped is %v", account.Skips[0])
	default:
		return r.errNoRecords()
	}
}

// makeVocabulary gives a held-out set the rows of the set that is trained on.
func (r *run) makeVocabulary(ctx context.Context) (err error) {
	var words []string
	switch {
	case !r.hasOwnRows() || r.begun.HasVocabulary:
		return nil
	case r.side == dataset.Dev:
		words, err = dataset.ReadVocabulary(ctx, storage.Join(storage.Parent(r.Output), dataset.Train))
	case r.Lexicon != "":
		words, err = r.wordsOfLexicon(ctx)
	default:
		p, s := beam.NewPipelineWithRoot()
		transforms.WriteVocabulary(s, r.Output, r.Vectors.MaxRows, r.prepared(s, r.plan.Whole()), transforms.InJob(r.job))
		_, err = r.runPipeline(ctx, p, true)
		return err
	}
	if err != nil {
		return err
	}
	return dataset.WriteVocabulary(ctx, r.Output, words)
}

func (r *run) wordsOfLexicon(ctx context.Context) (words []string, _ error) {
	lexicon, _, err := assets.Lexicon(ctx, r.Lexicon)
	if err != nil {
		return nil, err
	}
	for word := range lexicon.All() {
		words = append(words, word.Text())
		if len(words) == r.Vectors.MaxRows {
			break
		}
	}
	if len(words) == 0 {
		return nil, fmt.Errorf("%s: the lexicon has no words to give rows to; leave out --lexicon for those of the corpus", r.Lexicon)
	}
	return words, nil
}

func (o Options) labelWarnings(m *dataset.Manifest) (warnings []string) {
	if tally := m.Labels; !o.Shuffle && seemsSorted(tally) {
		warnings = append(warnings, fmt.Sprintf("the input seems to be sorted by label, from %.60q on, and a model that reads it in order learns little; pass --shuffle", tally.First))
	}
	if o.Input.EntsKey != "" && len(m.Labels.Entities) == 0 {
		warnings = append(warnings, fmt.Sprintf("no record has a span in the field %q; check --ents-key", o.Input.EntsKey))
	}
	if first := m.Labels.FirstWhitespace; first != nil {
		warnings = append(warnings, fmt.Sprintf("entities that start or end with white space, which spacy debug data calls invalid: %s; the first is at %v; leave the white space out of their spans", figure.Number(m.Labels.Whitespace), first))
	}
	return warnings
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
