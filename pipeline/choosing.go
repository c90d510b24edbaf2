package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/transforms"
)

func (o Options) sampleStep() transforms.SampleOptions {
	return transforms.SampleOptions{Share: o.Sample, Seed: uint64(o.Seed)}
}

func (o Options) classifyStep() transforms.ClassifyOptions {
	return transforms.ClassifyOptions{Classifiers: o.Classify}
}

func (o Options) whereStep() transforms.WhereOptions {
	return transforms.WhereOptions{Expression: o.Where, SkipErrors: o.Input.SkipErrors}
}

func (o Options) filterStep() transforms.FilterOptions {
	return transforms.FilterOptions{Names: o.Filters, Config: o.FilterConfig, Rules: o.Tokenizer, Lexicon: o.Lexicon, SkipErrors: o.Input.SkipErrors}
}

// rewrites reports whether a filter may change the texts.
func (o Options) rewrites() bool { return len(o.Filters) > 0 && o.filterStep().Rewrites() }

// funnelOrder returns the names under which the built-in ones among some steps drop documents, in order.
func (o Options) funnelOrder(steps []transforms.Step) (names []string) {
	for _, step := range steps[len(o.Steps):] {
		switch step := step.(type) {
		case transforms.ClassifyOptions:
		case transforms.FilterOptions:
			names = append(names, step.Names...)
		default:
			names = append(names, step.Name())
		}
	}
	return names
}

func (o Options) checkChoosing() (err error) {
	if o.Sample != 0 {
		err = o.sampleStep().Check()
	}
	return cmp.Or(err, o.classifyStep().Check(), o.checkWhere(), o.checkFilters())
}

func (o Options) checkWhere() error {
	if o.Where == "" {
		return nil
	}
	fields, err := o.whereStep().Fields()
	for _, name := range fields {
		if o.Input.NoMeta && !slices.Contains(o.classifyStep().Fields(), name) {
			return fmt.Errorf("--where names the field %.100q, which --no-meta drops first; leave out --no-meta", name)
		}
	}
	return err
}

func (o Options) checkFilters() error {
	if len(o.Filters) == 0 {
		if o.FilterConfig != nil {
			return errors.New("--filter-config has the settings of filters; add --filter")
		}
		return nil
	}
	switch err := o.filterStep().Check(); {
	case err != nil:
		return fmt.Errorf("--filter: %w", err)
	case o.rewrites() && o.hasOffsets():
		return errors.New("the filter c4 rewrites the text, so the offsets of --ents-key or --spans-key would no longer fit it; leave one out")
	case o.rewrites() && slices.ContainsFunc(o.Steps, transforms.Step.NeedsTokens):
		return errors.New("the filter c4 rewrites the text, so it cannot follow a step that needs tokens; leave one out")
	}
	return nil
}

// checkRewritable refuses the files that are known to have tokens. The step itself refuses any others, once it meets them.
func (o Options) checkRewritable(plan *input.Plan) error {
	if !o.rewrites() {
		return nil
	}
	if file, found := plan.FileWithTokens(); found {
		return fmt.Errorf("%s: its tokens would not fit the text that the filter c4 rewrites; leave c4 out, or give the job only the texts, as cat --as jsonl prints them", file)
	}
	return nil
}
