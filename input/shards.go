package input

import (
	"context"
	"errors"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
)

func (f File) openShard() *dataset.Dataset { return dataset.OpenShard(f.Path, f.Name, f.Listed) }

// cutShard passes on a shard's documents as they are, in blocks of their own.
func (c *cutter) cutShard(ctx context.Context, file File) error {
	if file.Stream {
		return &Error{Path: file.Path, Err: errors.New("a shard cannot be read from a stream; save it to a file first")}
	}
	for batch, err := range file.openShard().Batches(ctx) {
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
		first, bytes := next, 0
		for ; next < batch.Len(); next++ {
			size := len(batch.Doc(next).Text()) + len(batch.Doc(next).Meta())
			if next > first && bytes+size > c.limit {
				break
			}
			bytes += size
		}
		if err := c.makeRoom(ctx, bytes, true); err != nil {
			return err
		}
		if c.block.stored = batch.Slice(first, next); c.split.Options.NoMeta {
			c.block.stored = c.block.stored.WithoutMeta()
		}
	}
	return nil
}

// Attrs returns every attribute that the input is known to have, from the names of its
// files and the starts of its shards. It may add a warning of columns that are not read.
func (p *Plan) Attrs(ctx context.Context) (all document.AttrSet, err error) {
	warned := false
	for _, file := range p.Files() {
		if ext, _ := extension(file.Path); p.Options.Format == CoNLLU || p.Options.Format == Auto && ext == treebankExtension {
			all |= treebank.attrs()
		} else if !p.Options.isShard(file) || file.Stream {
			all |= rawText.attrs()
		} else if attrs, unread, err := file.openShard().Attrs(ctx); err != nil {
			return 0, err
		} else if all |= attrs; len(unread) > 0 && !warned {
			p.Warnings, warned = append(p.Warnings, dataset.UnreadWarning(file.Path, unread)), true
		}
	}
	return all, nil
}
