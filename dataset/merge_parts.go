package dataset

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
)

// A part is consecutive documents of one source, in the format of the output.
type part struct {
	source      *source
	counts      Shard
	startsShard bool
	copied      bool // it is the whole source, as that is stored

	docBin *binder.Piece
	// A pack is new bytes, or a source that is open.
	packed []byte
	pack   *huffman.File
	packAt io.ReaderAt

	err error
}

// A partCutter divides the sources among the output's shards by their text, has the
// parts made on every core, and hands them to the writer in order.
type partCutter struct {
	*merge
	writer  *shardWriter
	pending []chan part
	copied  int
	// Of the open shard.
	text  int64
	empty bool
}

func (m *merge) writeShards(ctx context.Context) (shards []Shard, copied int, err error) {
	c := &partCutter{merge: m, writer: newShardWriter(m), empty: true}
	defer c.writer.spilled.Close()
	for i := 0; i < len(m.sources) && err == nil; i++ {
		err = m.reader.withShard(ctx, m.sources[i].shardFile, func(s *openShard) error { return c.cut(ctx, m.sources[i], s) })
	}
	// A fault in a part that is under way is the earlier one.
	if err = cmp.Or(c.drain(ctx, 0), err); err == nil {
		err = c.writer.finish(ctx)
	}
	return c.writer.shards, c.copied, err
}

func (c *partCutter) cut(ctx context.Context, from *source, s *openShard) error {
	counts, copyable := c.canCopy(from, s)
	if !copyable {
		return s.eachBatch(ctx, func(batch *document.Batch) error { return c.cutBatch(ctx, from, batch) })
	}
	c.copied++
	p := part{source: from, counts: counts, copied: true, startsShard: c.place(counts.TextBytes)}
	if s.pack != nil {
		p.pack, p.packAt, p.err = s.pack, s.file, s.checkListed()
		return cmp.Or(c.start(ctx, func() part { return p }), c.drain(ctx, 0)) // while it is mapped
	}
	return c.start(ctx, func() part {
		if p.err = s.checkListed(); p.err == nil {
			p.docBin, p.err = binder.OpenPiece(s.file, s.file.Size())
		}
		if p.err = s.blame(p.err); p.err == nil {
			p.counts.Documents, p.counts.Tokens = int64(p.docBin.Len()), p.docBin.Tokens()
		}
		return p
	})
}

// canCopy reports whether a source can go into a shard as it is, and what is known of its counts.
func (c *partCutter) canCopy(from *source, s *openShard) (counts Shard, ok bool) {
	switch {
	case from.format != c.format || from.header.Attrs() != c.attrs:
		return counts, false
	case s.pack != nil:
		counts, ok = describePack(s.pack), from.codebook == c.packer.Fingerprint()
	case s.listed != nil:
		counts.TextBytes, ok = s.listed.TextBytes, from.header.Indexed
	default:
		ok = from.header.Indexed && c.toFile() // only reading it would tell how much text it has
	}
	return counts, ok && counts.TextBytes <= c.ShardSize
}

// place adds text to the open shard, or else reports that it starts the next.
func (c *partCutter) place(text int64) (startsShard bool) {
	if startsShard = !c.empty && text > c.ShardSize-c.text; startsShard {
		c.text = 0
	}
	c.text, c.empty = c.text+text, false
	return startsShard
}

func (c *partCutter) cutBatch(ctx context.Context, from *source, batch *document.Batch) error {
	first, startsShard := 0, false
	for end := 0; end <= batch.Len(); end++ {
		last := end == batch.Len()
		if !last && !c.place(int64(len(batch.Doc(end).Text()))) {
			continue
		}
		if first < end {
			p, first := part{source: from, startsShard: startsShard}, first
			if err := c.start(ctx, func() part { return c.compress(p, batch.Slice(first, end)) }); err != nil {
				return err
			}
		}
		first, startsShard = end, true
	}
	return nil
}

func (m *merge) compress(p part, batch *document.Batch) part {
	if p.source.header.Tokens == 0 {
		batch, _ = batch.WithAttrs(m.attrs)
	}
	if p.counts.count(batch); m.format == Pack {
		p.packed, p.err = m.packer.PackBatch(batch)
	} else {
		p.docBin, p.err = binder.Bind(batch)
	}
	if p.err != nil {
		p.err = fmt.Errorf("%s: %w", p.source.path, p.err)
	}
	return p
}

func (c *partCutter) start(ctx context.Context, work func() part) error {
	done := make(chan part, 1)
	go func() { done <- work() }()
	c.pending = append(c.pending, done)
	return c.drain(ctx, runtime.GOMAXPROCS(0))
}

// drain writes parts until only so many are under way. After an error it waits for them all, and writes none.
func (c *partCutter) drain(ctx context.Context, keep int) (err error) {
	for len(c.pending) > keep || err != nil && len(c.pending) > 0 {
		p := <-c.pending[0]
		if c.pending, err = c.pending[1:], cmp.Or(err, p.err, ctx.Err()); err == nil {
			err = c.writer.add(ctx, p)
		}
	}
	return err
}
