package transforms

import (
	"cmp"
	"context"
	"encoding/gob"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/vectors"
)

func init() { gob.Register(attachStep{}) }

// VectorOptions name a table, and say how to use it.
type VectorOptions struct {
	Path string // as for [vectors.Open], or in an object store
	vectors.Options
	vectors.AttachOptions
}

// AttachVectors turns a tokenized PCollection<*document.Batch> into the same batches
// with vectors, which [Write] stores beside each shard. Each process loads the table once.
func AttachVectors(s beam.Scope, o VectorOptions, batches beam.PCollection, options ...Option) beam.PCollection {
	job := findJob(jobID(options))
	attach := attachStep{Options: o, JobID: jobID(options), User: job.fileUser(s)}
	if table, found := job.tables.settled(tableKey{o.Path, o.Options}); found {
		attach.Fingerprint = table.Fingerprint()
	}
	return applyStep(s, "AttachVectors", attach, batches, options)
}

type attachStep struct {
	Options     VectorOptions
	JobID, User string
	Fingerprint string // if the process that built the graph has loaded the table
}

func (a attachStep) ready(ctx context.Context) (batchFunc, error) {
	const bytesPerValue = 4
	job := findJob(a.JobID)
	table, err := job.loadVectors(ctx, a.User, a.Options)
	if err == nil && job.isElsewhere() {
		err = checkSameFile(a.Options.Path, a.Fingerprint, table.Fingerprint())
	}
	if err != nil {
		return nil, err
	}
	_, width := table.Shape()
	return adding(bytesPerValue*width, func(batch *document.Batch) (*document.Batch, error) {
		return table.Attach(batch, a.Options.AttachOptions)
	}), nil
}

type tableKey struct {
	path    string
	options vectors.Options
}

// Vectors returns the table that [AttachVectors] will use in this process, checked
// whole. The job owns it: do not change it, or use it after [Job.Close].
func (j *Job) Vectors(ctx context.Context, o VectorOptions) (*vectors.Table, error) {
	return j.loadVectors(ctx, j.id, o)
}

func (j *Job) loadVectors(ctx context.Context, user string, o VectorOptions) (*vectors.Table, error) {
	table, err := j.tables.get(tableKey{o.Path, o.Options}, j.versionOf(ctx, user, o.Path), func() (*vectors.Table, error) {
		return assets.Vectors(ctx, o.Path, o.Options)
	})
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(table.Check(), table.CheckOptions(o.AttachOptions)); err != nil {
		return nil, fmt.Errorf("%s: %w", o.Path, err)
	}
	return table, nil
}
