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
	encode  func(*json.Encoder, shard.Record) error
}

var lists = []list{
	{read.Skips, func(r manifest.ShardRecord) int64 { return r.Skipped }, func(e *json.Encoder, r shard.Record) error { return encodeEach(e, r.Skips) }},
	{read.Drops, func(r manifest.ShardRecord) int64 { return r.Drops.Total() }, func(e *json.Encoder, r shard.Record) error { return encodeEach(e, r.Drops) }},
}

func encodeEach[T any](encoder *json.Encoder, lines []T) (err error) {
	for i := 0; i < len(lines) && err == nil; i++ {
		err = encoder.Encode(lines[i])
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
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		for stored, err := range readRecords(ctx, folder, records) {
			if err == nil {
				err = l.encode(encoder, stored)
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
