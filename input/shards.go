package input

import (
	"context"
	"errors"
	"io"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input/internal/record"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/storage"
)

func (f File) openShard() *dataset.Dataset { return dataset.OpenShard(f.Path, f.Name, f.Listed) }

// lacksTokens reports whether a file is a shard that was stored without tokens, so that a job tokenizes it as it does any text.
func (f File) lacksTokens() bool {
	return f.Listed != nil && f.Listed.Tokens == 0 && !format.InfoOfPath(f.Listed.Name).NeedsTokens
}

// cutShard passes on a shard's documents as they are, in blocks of their own.
func (c *cutter) cutShard(ctx context.Context, file File) error {
	if file.Stream {
		return &Error{Path: file.Path, Err: errors.New("a shard cannot be read from a stream; save it to a file first")}
	}
	if c.TokensKey != "" || len(c.RenameLabels) > 0 && !c.labels().Any() {
		return &Error{Path: file.Path, Err: errors.New("a shard's tokens and annotations are read as they were stored; leave out --tokens-key and --rename-labels, or give them to a job on the records that it was made from")}
	}
	for batch, err := range file.openShard().Batches(ctx) {
		if err != nil {
			return shardError(file, err)
		}
		if err := c.cutStored(ctx, file, batch); err != nil {
			return err
		}
	}
	c.block.InputBytes += file.Size
	return nil
}

// shardError makes an [*Error] of a fault in the shard's own data.
func shardError(file File, err error) error {
	fault, found := errors.AsType[*storage.Error](err)
	switch {
	case !found || fault.Path != file.Path || isSystemError(err):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return &Error{Path: file.Path, Err: cutShortError(fault.Err.Error())}
	default:
		return &Error{Path: file.Path, Err: fault.Err}
	}
}

// A cutShortError is a shard's own message for [record.ErrCutShort].
type cutShortError string

func (e cutShortError) Error() string { return string(e) }

func (cutShortError) Unwrap() error { return record.ErrCutShort }

func (c *cutter) cutStored(ctx context.Context, file File, batch *document.Batch) error {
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
		c.block.stored = batch.Slice(first, next)
		c.block.shard = file.entry()
	}
	return nil
}
