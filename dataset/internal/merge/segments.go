package merge

import (
	"cmp"
	"context"
	"runtime"

	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/dataset/manifest"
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
	text    int64 // the bytes of text in the open shard
	empty   bool  // no document has been placed yet
}

func (m *merge) writeShards(ctx context.Context) (shards []manifest.Shard, copied int, err error) {
	s := &segmenter{merge: m, writer: newShardWriter(m), empty: true}
	defer s.writer.spilled.Close()
	for i := 0; i < len(m.sources) && err == nil; i++ {
		err = s.addSource(ctx, m.sources[i])
	}
	// A fault in a segment that is under way is the earlier one.
	if err = cmp.Or(s.drain(ctx, 0), err); err == nil {
		err = s.writer.finish(ctx)
	}
	return s.writer.shards, s.copied, err
}

func (s *segmenter) addSource(ctx context.Context, from *source) error {
	if s.canCopy(from) {
		s.copied++
		seg := segment{source: from, counts: *cmp.Or(from.counts, &format.Counts{}), copied: true}
		seg.startsShard = s.place(seg.counts.TextBytes)
		return s.start(ctx, func() segment { return copySource(ctx, seg) })
	}
	for batch, err := range from.Batches(ctx) {
		if err == nil {
			err = s.cutBatch(ctx, from, batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func copySource(ctx context.Context, seg segment) segment {
	seg.err = seg.source.With(ctx, read.StartOnly, func(opened *read.OpenedShard) (err error) {
		seg.part, err = opened.Part()
		return err
	})
	if counter, ok := seg.part.(format.Counter); ok && seg.err == nil {
		seg.counts.Documents, seg.counts.Tokens = int64(counter.Len()), counter.Tokens()
	}
	return seg
}

// canCopy reports whether a source can go into a shard as it is.
func (s *segmenter) canCopy(from *source) bool {
	sameColumns := from.header.Tokenized == s.encoding.Tokens && from.header.Attrs == s.attrs && from.header.Labels == s.encoding.Labels
	sameEncoding := from.format == s.format && from.codebook == s.encoding.Codebook.Fingerprint()
	fits := s.toFile() || from.counts != nil && from.counts.TextBytes <= s.ShardSize
	return from.header.Joinable && sameColumns && sameEncoding && fits
}

// place counts some text towards the open shard. If it does not fit there, it starts the next shard.
func (s *segmenter) place(text int64) (startsShard bool) {
	startsShard = !s.empty && text > s.ShardSize-s.text
	if startsShard {
		s.text = 0
	}
	s.text += text
	s.empty = false
	return startsShard
}

func (s *segmenter) cutBatch(ctx context.Context, from *source, batch *document.Batch) error {
	first, startsShard := 0, false
	for end := 0; end <= batch.Len(); end++ {
		last := end == batch.Len()
		if !last && !s.place(int64(len(batch.Doc(end).Text()))) {
			continue
		}
		if first < end {
			seg, first := segment{source: from, startsShard: startsShard}, first
			if err := s.start(ctx, func() segment { return s.encode(seg, batch.Slice(first, end)) }); err != nil {
				return err
			}
		}
		first, startsShard = end, true
	}
	return nil
}

func (m *merge) encode(seg segment, batch *document.Batch) segment {
	if m.encoding.Tokens && !seg.source.hasText() {
		batch, _ = batch.WithAttrs(m.attrs)
	}
	seg.counts = format.Count(batch)
	seg.part, seg.err = m.format.Encode(batch, m.encoding)
	seg.err = seg.source.WithPath(seg.err)
	return seg
}

func (s *segmenter) start(ctx context.Context, work func() segment) error {
	done := make(chan segment, 1)
	go func() { done <- work() }()
	s.pending = append(s.pending, done)
	return s.drain(ctx, runtime.GOMAXPROCS(0))
}

// drain writes segments until only so many are under way. After an error it waits for them all, and writes none.
func (s *segmenter) drain(ctx context.Context, keep int) (err error) {
	for len(s.pending) > keep || err != nil && len(s.pending) > 0 {
		seg := <-s.pending[0]
		s.pending = s.pending[1:]
		err = cmp.Or(err, seg.err, ctx.Err())
		if err == nil {
			err = s.writer.add(ctx, seg)
		}
	}
	return err
}
