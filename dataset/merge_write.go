package dataset

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/spill"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// maxHeldBytes is how much compressed data waits in memory before it is spilled.
const maxHeldBytes = 24 << 20

// A shardWriter gathers segments into the shards of a merge. New segments wait in a
// spill buffer, and copied ones in their own files.
type shardWriter struct {
	*merge
	shards  []Shard
	spilled spill.Buffer
	taken   map[*source]*Shard // how much of each

	open openOutput
}

type openOutput struct {
	counts    Shard
	load      int64 // of what one file can hold
	stretches []stretch
	packs     huffman.Merger
	settled   *binder.Piece   // all in files, but for its strings
	held      []*binder.Piece // those after it
	heldBytes int64
	heldIsNew bool
}

func newShardWriter(m *merge) *shardWriter {
	w := &shardWriter{merge: m, taken: map[*source]*Shard{}}
	switch {
	case storage.IsRemote(m.Output):
	case m.toFile():
		w.spilled.Folder = storage.Parent(m.Output)
	default:
		w.spilled.Folder = m.Output
	}
	return w
}

func (w *shardWriter) add(ctx context.Context, p segment) (err error) {
	load, limit := int64(len(p.packed)), int64(huffman.MaxFileBytes)
	if p.docBin != nil {
		load, limit = p.docBin.LargestField(), binder.MaxField
	} else if p.copied {
		load = p.source.input.Bytes
	}
	if p.startsShard || !w.toFile() && w.open.load+load > limit {
		if err := w.commit(ctx); err != nil {
			return err
		}
	}
	if w.taken[p.source] == nil {
		w.taken[p.source] = &Shard{}
		p.source.input.Splits[0] = len(w.shards)
	}
	taken := w.taken[p.source]
	w.open.stretches = appendStretch(w.open.stretches, stretch{p.source, *taken, p.counts})
	p.source.input.Splits[1] = len(w.shards)
	taken.add(p.counts)
	w.open.counts.add(p.counts)
	w.open.load += load
	if p.docBin != nil {
		return w.addDocBin(p)
	}
	return w.addPack(p)
}

func (w *shardWriter) addDocBin(p segment) error {
	o := &w.open
	// Copied pieces must not be spilled with new ones, which would write them twice.
	if isNew := !p.copied; isNew != o.heldIsNew {
		if err := w.settle(); err != nil {
			return err
		}
		o.heldIsNew = isNew
	}
	o.held = append(o.held, p.docBin)
	o.heldBytes += p.docBin.Size()
	if o.heldBytes > maxHeldBytes {
		return w.settle()
	}
	return nil
}

// settle frees the memory of the pieces that are held.
func (w *shardWriter) settle() error {
	o := &w.open
	held, err := binder.Merge(o.held...)
	if err == nil && o.heldIsNew {
		var file *io.SectionReader
		if file, err = w.spill(held); err == nil {
			held, err = binder.OpenPiece(file, file.Size())
		}
	}
	if err == nil {
		o.settled, err = binder.Merge(cmp.Or(o.settled, &binder.Piece{}), held)
	}
	o.held, o.heldBytes = nil, 0
	return w.blame(err)
}

func (w *shardWriter) spill(contents io.WriterTo) (*io.SectionReader, error) {
	start := w.spilled.Size()
	if _, err := contents.WriteTo(&w.spilled); err != nil {
		return nil, err
	}
	return w.spilled.Section(start, w.spilled.Size())
}

func (w *shardWriter) addPack(p segment) (err error) {
	if !p.copied {
		if p.pack, err = huffman.Load(p.packed); err == nil {
			p.packAt, err = w.spill(bytes.NewReader(p.packed))
		}
		if err != nil {
			return w.blame(err)
		}
	}
	if err := w.open.packs.Add(p.pack, p.packAt); err != nil {
		return fmt.Errorf("%s: %w", p.source.path, err)
	}
	return nil
}

func (w *shardWriter) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", w.Output, err)
}

// finish commits the last shard, once every source is known to have had the documents that its vectors are for.
func (w *shardWriter) finish(ctx context.Context) error {
	for _, s := range w.sources {
		if err := s.vectors.checkCounts(s.path, *cmp.Or(w.taken[s], &Shard{}), true); err != nil {
			return err
		}
	}
	return w.commit(ctx)
}

func (w *shardWriter) commit(ctx context.Context) (err error) {
	o, shard := &w.open, w.open.counts
	if shard.Documents == 0 {
		return nil
	}
	var contents io.WriterTo = &o.packs
	if w.format == DocBin {
		if contents, err = binder.Merge(append([]*binder.Piece{cmp.Or(o.settled, &binder.Piece{})}, o.held...)...); err != nil {
			return w.blame(err)
		}
	}
	path := storage.Join(w.Output, layout.Stem(len(w.shards), 0)+extensions[w.format])
	if w.toFile() {
		path = w.Output
		o.packs.Embed(w.codebook)
		err = w.beginFile(ctx)
	} else {
		err = w.writeRecord(ctx, path)
	}
	// The shard comes last, so that it is never there without its vectors.
	if err == nil && !w.sharesVectors {
		shard.Files, err = copyVectors(ctx, path, shard, o.stretches)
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
	r := ShardRecord{Shard: w.open.counts}
	r.First.Split, r.Last.Split = len(w.shards), len(w.shards)
	r.Shard.Name = filepath.Base(path)
	for _, name := range w.newVectors(r.Shard.Name) {
		r.Shard.Files = append(r.Shard.Files, File{Name: name})
	}
	return (&layout.Record[ShardRecord]{ShardRecord: r}).Write(ctx, storage.Join(w.Output, r.name()))
}
