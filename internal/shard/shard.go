// Package shard encodes and joins batches, and commits them as one shard of an output folder,
// with its vector files and its record.
package shard

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// maxPerSplit keeps a shard's number to five digits, so that the names sort in input order. spaCy reads the shards by name.
const maxPerSplit = 100_000

// A writer fills in a shard's record as it commits the files.
type writer struct {
	folder string
	Record
}

// Write commits some contents at the place that a record gives, and returns the record filled in. A hidden
// copy of the record comes first, as the proof that the files are the job's. The shard comes last, so one that is there can be resumed from.
// Writing it again, as a retry does, replaces it in one step. A finished folder is refused.
func Write(ctx context.Context, folder string, at manifest.ShardRecord, c Contents) (manifest.ShardRecord, error) {
	if at.Number >= maxPerSplit {
		return at, fmt.Errorf("%s: split %d needs more than %d shards; raise --shard-size", folder, at.First.Split, maxPerSplit)
	}
	at.Attrs, at.Dropped = c.Attrs, c.Dropped
	at.Labels, at.Drops = c.Account.Labels, c.Drops.Counts
	at.Enter(c.Account)
	w := &writer{folder, Record{ShardRecord: at, Skips: c.Account.Skips, drops: c.Drops}}
	err := layout.CheckNotFinished(ctx, folder)
	switch {
	case err != nil:
	case c.Documents == 0:
		err = w.Write(ctx, w.folder)
	default:
		err = w.writeAll(ctx, c)
	}
	return w.ShardRecord, err
}

func (w *writer) writeAll(ctx context.Context, c Contents) (err error) {
	entry := &w.ShardRecord.Shard
	name := layout.Stem(w.ShardRecord.First.Split, w.ShardRecord.Number) + format.InfoOf(c.Format).Extension
	*entry = manifest.Shard{Name: name, Documents: c.Documents, Tokens: c.Tokens, TextBytes: c.TextBytes}
	if c.Codebook != "" {
		if _, err := format.FindCodebook(ctx, w.folder, c.Codebook); err != nil {
			return fmt.Errorf("%s: a %s cannot be written here: %w", w.folder, c.Format, err)
		}
	}
	path := storage.Join(w.folder, entry.Name)
	vectors, err := w.describeVectors(c.Vectors)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var otherErr error // it names its own file
	err = storage.Commit(ctx, path, func(file io.Writer) (err error) {
		if entry.Bytes, entry.Checksum, err = layout.Measure(file, layout.Writing(c.Piece)); err != nil {
			return err
		}
		otherErr = w.Write(ctx, w.folder)
		for i := 0; i < len(vectors) && otherErr == nil; i++ {
			otherErr = storage.Commit(ctx, layout.Beside(path, vectors[i].ending), layout.Writing(vectors[i].contents))
		}
		return otherErr
	})
	return cmp.Or(otherErr, err)
}
