package layout

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/coverage"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// recordVersion marks a record's file. Only an unfinished job has those, and one of another version has its shard made anew.
const recordVersion = 2

// A Record is the hidden file of a shard. It has what would not fit in memory for all the shards of a large job.
// R is dataset.ShardRecord, whose package imports this one.
type Record[R any] struct {
	Version     int
	ShardRecord R
	Skips       []document.Skip
	Drops       []document.Drop
	Layout      document.VectorLayout
	Tally       coverage.Tally
}

// Write commits the record, in the present version.
func (r *Record[R]) Write(ctx context.Context, path string) error {
	r.Version = recordVersion
	return storage.Commit(ctx, path, func(w io.Writer) error { return gob.NewEncoder(w).Encode(r) })
}

// ErrBadRecord means that a record's file was read, and cannot be used.
var ErrBadRecord = errors.New("the record of a shard is damaged or has another version; run the job again")

// ReadRecords yields the records of these names in a folder, in order. It goes on after an error.
func ReadRecords[R any](ctx context.Context, folder string, names []string) iter.Seq2[Record[R], error] {
	return storage.Each(names, storage.IsRemote(folder), func(name string) (r Record[R], _ error) {
		path := storage.Join(folder, name)
		file, err := storage.ReadFile(ctx, path)
		if err != nil {
			return r, err
		}
		if err := gob.NewDecoder(bytes.NewReader(file)).Decode(&r); err != nil || r.Version != recordVersion {
			return r, fmt.Errorf("%s: %w", path, ErrBadRecord)
		}
		return r, nil
	})
}

// ErrMixedVectors means that the documents of a folder do not all have the same kind of vectors.
var ErrMixedVectors = errors.New("some documents have vectors and others none, or those of another table; attach the same to every batch")
