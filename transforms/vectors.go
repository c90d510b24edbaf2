package transforms

import (
	"cmp"
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/vectors"
)

func init() { RegisterStep(VectorOptions{}) }

// VectorOptions name a table, and say how to use it. They are a [Step].
type VectorOptions struct {
	Path string // as for [vectors.Open], or in an object store
	vectors.Options
	vectors.AttachOptions
}

// AttachVectors turns a tokenized PCollection<*document.Batch> into the same batches
// with vectors, which [Write] stores beside each shard. Each process loads the table once.
func AttachVectors(s beam.Scope, o VectorOptions, batches beam.PCollection, options ...Option) beam.PCollection {
	return applyStep(s, o, batches, options)
}

// Name returns "attach-vectors".
func (VectorOptions) Name() string { return "attach-vectors" }

// NeedsTokens returns true.
func (VectorOptions) NeedsTokens() bool { return true }

// Identity records the table's fingerprint.
func (o VectorOptions) Identity(ctx context.Context) (s dataset.Settings, _ error) {
	table, err := o.loadTable(ctx)
	if err != nil {
		return s, err
	}
	s.Options = map[string]any{"vectors": fileName(o.Path), layout.TokenRowsOption: o.TokenRows}
	s.Fingerprints = map[string]string{"vectors": table.Fingerprint()}
	if o.FallbackLower {
		s.Options["vectors-fallback"] = "lower"
	}
	if o.MaxRows > 0 {
		s.Options["max-rows"] = o.MaxRows
	}
	return s, nil
}

// Prepare loads the table.
func (o VectorOptions) Prepare(ctx context.Context) (Prepared, error) {
	const bytesPerValue = 4
	table, err := o.loadTable(ctx)
	if err != nil {
		return Prepared{}, err
	}
	_, width := table.Shape()
	attach := func(batch *document.Batch) (*document.Batch, error) { return table.Attach(batch, o.AttachOptions) }
	return Prepared{Apply: attach, AddedBytes: bytesPerValue * width}, nil
}

// Vectors returns the table that [AttachVectors] will use in this process, checked
// whole. The job owns it: do not change it, or use it after [Job.Close].
func (j *Job) Vectors(ctx context.Context, o VectorOptions) (*vectors.Table, error) {
	return o.loadTable(j.loading(ctx))
}

func (o VectorOptions) loadTable(ctx context.Context) (*vectors.Table, error) {
	table, err := load(ctx, []string{o.Path}, o.Options, func() (*vectors.Table, error) { return assets.Vectors(ctx, o.Path, o.Options) })
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(table.Check(), table.CheckOptions(o.AttachOptions)); err != nil {
		return nil, fmt.Errorf("%s: %w", o.Path, err)
	}
	return table, nil
}
