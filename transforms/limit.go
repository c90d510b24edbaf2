package transforms

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
)

// LimitingAfter makes [Read] count a record towards [input.Options].Limit only if [Tokenize] with these rules, and
// [Label] with these options, will keep it. Pass [WithLexicon] too, if Tokenize has it. It has no effect unless the plan
// has a limit and skips errors.
func LimitingAfter(rules string, label LabelOptions) Option {
	return option("LimitingAfter", "Read", func(s *settings) { s.limitAfter = &limitCheck{Rules: rules, Label: label} })
}

// A limitCheck tries the later steps on the batches that [Read] makes. Only Read can end the
// input, which may be an endless stream, so it has to know what those steps will keep.
type limitCheck struct {
	Rules, Lexicon string
	Label          LabelOptions
	Loader         fileLoader
}

// encodeLimitCheck returns nil if no check is needed.
func encodeLimitCheck(s beam.Scope, plan *input.Plan, options []Option) []byte {
	chosen := settingsOf(options)
	if chosen.limitAfter == nil || plan.Options.Limit == 0 || !plan.Options.SkipErrors {
		return nil
	}
	return encodeSetting(limitCheck{chosen.limitAfter.Rules, chosen.lexicon, chosen.limitAfter.Label, newFileLoader(s, findJob(chosen.jobID))})
}

// Kept returns a function that skips what [Tokenize] and [Label] would, outside a pipeline. Its batches have tokens and entities, but no cats.
func (j *Job) Kept(ctx context.Context, rules, lexiconPath string, label LabelOptions) (input.KeptFunc, error) {
	return limitCheck{rules, lexiconPath, label, j.loader()}.prepare(ctx)
}

func (c limitCheck) prepare(ctx context.Context) (input.KeptFunc, error) {
	t, err := loadRuleTokenizer(c.Loader.attach(ctx), c.Rules, c.Lexicon)
	return func(batch *document.Batch) (*document.Batch, error) {
		kept, err := tokenize(t, batch, true)
		if err == nil && c.Label.hasOffsets() && c.Label.SkipErrors {
			return c.Label.withFittingSpans(kept)
		}
		return kept, err
	}, err
}
