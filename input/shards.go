package input

import (
	"context"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
)

// cutShard passes on a shard's documents as they are, in blocks of their own.
func (c *cutter) cutShard(ctx context.Context, file File) error {
	shard, err := dataset.Open(ctx, file.Path)
	if err == nil {
		err = dataset.CheckConvertible(ctx, file.Path, file.Checksum)
	}
	if err != nil {
		return err
	}
	for batch, err := range shard.Batches(ctx) {
		if err == nil {
			err = c.cutStored(ctx, batch)
		}
		if err != nil {
			return err
		}
	}
	c.block.InputBytes += file.Size
	return checkUnchanged(ctx, file)
}

func (c *cutter) cutStored(ctx context.Context, batch *document.Batch) error {
	for next := 0; next < batch.Len(); {
		var chosen []int
		bytes := 0
		for ; next < batch.Len(); next++ {
			size := len(batch.Doc(next).Text()) + len(batch.Doc(next).Meta())
			if len(chosen) > 0 && bytes+size > c.limit {
				break
			}
			chosen, bytes = append(chosen, next), bytes+size
		}
		if err := c.makeRoom(ctx, bytes, true); err != nil {
			return err
		}
		if c.block.stored = batch.Select(chosen); c.split.Options.NoMeta {
			c.block.stored = c.block.stored.WithoutMeta()
		}
	}
	return nil
}
