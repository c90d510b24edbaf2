package transforms

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/vectors"
)

func init() { registerDoFn[attachFn]() }

// VectorOptions name a table, and say how to use it.
type VectorOptions struct {
	Path string // as for [vectors.Open], or in an object store
	vectors.Options
	vectors.AttachOptions
}

// AttachVectors turns a tokenized PCollection<*document.Batch> into the same batches
// with vectors, which [Write] stores beside each shard. Each process loads the table once.
func AttachVectors(s beam.Scope, o VectorOptions, batches beam.PCollection, options ...Option) beam.PCollection {
	fn := &attachFn{JobID: jobID(options), Options: seal(o), Windowed: isWindowed(batches)}
	fn.Fingerprint = findJob(fn.JobID).tables.fingerprint(tableKey{path: o.Path, options: o.Options})
	return beam.ParDo(s.Scope("corpuspack.AttachVectors"), fn, batches)
}

type attachFn struct {
	JobID, Fingerprint string
	Options            []byte
	Windowed           bool

	options VectorOptions
	table   *vectors.Table
	queue   ordered[*document.Batch]
}

func (fn *attachFn) Setup(ctx context.Context) (err error) {
	job := findJob(fn.JobID)
	if fn.options, err = unseal[VectorOptions](fn.Options); err == nil {
		fn.table, err = job.Vectors(ctx, fn.options)
	}
	if err == nil && job.isElsewhere() {
		err = checkSameFile(fn.options.Path, fn.Fingerprint, fn.table.Fingerprint())
	}
	return job.fail(document.Position{}, err)
}

func (fn *attachFn) StartBundle(func(beam.EventTime, *document.Batch)) {
	fn.queue = newOrdered[*document.Batch](findJob(fn.JobID).workers, fn.Windowed)
}

func (fn *attachFn) ProcessElement(ctx context.Context, time beam.EventTime, batch *document.Batch, emit func(beam.EventTime, *document.Batch)) error {
	job := findJob(fn.JobID)
	table := fn.table
	options := fn.options.AttachOptions
	return fn.queue.add(ctx, time, func() (*document.Batch, error) {
		attached, err := table.Attach(batch, options)
		return attached, job.fail(batch.Position, err)
	}, emit)
}

func (fn *attachFn) FinishBundle(ctx context.Context, emit func(beam.EventTime, *document.Batch)) error {
	return fn.queue.drain(ctx, emit)
}

// A tableCache holds the tables that a job has loaded.
type tableCache struct {
	mu     sync.Mutex
	tables map[tableKey]*vectors.Table
}

type tableKey struct {
	path    string
	options vectors.Options
	file    storage.Info
}

// Vectors returns the table that [AttachVectors] will use in this process, checked
// whole. The job owns it: do not change it, or use it after [Job.Close].
func (j *Job) Vectors(ctx context.Context, o VectorOptions) (*vectors.Table, error) {
	key := tableKey{path: o.Path, options: o.Options}
	if !j.recorded {
		// A shared job outlives its pipelines, and the file may be replaced between two.
		key.file, _ = storage.Stat(ctx, o.Path)
	}
	c := &j.tables
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tables[key] == nil {
		table, err := assets.Vectors(ctx, o.Path, o.Options)
		if err != nil {
			return nil, err
		}
		if c.tables == nil {
			c.tables = map[tableKey]*vectors.Table{}
		}
		c.tables[key] = table
	}
	table := c.tables[key]
	if err := cmp.Or(table.Check(), table.CheckOptions(o.AttachOptions)); err != nil {
		return nil, fmt.Errorf("%s: %w", o.Path, err)
	}
	return table, nil
}

// fingerprint returns "" for a table that has not been loaded.
func (c *tableCache) fingerprint(key tableKey) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if table := c.tables[key]; table != nil {
		return table.Fingerprint()
	}
	return ""
}

func (c *tableCache) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, table := range c.tables {
		_ = table.Close() // it was only read
	}
	c.tables = nil
}
