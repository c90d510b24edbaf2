package transforms

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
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

// Name is that of the step.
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

// Identity has the expression as it was written.
func (o WhereOptions) Identity(context.Context) (dataset.Settings, error) {
	return dataset.Settings{Options: map[string]any{"where": o.Expression}}, nil
}

// Prepare compiles the expression.
func (o WhereOptions) Prepare(context.Context) (Prepared, error) {
	e, err := o.compile()
	return Prepared{Apply: func(batch *document.Batch) (*document.Batch, error) {
		account := batch.Account
		account.Skips, account.Drops = slices.Clip(account.Skips), slices.Clone(account.Drops)
		var chosen []int
		for i := range batch.Len() {
			doc := batch.Doc(i)
			switch keep, err := e.Keeps(doc); {
			case err != nil && !o.SkipErrors:
				return nil, recordError(doc, fmt.Errorf("--where: %w", err))
			case err != nil:
				account.Skips = append(account.Skips, recordSkip(doc, "--where: "+err.Error()))
			case keep:
				chosen = append(chosen, i)
			default:
				account.Drops = append(account.Drops, doc.Dropped(o.Name(), "false"))
			}
		}
		slices.SortStableFunc(account.Drops, func(x, y document.Drop) int { return cmp.Compare(x.Index, y.Index) })
		kept := *batch.Select(chosen)
		kept.Account = account
		return &kept, nil
	}}, err
}

// recordSkip names the record that a document was read from. One from a shard has no line, and is named by its id.
func recordSkip(doc document.Doc, cause string) document.Skip {
	at := doc.Origin()
	skip := document.Skip{File: at.File, Line: at.Line, Record: at.Record, Byte: at.Byte, Cause: cause}
	if at.Line == 0 && at.Record == 0 {
		skip.ID = strings.Clone(doc.ID())
	}
	return skip
}

// recordError is [recordSkip] for a job that fails.
func recordError(doc document.Doc, cause error) error {
	at := doc.Origin()
	if at.Line == 0 && at.Record == 0 {
		cause = fmt.Errorf("document %q: %w", doc.ID(), cause)
	}
	if at.Path == "" {
		return cause
	}
	return &input.Error{Path: at.Path, Line: at.Line, Record: at.Record, Byte: at.Byte, Err: cause}
}
