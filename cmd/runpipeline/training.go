package main

import (
	"errors"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/corpuspack/corpuspack/pipeline"
)

func addTrainingFlags(flags *pflag.FlagSet, o *pipeline.Options) {
	flags.Var((*nonEmpty)(&o.Input.CatsKey), "cats-key", "the `KEY` or column that becomes doc.cats: a label, a list of labels or a map of scores")
	addListFlag(flags, &o.Input.CatsColumns, "cats-columns", "take doc.cats from a `LIST` of columns, each with a label's score from 0 to 1")
	flags.BoolVar(&o.Input.CatsFromFolder, "cats-from-folder", false, "take each document's category from the name of the folder that holds its file")
	addListFlag(flags, &o.Input.Labels, "labels", "all the categories, as a `LIST` such as spam,ham (default: those found in a first pass)")
	flags.Var((*nonEmpty)(&o.Input.LabelSeparator), "label-separator", "the `TEXT` between several categories in one value of --cats-key, such as '#'")
	flags.BoolVar(&o.Input.LabelNames, "label-names", false, "replace labels that are numbers with the names that Hugging Face has stored in Parquet or Arrow")
	flags.Var((*nonEmpty)(&o.Input.EntsKey), "ents-key", "the `KEY` or column that becomes doc.ents: spans as [start, end, label] or as objects, in code points, or a tag for each token")
	flags.Var((*nonEmpty)(&o.Input.SpansKey), "spans-key", "the `KEY` or column that becomes doc.spans[\"sc\"]: as for --ents-key, but the spans may overlap")
	addListFlag(flags, &o.Input.TagNames, "tag-names", "the names of tags that are numbers, as a `LIST` such as O,B-PER,I-PER (default: those in the file's schema)")
	addListFlag(flags, &o.Input.RenameLabels, "rename-labels", "a `LIST` of new names such as PER=PERSON,MISC=, where an empty one leaves the label out")
	flags.Var((*nonEmpty)(&o.Align), "align", "the `MODE` for a span that misses the edges of tokens: strict (default), contract or expand")
	flags.Var((*positive)(&o.MaxTokens), "max-tokens", "cut documents into pieces of at most `N` tokens, at the ends of sentences where it can")
	flags.Func("holdout", "write train/ and dev/, with this `SHARE` of the texts, such as 0.1, in dev/", func(text string) (err error) {
		if o.Holdout, err = strconv.ParseFloat(text, 64); err != nil || o.Holdout <= 0 || o.Holdout >= 1 {
			return errors.New("give a share between 0 and 1, such as 0.1")
		}
		return nil
	})
	flags.BoolVar(&o.Shuffle, "shuffle", false, "write the documents in a random order")
	flags.Func("seed", "the `N` that decides --sample, --holdout and --shuffle (default 0)", func(text string) error {
		seed, err := strconv.ParseUint(text, 10, 32)
		o.Seed = uint32(seed)
		if err != nil {
			return errors.New("give a whole number from 0 to 4294967295")
		}
		return nil
	})
}
