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

// A segment is consecutive documents of one source, in the format of the output.
type segment struct {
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

// A segmenter divides the sources among the output's shards by their text, has the
// segments made on every core, and hands them to the writer in order.
type segmenter struct {
	*merge
	writer  *shardWriter
	pending []chan segment
	copied  int
	// Of the open shard.
	text  int64
	empty bool
}

func (m *merge) writeShards(ctx context.Context) (shards []Shard, copied int, err error) {
	c := &segmenter{merge: m, writer: newShardWriter(m), empty: true}
	defer c.writer.spilled.Close()
	for i := 0; i < len(m.sources) && err == nil; i++ {
		err = m.reader.withShard(ctx, m.sources[i].shardFile, func(s *openShard) error { return c.cut(ctx, m.sources[i], s) })
	}
	// A fault in a segment that is under way is the earlier one.
	if err = cmp.Or(c.drain(ctx, 0), err); err == nil {
		err = c.writer.finish(ctx)
	}
	return c.writer.shards, c.copied, err
}

func (c *segmenter) cut(ctx context.Context, from *source, s *openShard) error {
	counts, copyable := c.canCopy(from, s)
	if !copyable {
		return s.eachBatch(ctx, func(batch *document.Batch) error { return c.cutBatch(ctx, from, batch) })
	}
	c.copied++
	p := segment{source: from, counts: counts, copied: true, startsShard: c.place(counts.TextBytes)}
	if s.pack != nil {
		p.pack = s.pack
		p.packAt = s.file
		p.err = s.checkListed()
		return cmp.Or(c.start(ctx, func() segment { return p }), c.drain(ctx, 0)) // while it is mapped
	}
	return c.start(ctx, func() segment {
		if p.err = s.checkListed(); p.err == nil {
			p.docBin, p.err = binder.OpenPiece(s.file, s.file.Size())
		}
		if p.err = s.blame(p.err); p.err == nil {
			p.counts.Documents = int64(p.docBin.Len())
			p.counts.Tokens = p.docBin.Tokens()
		}
		return p
	})
}

// canCopy reports whether a source can go into a shard as it is, and what is known of its counts.
func (c *segmenter) canCopy(from *source, s *openShard) (counts Shard, ok bool) {
	switch {
	case from.format != c.format || from.header.Attrs() != c.attrs:
		return counts, false
	case s.pack != nil:
		counts = describePack(s.pack)
		ok = from.codebook == c.packer.Fingerprint()
	case s.listed != nil:
		counts.TextBytes, ok = s.listed.TextBytes, from.header.Indexed
	default:
		ok = from.header.Indexed && c.toFile() // only reading it would tell how much text it has
	}
	return counts, ok && counts.TextBytes <= c.ShardSize
}

// place adds text to the open shard, or else reports that it starts the next.
func (c *segmenter) place(text int64) (startsShard bool) {
	startsShard = !c.empty && text > c.ShardSize-c.text
	if startsShard {
		c.text = 0
	}
	c.text += text
	c.empty = false
	return startsShard
}

func (c *segmenter) cutBatch(ctx context.Context, from *source, batch *document.Batch) error {
	first, startsShard := 0, false
	for end := 0; end <= batch.Len(); end++ {
		last := end == batch.Len()
		if !last && !c.place(int64(len(batch.Doc(end).Text()))) {
			continue
		}
		if first < end {
			p, first := segment{source: from, startsShard: startsShard}, first
			if err := c.start(ctx, func() segment { return c.compress(p, batch.Slice(first, end)) }); err != nil {
				return err
			}
		}
		first, startsShard = end, true
	}
	return nil
}

func (m *merge) compress(p segment, batch *document.Batch) segment {
	if p.source.header.Tokens == 0 {
		batch, _ = batch.WithAttrs(m.attrs)
	}
	p.counts.count(batch)
	if m.format == Pack {
		p.packed, p.err = m.packer.PackBatch(batch)
	} else {
		p.docBin, p.err = binder.Bind(batch)
	}
	if p.err != nil {
		p.err = fmt.Errorf("%s: %w", p.source.path, p.err)
	}
	return p
}

func (c *segmenter) start(ctx context.Context, work func() segment) error {
	done := make(chan segment, 1)
	go func() { done <- work() }()
	c.pending = append(c.pending, done)
	return c.drain(ctx, runtime.GOMAXPROCS(0))
}

// drain writes segments until only so many are under way. After an error it waits for them all, and writes none.
func (c *segmenter) drain(ctx context.Context, keep int) (err error) {
	for len(c.pending) > keep || err != nil && len(c.pending) > 0 {
		p := <-c.pending[0]
		c.pending = c.pending[1:]
		err = cmp.Or(err, p.err, ctx.Err())
		if err == nil {
			err = c.writer.add(ctx, p)
		}
	}
	return err
}
