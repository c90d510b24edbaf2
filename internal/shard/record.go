package shard

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"iter"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/coverage"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// recordVersion marks a record's file. Only an unfinished job has those, and one of another version has its shard made anew.
const recordVersion = 2

// A Record is the hidden file of a shard. It has what would not fit in memory for all the shards of a large job.
type Record struct {
	Version     int
	ShardRecord manifest.ShardRecord
	Skips       []document.Skip
	Drops       []document.Drop
	Layout      document.VectorLayout
	Tally       coverage.Tally
}

// RecordName returns the name of a shard's hidden record.
func RecordName(r manifest.ShardRecord) string {
	return "." + layout.Stem(r.First.Split, r.Number) + ".record"
}

// Write commits the record to a folder, in the present version.
func (r *Record) Write(ctx context.Context, folder string) error {
	r.Version = recordVersion
	return storage.Commit(ctx, storage.Join(folder, RecordName(r.ShardRecord)), func(w io.Writer) error { return gob.NewEncoder(w).Encode(r) })
}

// ReadRecords yields the records of these names in a folder, in order. It goes on after an error.
func ReadRecords(ctx context.Context, folder string, names []string) iter.Seq2[Record, error] {
	return storage.Each(names, storage.IsRemote(folder), func(name string) (r Record, _ error) {
		path := storage.Join(folder, name)
		file, err := storage.ReadFile(ctx, path)
		if err != nil {
			return r, err
		}
		if err := gob.NewDecoder(bytes.NewReader(file)).Decode(&r); err != nil || r.Version != recordVersion {
			return r, fmt.Errorf("%s: %w", path, layout.ErrBadRecord)
		}
		return r, nil
	})
}
