package transforms

import (
	"context"
	"fmt"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/transforms/internal/where"
)

func init() { RegisterStep(WhereOptions{}) }

// WhereOptions are a [Step] that keeps the documents for which a condition holds.
type WhereOptions struct {
	// Expression is in the language of --where, such as `year >= 2020 and doc.chars > 200`.
	Expression string
	// SkipErrors enters a document that lacks a field, or has one of the wrong type, in its batch's account, instead of failing.
	SkipErrors bool
}

// Name returns "where".
func (WhereOptions) Name() string { return "where" }

// NeedsTokens reports whether the expression names doc.tokens.
func (o WhereOptions) NeedsTokens() bool {
	e, err := o.compile()
	return err == nil && e.NeedsTokens
}

// Fields returns the top-level fields of the metadata that the expression names. It fails if that does not compile.
func (o WhereOptions) Fields() ([]string, error) {
	e, err := o.compile()
	if err != nil {
		return nil, err
	}
	return e.Fields, nil
}

func (o WhereOptions) compile() (*where.Expr, error) {
	e, err := where.Compile(o.Expression)
	if err != nil {
		return nil, fmt.Errorf("--where: %w", err)
	}
	return e, nil
}

// Identity records the expression as it was written.
func (o WhereOptions) Identity(context.Context) (dataset.Settings, error) {
	return dataset.Settings{Options: map[string]any{"where": o.Expression}}, nil
}

// Prepare compiles the expression.
func (o WhereOptions) Prepare(context.Context) (Prepared, error) {
	e, err := o.compile()
	return Prepared{Apply: func(batch *document.Batch) (*document.Batch, error) { return o.apply(e, batch) }}, err
}

func (o WhereOptions) apply(e *where.Expr, batch *document.Batch) (*document.Batch, error) {
	var skips []document.Skip
	var valid []int
	var holds []bool // for each valid document
	for i := range batch.Len() {
		switch keep, err := e.Keeps(batch.Doc(i)); {
		case err == nil:
			valid, holds = append(valid, i), append(holds, keep)
		case o.SkipErrors:
			skips = append(skips, recordSkip(batch.Doc(i), "--where: "+err.Error()))
		default:
			return nil, recordError(batch.Doc(i), fmt.Errorf("--where: %w", err))
		}
	}
	kept := *batch.Select(valid).Drop(o.Name(), func(doc document.Doc) string {
		if _, i := doc.Batch(); holds[i] {
			return ""
		}
		return "false"
	})
	kept.Account.Skips = mergeSkips(batch, skips)
	return &kept, nil
}
