package transforms

import (
	"context"
	"encoding/gob"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
)

func init() {
	gob.Register(stepWork{})
	registerDoFn[applyFn[*document.Batch]]()
}

// A Step makes one batch of another. [Apply] adds it to a pipeline.
//
// A step is a struct whose exported fields are its settings. Only those reach the
// workers, and its type must be given to [RegisterStep] in an init function.
type Step interface {
	// Name is a few lower-case words joined by hyphens, such as "min-length".
	Name() string
	// NeedsTokens reports whether the step has to come after [Tokenize].
	NeedsTokens() bool
	// Prepare loads what the step needs. It is called in each process that runs the step, perhaps several times.
	Prepare(ctx context.Context) (Prepared, error)
}

// Prepared is a step that is ready for batches.
type Prepared struct {
	// Apply is called on several goroutines at once. It must not change its batch. The result has to keep the batch's
	// position and account, and enter each document that it leaves out, all of which [document.Batch.Drop] does.
	Apply func(*document.Batch) (*document.Batch, error)
	// AddedBytes is about how much Apply adds to every document, if that is much. A batch that would grow too large is then given to it in parts.
	AddedBytes int

	// mayGrow means that a large batch is given to Apply in parts even if AddedBytes is 0.
	mayGrow bool
	// divide takes the place of Apply in a step whose result has other documents than its batch.
	divide func(*document.Batch) (result[*document.Batch], error)
	// count updates the step's own counters for a batch that it has made.
	count func(context.Context, *document.Batch)
}

// RegisterStep lets workers run steps of the same type as this one.
func RegisterStep(step Step) { gob.Register(step) }

// Apply turns a PCollection<*document.Batch> into the batches that a step makes of them. It keeps their order, and uses every
// core. If the step fails, so does the pipeline, with the error that is earliest in the input. It takes the option [FailingLater].
func Apply(s beam.Scope, step Step, batches beam.PCollection, options ...Option) beam.PCollection {
	mustUseAll("Apply", options)
	return apply(s.Scope("corpuspack."+transformName(step)), work[*document.Batch](stepWork{step}), batches, options)
}

// Chain returns a function that gives a batch to each of some steps in turn, outside a pipeline, as for a dry run. It is
// valid until the job is closed. It refuses [HoldOutOptions] and [CutOptions], which run only in a pipeline.
func (j *Job) Chain(ctx context.Context, steps ...Step) (func(*document.Batch) (*document.Batch, error), error) {
	prepared, needsTokens := make([]Prepared, len(steps)), make([]bool, len(steps))
	for i, step := range steps {
		needsTokens[i] = step.NeedsTokens()
		var err error
		if prepared[i], err = step.Prepare(j.loading(ctx)); err != nil {
			return nil, err
		} else if prepared[i].Apply == nil {
			return nil, fmt.Errorf("the step %s runs only in a pipeline; add it to one with transforms.Apply", step.Name())
		}
	}
	return func(batch *document.Batch) (_ *document.Batch, err error) {
		for i := 0; i < len(steps) && err == nil; i++ {
			if needsTokens[i] && batch.Tokens() == nil {
				return nil, batch.CheckTokens()
			}
			batch, err = stepWork{steps[i]}.applyChecked(prepared[i], batch)
		}
		return batch, err
	}, nil
}

// applyStep is [Apply] for a step that has a transform of its own.
func applyStep(s beam.Scope, step Step, batches beam.PCollection, options []Option) beam.PCollection {
	return apply(enter(s, transformName(step), options), work[*document.Batch](stepWork{step}), batches, options)
}

// transformName returns a step's name in camel case, such as HoldOut for hold-out.
func transformName(step Step) string {
	var name strings.Builder
	for word := range strings.FieldsFuncSeq(step.Name(), func(r rune) bool { return r == '-' }) {
		first, size := utf8.DecodeRuneInString(word)
		name.WriteString(string(unicode.ToUpper(first)) + word[size:])
	}
	return name.String()
}

// stepWork is a step as [applyFn] runs it.
type stepWork struct{ Step Step }

func (w stepWork) prepare(ctx context.Context) (batchFunc[*document.Batch], error) {
	p, err := w.Step.Prepare(ctx)
	if err != nil || p.divide != nil {
		return p.divide, err
	}
	needsTokens, grows := w.Step.NeedsTokens(), p.mayGrow || p.AddedBytes > 0
	return func(batch *document.Batch) (r result[*document.Batch], _ error) {
		if needsTokens && (batch.Tokens() == nil || grows) {
			if err := batch.CheckTokens(); err != nil {
				return r, err
			}
		}
		r.parts = whole(batch)
		if grows {
			r.parts = document.Divide(batch.Len(), func(i int) int { return batch.Doc(i).DataSize() + p.AddedBytes })
		}
		dropsBefore := len(batch.Account.Drops)
		r.make = func(part document.Part) (*document.Batch, error) { return w.applyChecked(p, batch.Part(part)) }
		r.count = func(ctx context.Context, made *document.Batch) {
			if dropped := len(made.Account.Drops) - dropsBefore; dropped > 0 {
				documentsDropped.Inc(ctx, int64(dropped))
			}
			dropsBefore = 0 // only the first part has the batch's account
			if p.count != nil {
				p.count(ctx, made)
			}
		}
		return r, nil
	}, nil
}

// applyChecked applies the step, and fails if that has lost a document, or something that its documents had.
func (w stepWork) applyChecked(p Prepared, batch *document.Batch) (*document.Batch, error) {
	accounted := func(b *document.Batch) int { return b.Len() + len(b.Account.Skips) + len(b.Account.Drops) }
	switch made, err := p.Apply(batch); {
	case err != nil:
		return nil, err
	case made == nil || made.Position != batch.Position || len(made.Account.Skips) < len(batch.Account.Skips):
		return nil, fmt.Errorf("the step %s has not kept a batch's Position and Account; copy them to the batch that it returns", w.Step.Name())
	case made.Len() > 0 && batch.Tokens() != nil && made.Tokens() == nil:
		return nil, fmt.Errorf("the step %s has not kept the tokens and annotations that its documents had; give it input without any, such as JSON Lines, and put it before the steps that need tokens", w.Step.Name())
	case made.Tokens() == nil && len(batch.Labels()) > 0 && len(made.Labels()) != made.Len():
		return nil, fmt.Errorf("the step %s has not kept a batch's labels; pass them on with Batch.WithLabels", w.Step.Name())
	case accounted(made) < accounted(batch):
		return nil, fmt.Errorf("the step %s has left out documents without a reason; use Batch.Drop, which lists them", w.Step.Name())
	default:
		return made, nil
	}
}
