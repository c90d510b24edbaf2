package shard

import (
	"bufio"
	"cmp"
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

// recordVersion is the version of a record's file. Only an unfinished job has records, and it makes a shard again if the version differs.
const recordVersion = 3

// A Record is the hidden file of a shard. It has what would not fit in memory for all the shards of a large job.
type Record struct {
	Version     int
	ShardRecord manifest.ShardRecord
	Skips       []document.Skip
	Layout      document.VectorLayout
	Tally       coverage.Tally
	// DropBytes is the size of the lines for the list of drops. They end the file, and only [CopyDrops] reads them.
	DropBytes int64

	drops Drops // to be written
}

// RecordName returns the name of a shard's hidden record.
func RecordName(r manifest.ShardRecord) string {
	return "." + layout.Stem(r.First.Split, r.Number) + ".record"
}

// Write commits the record to a folder, in the present version.
func (r *Record) Write(ctx context.Context, folder string) error {
	r.Version, r.DropBytes = recordVersion, r.drops.Size()
	return storage.Commit(ctx, storage.Join(folder, RecordName(r.ShardRecord)), func(w io.Writer) error {
		err := gob.NewEncoder(w).Encode(r)
		for i := 0; i < len(r.drops.Lines) && err == nil; i++ {
			_, err = w.Write(r.drops.Lines[i])
		}
		return err
	})
}

// CopyDrops writes the lines for the list of drops, from a record's file in a folder.
func CopyDrops(ctx context.Context, w io.Writer, folder string, r Record) error {
	file, err := storage.Ranges(ctx, storage.Join(folder, RecordName(r.ShardRecord)))
	if err == nil {
		_, err = layout.Buffered(file, file.Size()-r.DropBytes, r.DropBytes).WriteTo(w)
	}
	return err
}

// ReadRecords yields the records of these names in a folder, in order. It goes on after an error.
func ReadRecords(ctx context.Context, folder string, names []string) iter.Seq2[Record, error] {
	return storage.Each(names, storage.IsRemote(folder), func(name string) (r Record, _ error) {
		path := storage.Join(folder, name)
		file, info, err := storage.Open(ctx, path)
		if err != nil {
			return r, err
		}
		defer func() { _ = file.Close() }() // it was only read
		source := &watchedReader{in: file}
		in := bufio.NewReader(source)
		err = gob.NewDecoder(in).Decode(&r)
		if source.err != nil {
			return r, source.err
		} else if rest := info.Size - source.read + int64(in.Buffered()); err != nil || r.Version != recordVersion || rest != r.DropBytes {
			return r, fmt.Errorf("%s: %w", path, layout.ErrBadRecord)
		}
		return r, nil
	})
}

// A watchedReader counts the bytes and keeps the first read error, so that a failing disk or store is not taken for a damaged file.
type watchedReader struct {
	in   io.Reader
	read int64
	err  error
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.in.Read(p)
	if w.read += int64(n); err != io.EOF {
		w.err = cmp.Or(w.err, err)
	}
	return n, err
}
