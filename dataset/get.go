package dataset

import (
	"context"
	"iter"

	"github.com/corpuspack/corpuspack/dataset/internal/lookup"
	"github.com/corpuspack/corpuspack/document"
)

// ErrNotFound means that no document has the number or the id.
var ErrNotFound = lookup.ErrNotFound

// Get returns document n, counted from 0. From packs it reads that document's
// record alone. In any other format it has to read its shard, and the second time it
// does so it keeps the shard's documents in a temporary file.
func (d *Dataset) Get(ctx context.Context, n int64) (document.Doc, error) {
	return d.index.Get(ctx, n)
}

// Find returns every document that has this id, in order. If none has, the error is [ErrNotFound].
// The first call reads all the shards but packs, and keeps an index of their ids in a temporary file.
func (d *Dataset) Find(ctx context.Context, id string) (docs []document.Doc, _ error) {
	for doc, err := range d.FindEach(ctx, id) {
		if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
	return docs, nil
}

// FindEach is [Dataset.Find], a document at a time, for an id that very many may share. An error ends the sequence.
func (d *Dataset) FindEach(ctx context.Context, id string) iter.Seq2[document.Doc, error] {
	return d.index.Find(ctx, id)
}

// Close releases the shards and the temporary files that [Dataset.Get] and [Dataset.Find] have opened.
// Neither may be running.
func (d *Dataset) Close() error {
	return d.index.Close()
}
