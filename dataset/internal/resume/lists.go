package resume

import (
	"context"
	"encoding/json"
	"io"
	"slices"

	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/shard"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A list says how the records of shards add to a [read.List].
type list struct {
	read.List
	inShard func(manifest.ShardRecord) int64 // the number of lines
	write   func(ctx context.Context, w io.Writer, folder string, r shard.Record) error
}

var lists = []list{
	{read.Skips, func(r manifest.ShardRecord) int64 { return r.Skipped }, writeSkips},
	{read.Drops, func(r manifest.ShardRecord) int64 { return r.Drops.Total() }, shard.CopyDrops},
}

func writeSkips(_ context.Context, w io.Writer, _ string, r shard.Record) (err error) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for i := 0; i < len(r.Skips) && err == nil; i++ {
		err = encoder.Encode(r.Skips[i])
	}
	return err
}

// extend commits the list with the lines of some shards after those that an earlier manifest counts.
func (l list) extend(ctx context.Context, folder string, earlier *manifest.Manifest, records []manifest.ShardRecord) error {
	records = slices.DeleteFunc(slices.Clone(records), func(r manifest.ShardRecord) bool { return l.inShard(r) == 0 })
	if len(records) == 0 {
		return nil
	}
	return layout.CommitRecorded(ctx, folder, l.Name, func(w io.Writer) error {
		if err := l.CopyTo(ctx, w, folder, earlier); err != nil {
			return err
		}
		for stored, err := range readRecords(ctx, folder, records) {
			if err == nil {
				err = l.write(ctx, w, folder, stored)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// join commits the list of a folder with a held-out set, which has the lines of its parts.
func (l list) join(ctx context.Context, folder string, m *manifest.Manifest, parts []*manifest.Manifest) error {
	if l.Lines(m) == 0 {
		return nil
	}
	return layout.CommitRecorded(ctx, folder, l.Name, func(w io.Writer) (err error) {
		for i := 0; i < len(parts) && err == nil; i++ {
			err = l.CopyTo(ctx, w, storage.Join(folder, m.Parts[i].Name), parts[i])
		}
		return err
	})
}
