package read

import (
	"context"
	"iter"
	"sync"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
)

// A RecordForm appends a record, which it must not keep. It serves one goroutine at a time.
type RecordForm = func(dst []byte, r document.Record) ([]byte, error)

// chunkBytes is small enough for a chunk to stay in the processor's cache.
const chunkBytes = 128 << 10

var chunks = sync.Pool{New: func() any { return new([]byte) }}

// Of a shard that is read before its turn, up to aheadBytes of output are held. No more than maxPrinters shards are read at once,
// which is enough to fill a pipe.
const (
	aheadBytes  = 32 << 20
	maxPrinters = 8
)

// Print yields the records of some shards in a form, some at a time, on up to so many cores. Each chunk is valid until the next.
// Nothing is allocated for the records of a [format.PartReader]. An error ends the sequence, after all the records before it.
func Print(ctx context.Context, files []ShardFile, newForm func() RecordForm, workers int) iter.Seq2[[]byte, error] {
	shardsAtOnce, workersEach := divideWorkers(ctx, files, workers)
	shards := make([]iter.Seq2[*[]byte, error], len(files))
	for i, file := range files {
		shards[i] = readWhole(ctx, file, func(r format.Reader) iter.Seq2[*[]byte, error] {
			parts := []iter.Seq2[document.Record, error]{recordsOf(format.Skim(r, document.TextOnly))}
			if divisible, ok := r.(format.PartReader); ok {
				parts = divisible.RecordParts()
			}
			printed := make([]iter.Seq2[*[]byte, error], len(parts))
			for i, part := range parts {
				printed[i] = printPart(part, newForm)
			}
			return inOrder(printed, workersEach, document.BatchBytes/chunkBytes)
		})
	}
	printed := inOrder(shards, min(shardsAtOnce, maxPrinters), aheadBytes/chunkBytes)
	return func(yield func([]byte, error) bool) {
		for chunk, err := range printed {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(*chunk, nil) {
				return
			}
			chunks.Put(chunk)
		}
	}
}

func recordsOf(batches batchSeq) iter.Seq2[document.Record, error] {
	return func(yield func(document.Record, error) bool) {
		for doc, err := range document.Each(batches) {
			if err != nil {
				yield(document.Record{}, err)
			} else if !yield(doc.Record(), nil) {
				return
			}
		}
	}
}

func printPart(records iter.Seq2[document.Record, error], newForm func() RecordForm) iter.Seq2[*[]byte, error] {
	return func(yield func(*[]byte, error) bool) {
		form := newForm()
		var chunk *[]byte
		var failure error
		for record, err := range records {
			if chunk == nil {
				chunk = chunks.Get().(*[]byte)
				*chunk = (*chunk)[:0]
			}
			var longer []byte
			if failure = err; failure == nil {
				longer, failure = form(*chunk, record)
			}
			if failure != nil {
				break
			}
			if *chunk = longer; len(longer) >= chunkBytes {
				if !yield(chunk, nil) {
					return
				}
				chunk = nil
			}
		}
		if chunk != nil && len(*chunk) > 0 && !yield(chunk, nil) {
			return
		}
		if failure != nil {
			yield(nil, failure)
		}
	}
}
