package dataset

import (
	"cmp"
	"context"
	"runtime"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
)

// A segment is consecutive documents of one source, in the format of the output.
type segment struct {
	source      *source
	counts      format.Counts
	startsShard bool
	copied      bool // it is the whole source, as that is stored
	part        format.Part
	err         error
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
		err = c.addSource(ctx, m.sources[i])
	}
	// A fault in a segment that is under way is the earlier one.
	if err = cmp.Or(c.drain(ctx, 0), err); err == nil {
		err = c.writer.finish(ctx)
	}
	return c.writer.shards, c.copied, err
}

func (c *segmenter) addSource(ctx context.Context, from *source) error {
	if c.canCopy(from) {
		c.copied++
		p := segment{source: from, counts: *cmp.Or(from.counts, &format.Counts{}), copied: true}
		p.startsShard = c.place(p.counts.TextBytes)
		return c.start(ctx, func() segment { return copySource(ctx, p) })
	}
	for batch, err := range from.Batches(ctx) {
		if err == nil {
			err = c.cutBatch(ctx, from, batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func copySource(ctx context.Context, p segment) segment {
	p.err = p.source.With(ctx, StartOnly, func(s *OpenedShard) (err error) {
		p.part, err = s.Part()
		return err
	})
	if counter, ok := p.part.(format.Counter); ok && p.err == nil {
		p.counts.Documents, p.counts.Tokens = int64(counter.Len()), counter.Tokens()
	}
	return p
}

// canCopy reports whether a source can go into a shard as it is.
func (c *segmenter) canCopy(from *source) bool {
	sameColumns := from.header.Tokenized == c.encoding.Tokens && from.header.Attrs == c.attrs
	sameEncoding := from.format == c.format && from.codebook == c.encoding.Codebook.Fingerprint()
	fits := c.toFile() || from.counts != nil && from.counts.TextBytes <= c.ShardSize
	return from.header.Joinable && sameColumns && sameEncoding && fits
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
			if err := c.start(ctx, func() segment { return c.encode(p, batch.Slice(first, end)) }); err != nil {
				return err
			}
		}
		first, startsShard = end, true
	}
	return nil
}

func (m *merge) encode(p segment, batch *document.Batch) segment {
	if m.encoding.Tokens && !p.source.hasText() {
		batch, _ = batch.WithAttrs(m.attrs)
	}
	p.counts = format.Count(batch)
	p.part, p.err = m.format.Encode(batch, m.encoding)
	p.err = p.source.WithPath(p.err)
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
