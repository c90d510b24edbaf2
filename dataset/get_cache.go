package dataset

import (
	"context"
	"fmt"
	"io"
	"sort"

	"github.com/klauspost/compress/s2"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/spill"
)

const (
	// blockBytes is about how much of a shard's copy is decoded for one request.
	blockBytes = 64 << 10
	// maxCacheBytes bounds the temporary file. Beyond it the cache starts again.
	maxCacheBytes = 4_000_000_000
)

// A docCache gives the documents of shards without an index in any order. The first request to a shard reads it up to that
// document. The next copies the shard to a temporary file, in small blocks that can each be read alone.
type docCache struct {
	file spill.Buffer
	// blocks has an entry for the path of each shard that has been asked for. It is nil until the shard is copied.
	blocks map[string][]cachedBlock

	// The batch that was read last.
	path  string
	first int64
	batch *document.Batch
}

type cachedBlock struct {
	end  int64 // the number of documents up to its end
	data *io.SectionReader
}

// get returns a document in a batch of its own, so that keeping it keeps no others.
func (c *docCache) get(ctx context.Context, s *OpenedShard, n int64) (document.Doc, error) {
	if !c.holds(s, n) {
		if err := c.load(ctx, s, n); err != nil {
			return document.Doc{}, err
		}
	}
	if !c.holds(s, n) {
		return document.Doc{}, fmt.Errorf("%s: the shard has fewer documents than its manifest says; %s", s.Path, layout.RestoreFile)
	}
	i := int(n - c.first)
	return c.batch.Slice(i, i+1).Doc(0), nil
}

func (c *docCache) holds(s *OpenedShard, n int64) bool {
	return c.batch != nil && c.path == s.Path && c.first <= n && n < c.first+int64(c.batch.Len())
}

// load reads the batch that has document n, if there is one.
func (c *docCache) load(ctx context.Context, s *OpenedShard, n int64) (err error) {
	if c.file.Size() > maxCacheBytes && c.blocks[s.Path] == nil {
		c.close()
	}
	if c.blocks == nil {
		c.blocks = map[string][]cachedBlock{}
	}
	c.path, c.first, c.batch = s.Path, 0, nil
	blocks, askedBefore := c.blocks[s.Path]
	if !askedBefore {
		c.blocks[s.Path] = nil
		return c.readUpTo(ctx, s, n)
	}
	if blocks == nil {
		if blocks, err = c.copyShard(ctx, s); err != nil {
			return err
		}
		c.blocks[s.Path] = blocks
	}
	i := sort.Search(len(blocks), func(i int) bool { return n < blocks[i].end })
	if i == len(blocks) {
		return nil
	} else if i > 0 {
		c.first = blocks[i-1].end
	}
	c.batch, err = blocks[i].decode()
	return err
}

func (c *docCache) readUpTo(ctx context.Context, s *OpenedShard, n int64) error {
	for batch, err := range s.Batches(ctx) {
		if err != nil || n < c.first+int64(batch.Len()) {
			c.batch = batch
			return err
		}
		c.first += int64(batch.Len())
	}
	return nil
}

func (c *docCache) copyShard(ctx context.Context, s *OpenedShard) (blocks []cachedBlock, _ error) {
	var documents int64
	for batch, err := range s.Batches(ctx) {
		if err != nil {
			return nil, err
		}
		for start, end := 0, 0; start < batch.Len(); start = end {
			for size := 0; end < batch.Len() && size < blockBytes; end++ {
				size += len(batch.Doc(end).Text()) + batch.Doc(end).DataSize()
			}
			encoded, err := batch.Slice(start, end).MarshalBinary()
			if err != nil {
				return nil, err
			}
			data, err := format.Spill(&c.file, format.Bytes(s2.Encode(nil, encoded)))
			if err != nil {
				return nil, err
			}
			documents += int64(end - start)
			blocks = append(blocks, cachedBlock{documents, data})
		}
	}
	return blocks, nil
}

func (b cachedBlock) decode() (*document.Batch, error) {
	compressed := make([]byte, b.data.Size())
	if _, err := io.ReadFull(io.NewSectionReader(b.data, 0, b.data.Size()), compressed); err != nil {
		return nil, err
	}
	encoded, err := s2.Decode(nil, compressed)
	if err != nil {
		return nil, err
	}
	batch := &document.Batch{}
	if err := batch.UnmarshalBinary(encoded); err != nil {
		return nil, err
	}
	return batch, nil
}

func (c *docCache) close() {
	c.file.Close()
	*c = docCache{}
}
