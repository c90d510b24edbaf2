package pipeline

import (
	"context"
	"errors"
	"io/fs"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
)

// Plan returns what [Run] would read, and writes nothing. Output may be empty. If an append has nothing to add, the plan is nil.
func Plan(ctx context.Context, o Options) (*input.Plan, error) {
	o = o.withDefaults()
	plan, err := input.NewPlan(ctx, o.Inputs, o.Input)
	if err != nil || !o.Append {
		return plan, err
	}
	earlier, err := dataset.ReadManifest(ctx, o.Output)
	if errors.Is(err, fs.ErrNotExist) {
		return plan, nil
	} else if err != nil {
		return nil, err
	}
	return plan.Beyond(ctx, earlier)
}
