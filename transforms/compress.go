package transforms

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/shard"
)

func init() { registerDoFn[compressFn]() }

// Bind turns a tokenized PCollection<*document.Batch> into PCollection<Piece>, of DocBins.
func Bind(s beam.Scope, batches beam.PCollection, options ...Option) beam.PCollection {
	return beam.ParDo(s.Scope("corpuspack.Bind"), &compressFn{JobID: jobID(options), Windowed: isWindowed(batches), Columns: settingsOf(options).columns}, batches)
}

// Pack is [Bind] for packs. The codebook is the path of a file, which each
// worker loads once. It must exist when the pipeline starts.
func Pack(s beam.Scope, codebook string, batches beam.PCollection, options ...Option) beam.PCollection {
	fn := &compressFn{JobID: jobID(options), Windowed: isWindowed(batches), Columns: settingsOf(options).columns, Packs: true, Codebook: []byte(codebook)}
	return beam.ParDo(s.Scope("corpuspack.Pack"), fn, batches)
}

type compressFn struct {
	JobID           string
	Windowed, Packs bool
	Columns         columnChoice
	Codebook        []byte

	packer *huffman.Packer
	queue  ordered[Piece]
}

func (fn *compressFn) Setup(ctx context.Context) (err error) {
	if fn.Packs {
		fn.packer, _, err = dataset.ReadCodebook(ctx, string(fn.Codebook))
	}
	return findJob(fn.JobID).fail(document.Position{}, err)
}

func (fn *compressFn) StartBundle(func(beam.EventTime, Piece)) {
	fn.queue = newOrdered[Piece](findJob(fn.JobID).workers, fn.Windowed)
}

func (fn *compressFn) ProcessElement(ctx context.Context, time beam.EventTime, batch *document.Batch, emit func(beam.EventTime, Piece)) error {
	job, packer, columns := findJob(fn.JobID), fn.packer, fn.Columns
	return fn.queue.add(ctx, time, func() (Piece, error) {
		contents, err := compress(batch, columns, packer)
		piece := Piece{Position: batch.Position, contents: contents}
		for i := 0; i < batch.Len() && err == nil; i++ {
			piece.dataSize += int64(batch.Doc(i).DataSize())
		}
		return piece, job.fail(batch.Position, err)
	}, emit)
}

// compress makes a DocBin if there is no packer.
func compress(batch *document.Batch, columns columnChoice, packer *huffman.Packer) (c shard.Contents, err error) {
	c = shard.Contents{Documents: batch.Len(), TextBytes: int64(batch.TextBytes()), Account: batch.Account}
	batch, c.Dropped = columns.apply(batch)
	if packer != nil {
		c.Pack, err = packer.PackBatch(batch)
	} else {
		c.DocBin, err = binder.Bind(batch)
	}
	if err != nil {
		return c, err
	}
	if batch.Len() > 0 {
		c.Attrs = batch.Tokens().Attrs()
	}
	if batch.Vectors() != nil {
		c.Vectors = []*shard.VectorData{shard.NewVectorData(batch)}
	}
	return c, nil
}

func (fn *compressFn) FinishBundle(ctx context.Context, emit func(beam.EventTime, Piece)) error {
	return fn.queue.drain(ctx, emit)
}
