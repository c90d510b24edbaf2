package transforms

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/labels"
)

// LimitingAfter makes [Read] leave out of [input.Options].Limit the records that [Tokenize] with these rules,
// and [Label] with these options, will skip. Pass [WithLexicon] too, if Tokenize has it.
// It has no effect unless the plan has a limit and skips errors.
func LimitingAfter(rules string, label LabelOptions) Option {
	return func(s *settings) { s.limitAfter = &laterSteps{rules, label} }
}

type laterSteps struct {
	rules string
	label LabelOptions
}

// A limitCheck tries the later steps on the batches that [Read] makes. Only Read can end the
// input, which may be an endless stream, so it has to know what those steps will keep.
type limitCheck struct {
	Rules rulesChoice
	Label LabelOptions
}

// newLimitCheck returns nil if none is needed.
func newLimitCheck(s beam.Scope, plan *input.Plan, options []Option) *limitCheck {
	chosen := settingsOf(options)
	if chosen.limitAfter == nil || plan.Options.Limit == 0 || !plan.Options.SkipErrors {
		return nil
	}
	return &limitCheck{findJob(chosen.jobID).chooseRules(s, chosen.limitAfter.rules, chosen.lexicon), chosen.limitAfter.label}
}

func (c *limitCheck) ready(ctx context.Context, job *Job) (input.KeptFunc, error) {
	rules, err := c.Rules.load(ctx, job)
	return keptBy(rules, c.Label), err
}

// Kept returns a function that skips what [Tokenize] and [Label] would, outside a pipeline. Its batches have tokens and entities, but no cats.
func (j *Job) Kept(ctx context.Context, rules, lexiconPath string, label LabelOptions) (input.KeptFunc, error) {
	loaded, err := j.loadRules(ctx, j.id, rulesKey{rules, lexiconPath})
	return keptBy(loaded, label), err
}

func keptBy(rules *loadedRules, label LabelOptions) input.KeptFunc {
	label.Cats = nil // Read has checked those, and they can take much memory
	scheme := label.scheme()
	return func(batch *document.Batch) (*document.Batch, error) {
		kept, err := rules.tokenize(batch, true)
		if err != nil || !scheme.Entities || !scheme.Skip {
			return kept, err
		}
		found := slices.Clone(kept.Labels())
		for i := range found {
			found[i].Cats = nil
		}
		return labels.Apply(kept.WithLabels(found), scheme)
	}
}
