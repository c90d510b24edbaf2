package transforms

import (
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/shard"
)

func init() { registerDoFn[encodeFn]() }

// Encode turns PCollection<*document.Batch> into PCollection<Piece>, in the format that has this name, for [Write] to a folder.
//
// DocBins and packs need tokenized batches, and packs need the folder to have its codebook when the pipeline
// starts. Any other format stores tokens only if it is given [OnlyAttrs], and otherwise takes batches without them.
func Encode(s beam.Scope, formatName, folder string, batches beam.PCollection, options ...Option) beam.PCollection {
	return encode(s.Scope("corpuspack.Encode"), formatName, format.CodebookPath(folder), batches, options)
}

// Bind turns a tokenized PCollection<*document.Batch> into PCollection<Piece>, of DocBins.
func Bind(s beam.Scope, batches beam.PCollection, options ...Option) beam.PCollection {
	return encode(s.Scope("corpuspack.Bind"), format.DocBin, "", batches, options)
}

// Pack is [Bind] for packs. The codebook is the path of a file, which each
// worker loads once. It must exist when the pipeline starts.
func Pack(s beam.Scope, codebook string, batches beam.PCollection, options ...Option) beam.PCollection {
	return encode(s.Scope("corpuspack.Pack"), format.Pack, codebook, batches, options)
}

func encode(s beam.Scope, formatName, codebook string, batches beam.PCollection, options []Option) beam.PCollection {
	e := encoding{Format: formatName, Codebook: []byte(codebook), Columns: settingsOf(options).columns}
	return beam.ParDo(s, &encodeFn{JobID: jobID(options), Windowed: isWindowed(batches), Encoding: e}, batches)
}

// An encoding says how batches become pieces.
type encoding struct {
	Format   string
	Codebook []byte // the path, which as a string would have to be UTF-8
	Columns  columnChoice
}

// load returns the function that encodes one batch. That may be called on several goroutines at once.
func (e encoding) load(ctx context.Context) (func(*document.Batch) (Piece, error), error) {
	f, err := format.Lookup(e.Format)
	if err != nil {
		return nil, fmt.Errorf("the format %w", err)
	}
	o := format.EncodeOptions{Tokens: f.Info().NeedsTokens || e.Columns.Only}
	if f.Info().NeedsCodebook {
		if o.Codebook, err = format.ReadCodebook(ctx, string(e.Codebook)); err != nil {
			return nil, err
		}
	}
	return func(batch *document.Batch) (piece Piece, err error) {
		shaped, dropped := e.Columns.apply(batch)
		piece.Position = batch.Position
		piece.contents, err = shard.Encode(f, shaped, o)
		piece.contents.Dropped |= dropped
		for i := 0; i < batch.Len() && err == nil; i++ {
			piece.dataSize += int64(batch.Doc(i).DataSize())
		}
		return piece, err
	}, nil
}

type encodeFn struct {
	JobID    string
	Windowed bool
	Encoding encoding

	encode func(*document.Batch) (Piece, error)
	queue  ordered[Piece]
}

func (fn *encodeFn) Setup(ctx context.Context) (err error) {
	fn.encode, err = fn.Encoding.load(ctx)
	return findJob(fn.JobID).fail(document.Position{}, err)
}

func (fn *encodeFn) StartBundle(func(beam.EventTime, Piece)) {
	fn.queue = newOrdered[Piece](findJob(fn.JobID).workers, fn.Windowed)
}

func (fn *encodeFn) ProcessElement(ctx context.Context, time beam.EventTime, batch *document.Batch, emit func(beam.EventTime, Piece)) error {
	job, encode := findJob(fn.JobID), fn.encode
	return fn.queue.add(ctx, time, func() (Piece, error) {
		piece, err := encode(batch)
		return piece, job.fail(batch.Position, err)
	}, emit)
}

func (fn *encodeFn) FinishBundle(ctx context.Context, emit func(beam.EventTime, Piece)) error {
	return fn.queue.drain(ctx, emit)
}
