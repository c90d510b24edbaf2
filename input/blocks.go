package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input/internal/jsonl"
	"github.com/corpuspack/corpuspack/input/internal/plaintext"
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
	file     *File
	format   Format
	kind     recordKind
	entities bool // its file has entity tags
	line     int64
	end      int // in Block.data
}

// A recordKind says what a record has. A block has one kind.
type recordKind uint8

const (
	rawText recordKind = iota
	tokenLists
	treebank
)

// attrs are those of its documents, once they are tokenized. A treebank has the columns that spacy convert gives it.
func (k recordKind) attrs() document.AttrSet {
	if k == treebank {
		return document.AllAttrs
	}
	return document.TokenizerAttrs
}

func (b *Block) kind() recordKind {
	if len(b.records) == 0 {
		return rawText
	}
	return b.records[0].kind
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
	lines := plaintext.NewScanner(source.text, c.split.Options.unit(source.format), firstLine, maxRecordBytes)
	scanner, r := recordScanner(lines), rawRecord{file: file, format: source.format}
	if source.format == CoNLLU {
		scanner, r.kind, r.entities = &treebankScanner{sentences: lines}, treebank, hasEntityTags(ctx, *file, c.split.Options)
	}
	for first := true; ; first = false {
		record, line, err := scanner.Next()
		c.block.InputBytes += source.raw.count
		source.raw.count = 0
		switch {
		case errors.Is(err, io.EOF):
			return checkUnchanged(ctx, *file)
		case errors.Is(err, plaintext.ErrTooLong):
			return &Error{file.Path, line, fmt.Errorf("the document is over the limit of %d MB; divide it: plain text with --doc-per line or paragraph, and CoNLL-U with # newdoc", maxRecordBytes/1_000_000)}
		case err != nil:
			return &Error{file.Path, line, err}
		}
		if source.utf16 {
			if err := checkUTF16(file.Path, line, record); err != nil {
				return err
			}
		}
		if first && source.format == JSONL && jsonl.IsTokenized(record, c.split.Options.TextKey) {
			r.kind = tokenLists
		}
		b := c.block
		if err := c.makeRoom(ctx, len(record), b.kind() != r.kind || len(b.records) == document.BatchDocs || len(b.data)+len(record) > c.limit); err != nil {
			return err
		}
		if c.block.data == nil {
			c.block.data = make([]byte, 0, c.limit)
		}
		c.block.data = append(c.block.data, record...)
		r.line, r.end = line, len(c.block.data)
		c.block.records = append(c.block.records, r)
	}
}
