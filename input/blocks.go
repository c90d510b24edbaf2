package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input/internal/jsonl"
	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/internal/view"
)

// A Block is the records of one batch, cut apart but not yet decoded.
type Block struct {
	// InputBytes is how much more of the input files has been read, before decompression.
	InputBytes int64

	options  Options
	position document.Position
	data     []byte
	records  []rawRecord
	stored   *document.Batch // instead of records, for documents from a shard
}

type rawRecord struct {
	file   *File
	format Format
	line   int64
	end    int // in Block.data
}

// Blocks yields the split's blocks. There is at least one, and the last is marked
// so. An error ends the sequence, after a block of the records that precede it.
func (s Split) Blocks(ctx context.Context) iter.Seq2[*Block, error] {
	return func(yield func(*Block, error) bool) {
		if s.Range != nil && s.Range.FirstLine == 0 {
			yield(nil, fmt.Errorf("split %d cannot be read before its plan is aligned", s.Number))
			return
		}
		// A shard is whole batches, so small shards need small batches.
		c := &cutter{split: s, limit: int(min(document.BatchBytes, s.Options.SplitSize/4)), yield: yield}
		c.open(1)
		var err error
		for i := 0; i < len(s.Files) && err == nil && s.Limit >= 0; i++ {
			if s.Options.isShard(s.Files[i]) {
				err = c.cutShard(ctx, s.Files[i])
			} else {
				err = c.cutFile(ctx, &s.Files[i])
			}
		}
		if errors.Is(err, errStopped) {
			return
		} else if errors.Is(err, errLimit) {
			err = nil
		}
		c.block.position.Last = err == nil
		if yield(c.block, nil) && err != nil {
			yield(nil, err)
		}
	}
}

var (
	errStopped = errors.New("the caller wants no more blocks")
	errLimit   = errors.New("the split has reached its limit")
)

// A cutter gathers a split's records into blocks.
type cutter struct {
	split Split
	limit int
	taken int64 // bytes of records
	block *Block
	yield func(*Block, error) bool
}

func (c *cutter) open(sequence int) {
	c.block = &Block{
		options:  c.split.Options,
		position: document.Position{Split: c.split.Number, Sequence: sequence},
	}
}

// makeRoom readies the block for more bytes. If they need a new one, it yields the last.
func (c *cutter) makeRoom(ctx context.Context, bytes int, needNew bool) error {
	if c.split.Limit > 0 && c.taken >= c.split.Limit {
		return errLimit
	}
	c.taken += int64(bytes) + 1
	if b := c.block; b.stored != nil || needNew && len(b.records) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		next := b.position.Sequence + 1
		if !c.yield(b, nil) {
			return errStopped
		}
		c.open(next)
	}
	return nil
}

func (c *cutter) cutFile(ctx context.Context, file *File) error {
	source, err := openSource(ctx, *file, c.split.Options, c.split.Range)
	if err != nil {
		return err
	}
	defer source.close()
	firstLine := int64(1)
	if c.split.Range != nil {
		firstLine = c.split.Range.FirstLine
	}
	scanner := plaintext.NewScanner(source.text, c.split.Options.unit(source.format), firstLine, maxRecordBytes)
	for {
		record, line, err := scanner.Next()
		c.block.InputBytes += source.raw.count
		source.raw.count = 0
		switch {
		case errors.Is(err, io.EOF):
			return checkUnchanged(ctx, *file)
		case errors.Is(err, plaintext.ErrTooLong):
			return &Error{file.Path, line, fmt.Errorf("the document is over the limit of %d MB; divide it, for plain text with --doc-per line or paragraph", maxRecordBytes/1_000_000)}
		case err != nil:
			return &Error{file.Path, line, err}
		}
		if source.utf16 {
			if err := checkUTF16(file.Path, line, record); err != nil {
				return err
			}
		}
		b := c.block
		if err := c.makeRoom(ctx, len(record), len(b.records) == document.BatchDocs || len(b.data)+len(record) > c.limit); err != nil {
			return err
		}
		if c.block.data == nil {
			c.block.data = make([]byte, 0, c.limit)
		}
		c.block.data = append(c.block.data, record...)
		c.block.records = append(c.block.records, rawRecord{file, source.format, line, len(c.block.data)})
	}
}

// Batch decodes the block. The error is an [*Error] for its first bad record.
func (b *Block) Batch() (*document.Batch, error) {
	if b.stored != nil {
		placed := *b.stored
		placed.Position = b.position
		return &placed, nil
	}
	batch := &document.Batch{Position: b.position}
	batch.Grow(len(b.data))
	decoder := &jsonl.Decoder{TextKey: b.options.TextKey, IDKey: b.options.IDKey, NoMeta: b.options.NoMeta}
	var derivedID []byte
	start := 0
	for _, r := range b.records {
		fields := jsonl.Fields{Text: b.data[start:r.end]}
		start = r.end
		err := checkUTF8(r.file.Path, r.line, fields.Text)
		if err != nil {
			return nil, err
		}
		if r.format == JSONL {
			if fields, err = decoder.Decode(fields.Text); err != nil {
				return nil, &Error{r.file.Path, r.line, err}
			}
		}
		if !fields.HasID {
			derivedID = append(derivedID[:0], r.file.Name...)
			if b.options.unit(r.format) != plaintext.File {
				derivedID = strconv.AppendInt(append(derivedID, ':'), r.line, 10)
			}
			fields.ID = derivedID
		}
		batch.Append(document.Record{ID: view.String(fields.ID), Text: view.String(fields.Text), Meta: view.String(fields.Meta)})
	}
	return batch, nil
}
