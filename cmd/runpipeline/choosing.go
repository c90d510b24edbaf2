package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/corpuspack/corpuspack/clean"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/transforms"
)

func (j *jobCommand) addChoosingFlags(flags *pflag.FlagSet) {
	o := &j.options
	flags.Var((*share)(&o.Sample), "sample", "keep this `SHARE` of the texts, such as 0.01")
	flags.Func("classify", "add the fields NAME and NAME_score from a fastText classifier"+repeatable+"`NAME=PATH`", func(text string) error {
		name, model, found := strings.Cut(text, "=")
		if !found {
			return errors.New("give a field's name and a model's path, as in lang=lid.176.bin")
		}
		o.Classify = append(o.Classify, transforms.Classifier{Name: name, Model: model})
		return nil
	})
	flags.Var((*nonEmpty)(&o.Where), "where", "keep a document only if the condition `EXPR` holds, such as 'year >= 2020 and doc.chars > 200'")
	flags.Func("filter", "apply a `LIST` of datatrove's filters in the order given, from "+strings.Join(clean.Names(), ","), func(list string) error {
		for name := range strings.SplitSeq(list, ",") {
			o.Filters = append(o.Filters, strings.TrimSpace(name))
		}
		return nil
	})
	flags.Var((*nonEmpty)(&j.filterConfig), "filter-config", "a YAML `FILE` with the filters' thresholds and word lists, under datatrove's names")
}

// loadFilterConfig reads the file here, and not in the workers. They get the settings with the step.
func (j *jobCommand) loadFilterConfig(ctx context.Context) error {
	if j.filterConfig == "" {
		return nil
	}
	file, err := storage.ReadFile(ctx, j.filterConfig)
	if err != nil {
		return failed(fmt.Errorf("%w; give --filter-config the path of a YAML file", err))
	}
	config, err := clean.ParseConfig(j.filterConfig, file)
	j.options.FilterConfig = &config
	return failed(err)
}
