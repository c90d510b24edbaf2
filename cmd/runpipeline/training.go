package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/corpuspack/corpuspack/pipeline"
)

func addTrainingFlags(flags *pflag.FlagSet, o *pipeline.Options) {
	flags.Var((*nonEmpty)(&o.Input.CatsKey), "cats-key", "the `KEY` or column that becomes doc.cats: a label, a list of labels or a map of scores")
	flags.Func("labels", "all the labels of --cats-key, as a `LIST` such as spam,ham (default: those found in a first pass)", func(list string) error {
		labels, err := splitLabels(list)
		o.Input.Labels = append(o.Input.Labels, labels...)
		return err
	})
	flags.Var((*nonEmpty)(&o.Input.EntsKey), "ents-key", "the `KEY` or column that becomes doc.ents: spans as [start, end, label] or as objects, in code points")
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

// splitLabels reads a row of CSV, so that a label in quotes may hold a comma.
func splitLabels(list string) ([]string, error) {
	row := csv.NewReader(strings.NewReader(list))
	row.TrimLeadingSpace = true
	rows, err := row.ReadAll()
	if err != nil || len(rows) == 0 {
		return nil, errors.New(`give the labels with commas between them, and quotes around one that holds a comma`)
	}
	var labels []string
	for _, row := range rows {
		for _, label := range row {
			labels = append(labels, strings.TrimSpace(label))
		}
	}
	return labels, nil
}

// joinLabels gives those of a manifest as splitLabels takes them.
func joinLabels(labels []any) string {
	quoted := make([]string, len(labels))
	for i, label := range labels {
		quoted[i] = `"` + strings.ReplaceAll(fmt.Sprint(label), `"`, `""`) + `"`
	}
	return strings.Join(quoted, ",")
}
