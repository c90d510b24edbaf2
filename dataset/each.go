package dataset

import (
	"context"
	"errors"
	"iter"

	"github.com/corpuspack/corpuspack/document"
)

// BatchesByShard is [Dataset.Batches] with a sequence for each shard, so that they can be read in parallel.
func (d *Dataset) BatchesByShard(ctx context.Context) []iter.Seq2[*document.Batch, error] {
	shards := make([]iter.Seq2[*document.Batch, error], len(d.shards))
	for i, file := range d.shards {
		shards[i] = func(yield func(*document.Batch, error) bool) {
			err := d.withShard(ctx, file, func(s *openShard) error {
				return s.eachBatch(ctx, func(batch *document.Batch) error {
					if !yield(batch, nil) {
						return errStopped
					}
					return nil
				})
			})
			if err != nil && !errors.Is(err, errStopped) {
				yield(nil, err)
			}
		}
	}
	return shards
}
