package transforms

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
)

func init() {
	registerElement[*huffman.Counts]()
	registerElement[countsAccumulator]()
	registerDoFn[countFn]()
	registerDoFn[mergeCountsFn]()
	registerDoFn[writeCodebookFn]()
}

// Count turns a tokenized PCollection<*document.Batch> into PCollection<*huffman.Counts>,
// one for each bundle. Their memory is bounded, and beyond about 128 MB of text
// they keep only a part. So count a sample, such as [input.Plan.Sample] gives.
func Count(s beam.Scope, batches beam.PCollection, options ...Option) beam.PCollection {
	return beam.ParDo(enter(s, "Count", options), &countFn{JobID: jobID(options), Windowed: isWindowed(batches), Columns: settingsOf(options).columns}, batches)
}

type countFn struct {
	JobID    string
	Windowed bool
	Columns  columnChoice

	queue ordered[*huffman.Counts]
	total *huffman.Counts
}

func (fn *countFn) StartBundle(func(*huffman.Counts)) {
	fn.queue = newOrdered[*huffman.Counts](findJob(fn.JobID).workers, fn.Windowed)
	fn.total = nil
}

func (fn *countFn) ProcessElement(ctx context.Context, batch *document.Batch, emit func(*huffman.Counts)) error {
	job, columns := findJob(fn.JobID), fn.Columns
	err := fn.queue.add(ctx, 0, func() (*huffman.Counts, error) {
		shaped, _ := columns.apply(batch)
		counts, err := huffman.CountBatch(shaped)
		return counts, job.fail(batch.Position, err)
	}, fn.gather)
	if fn.Windowed {
		fn.flush(emit)
	}
	return err
}

func (fn *countFn) gather(_ beam.EventTime, counts *huffman.Counts) {
	if fn.total == nil {
		fn.total = counts
	} else {
		fn.total.Merge(counts)
	}
}

func (fn *countFn) flush(emit func(*huffman.Counts)) {
	if total := fn.total; total != nil {
		fn.total = nil
		emit(total)
	}
}

func (fn *countFn) FinishBundle(ctx context.Context, emit func(*huffman.Counts)) error {
	if err := fn.queue.drain(ctx, fn.gather); err != nil {
		return err
	}
	fn.flush(emit)
	return nil
}

// MergeCounts combines PCollection<*huffman.Counts> into one, which does not depend on how they were divided.
func MergeCounts(s beam.Scope, counts beam.PCollection, options ...Option) beam.PCollection {
	return beam.Combine(enter(s, "MergeCounts", options), &mergeCountsFn{}, counts)
}

type mergeCountsFn struct{}

// A countsAccumulator holds its first input as it came, since that is often the
// only one and must not be changed, and copies it when a second arrives.
type countsAccumulator struct {
	Counts *huffman.Counts
	Owned  bool
}

func (*mergeCountsFn) CreateAccumulator() countsAccumulator { return countsAccumulator{} }

func (*mergeCountsFn) AddInput(a countsAccumulator, counts *huffman.Counts) countsAccumulator {
	switch {
	case counts == nil:
		return a
	case a.Counts == nil:
		return countsAccumulator{Counts: counts}
	case !a.Owned:
		first := a.Counts
		a = countsAccumulator{huffman.NewCounts(), true}
		a.Counts.Merge(first)
	}
	a.Counts.Merge(counts)
	return a
}

func (fn *mergeCountsFn) MergeAccumulators(a, b countsAccumulator) countsAccumulator {
	return fn.AddInput(a, b.Counts)
}

func (*mergeCountsFn) ExtractOutput(a countsAccumulator) *huffman.Counts {
	if a.Counts == nil {
		return huffman.NewCounts()
	}
	return a.Counts
}

// WriteCodebook commits the codebook for what [MergeCounts] gives, at [dataset.CodebookPath] of the folder.
func WriteCodebook(s beam.Scope, folder string, counts beam.PCollection, options ...Option) {
	s = enter(s, "WriteCodebook", options)
	beam.ParDo0(s, &writeCodebookFn{JobID: jobID(options), Run: runOf(options), Folder: []byte(folder)}, counts, failuresForFusing(s))
}

type writeCodebookFn struct {
	JobID  string
	Run    runSetting
	Folder []byte
}

func (fn *writeCodebookFn) ProcessElement(ctx context.Context, counts *huffman.Counts, failures func(*failure) bool) error {
	job := findJob(fn.JobID)
	if err := earliest(failures); err != nil {
		return job.fail(afterInput, err) // the counts are of part of the input
	}
	return job.fail(afterInput, dataset.WriteCodebook(fn.Run.fence(ctx), string(fn.Folder), counts.Codebook()))
}
