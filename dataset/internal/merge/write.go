package merge

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/shard"
	"github.com/corpuspack/corpuspack/internal/spill"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A shardWriter gathers segments into the shards of a merge. New segments wait in a
// spill buffer, and copied ones in their own files.
type shardWriter struct {
	*merge
	shards  []manifest.Shard
	spilled spill.Buffer
	taken   map[*source]*format.Counts // how much of each source has been added

	open openOutput
}

// An openOutput is the shard that is being gathered.
type openOutput struct {
	counts format.Counts
	usage  int64 // of the format's capacity
	ranges []sourceRange
	joiner format.Joiner
}

func newShardWriter(m *merge) *shardWriter {
	w := &shardWriter{merge: m, taken: map[*source]*format.Counts{}}
	switch {
	case storage.IsRemote(m.Output):
	case m.toFile():
		w.spilled.Folder = storage.Parent(m.Output)
	default:
		w.spilled.Folder = m.Output
	}
	return w
}

func (w *shardWriter) add(ctx context.Context, seg segment) error {
	if seg.startsShard || !w.toFile() && w.open.usage+seg.part.Usage() > w.format.Info().Capacity {
		if err := w.commit(ctx); err != nil {
			return err
		}
	}
	if w.taken[seg.source] == nil {
		w.taken[seg.source] = &format.Counts{}
		seg.source.input.Splits[0] = len(w.shards)
	}
	taken := w.taken[seg.source]
	w.open.ranges = appendRange(w.open.ranges, sourceRange{seg.source, *taken, seg.counts})
	seg.source.input.Splits[1] = len(w.shards)
	taken.Add(seg.counts)
	w.open.counts.Add(seg.counts)
	w.open.usage += seg.part.Usage()
	if w.open.joiner == nil {
		var carried *format.Codebook
		if w.toFile() {
			carried = w.encoding.Codebook
		}
		w.open.joiner = format.MergerOf(w.format).NewJoiner(&w.spilled, carried)
	}
	err := w.open.joiner.Add(seg.part)
	if err == nil || seg.copied {
		return seg.source.WithPath(err)
	}
	return fmt.Errorf("%s: %w", w.Output, err)
}

// finish commits the last shard, once every source is known to have had the documents that its vectors are for.
func (w *shardWriter) finish(ctx context.Context) error {
	for _, s := range w.sources {
		if err := s.vectors.CheckCounts(s.Path, *cmp.Or(w.taken[s], &format.Counts{}), true); err != nil {
			return err
		}
	}
	return w.commit(ctx)
}

func (w *shardWriter) commit(ctx context.Context) error {
	o, shard := &w.open, read.ShardOf(w.open.counts)
	if shard.Documents == 0 {
		return nil
	}
	contents, err := o.joiner.Finish()
	if err != nil {
		return fmt.Errorf("%s: %w", w.Output, err)
	}
	path := storage.Join(w.Output, layout.Stem(len(w.shards), 0)+w.format.Info().Extension)
	if w.toFile() {
		path = w.Output
		err = w.beginFile(ctx)
	} else {
		err = w.writeRecord(ctx, path)
	}
	// The shard comes last, so that it is never there without its vectors.
	if err == nil && !w.sharesVectors {
		shard.Files, err = copyVectors(ctx, path, o.counts, o.ranges)
	}
	if err == nil {
		var file layout.File
		file, err = layout.CommitFile(ctx, path, layout.Writing(contents))
		shard.Name = file.Name
		shard.Bytes = file.Bytes
		shard.Checksum = file.Checksum
	}
	if err == nil && w.toFile() {
		w.finishFile(ctx)
	}
	w.shards = append(w.shards, shard)
	w.open = openOutput{}
	w.spilled.Close()
	return err
}

// writeRecord commits the proof that a shard of a folder, and the files beside it, are this merge's.
// The record has no sizes, so a merge that is run again makes the shard anew.
func (w *shardWriter) writeRecord(ctx context.Context, path string) error {
	r := manifest.ShardRecord{Shard: read.ShardOf(w.open.counts)}
	r.First.Split, r.Last.Split = len(w.shards), len(w.shards)
	r.Shard.Name = filepath.Base(path)
	for _, name := range w.newVectors(r.Shard.Name) {
		r.Shard.Files = append(r.Shard.Files, manifest.File{Name: name})
	}
	return (&shard.Record{ShardRecord: r}).Write(ctx, w.Output)
}
