package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input/internal/record"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A Block is the records of one batch, cut apart but not yet decoded.
type Block struct {
	// InputBytes is how much more of the input files has been read, before decompression.
	InputBytes int64

	options  Options
	position document.Position
	kind     recordKind
	data     []byte
	records  []rawRecord
	stored   *document.Batch // instead of records, for documents from a shard
	shard    *entry          // that they are from
	decoded  *document.Batch // if that had to be done in cutting
}

type rawRecord struct {
	*entry
	record.Place
	number int64 // from 1, in a format whose records are not on lines
	end    int   // in Block.data
	loss   *loss // in place of a record
}

// A loss is what was skipped or passed over in cutting.
type loss struct {
	account document.Account
	cause   error // of a skip
}

// fault returns an error that lies so many lines into the record.
func (r *rawRecord) fault(lines int64, err error) *Error {
	if r.Line == 0 {
		lines = 0
	}
	return &Error{Path: r.path, Line: r.Line + lines, Record: r.number, Byte: r.Byte, Err: err}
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

// Blocks yields the split's blocks, from the first that is not done. There is at least one, and the
// last is marked so. An error ends the sequence, after a block of the records that precede it.
func (s Split) Blocks(ctx context.Context) iter.Seq2[*Block, error] {
	return func(yield func(*Block, error) bool) {
		var passed int64
		done := s.lastDone().Sequence
		for block, err := range s.upToLimit(s.allBlocks(ctx)) {
			if err == nil && block.position.Sequence <= done {
				passed += block.InputBytes
				continue
			} else if err == nil {
				block.InputBytes, passed = block.InputBytes+passed, 0
			}
			if !yield(block, err) {
				return
			}
		}
	}
}

// upToLimit has to decode the blocks, since only that tells a document from a bad record.
func (s Split) upToLimit(blocks iter.Seq2[*Block, error]) iter.Seq2[*Block, error] {
	if s.options.Limit == 0 {
		return blocks
	}
	return func(yield func(*Block, error) bool) {
		left := s.options.Limit
		for block, err := range blocks {
			if err == nil {
				block.decoded, err = block.firstDocuments(left)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if left -= int64(block.decoded.Len()); left == 0 {
				block.position.Last = true
			}
			if !yield(block, nil) || left == 0 {
				return
			}
		}
	}
}

func (s Split) allBlocks(ctx context.Context) iter.Seq2[*Block, error] {
	return func(yield func(*Block, error) bool) {
		if s.span != nil && s.span.FirstLine == 0 {
			yield(nil, fmt.Errorf("split %d cannot be read before its plan is aligned", s.Number))
			return
		}
		ctx, storeFault := storage.NotingFaults(ctx)
		// A shard is whole batches, so small shards need small batches.
		c := &cutter{Options: s.options, split: s, limit: int(min(document.BatchBytes, s.options.SplitSize/4)), yield: yield, storeFault: storeFault}
		c.open(1)
		var err error
		for i := 0; i < len(s.Files) && err == nil && s.quota != readNothing; i++ {
			err = c.cutFile(ctx, s.Files[i])
		}
		if errors.Is(err, errStopped) {
			return
		} else if errors.Is(err, errQuota) {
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
	errQuota   = errors.New("the split has reached its quota")
)

// A cutter gathers a split's records into blocks.
type cutter struct {
	Options
	split Split
	limit int
	taken int64 // bytes of records
	block *Block
	yield func(*Block, error) bool
	// file is that being read, whose bytes count as input.
	file       *countingReader
	storeFault func() error
}

func (c *cutter) open(sequence int) {
	c.block = &Block{options: c.Options, position: document.Position{Split: c.split.Number, Sequence: sequence}}
}

func (c *cutter) countInput() {
	if c.file != nil {
		c.block.InputBytes, c.file.count = c.block.InputBytes+c.file.count, 0
	}
}

// makeRoom readies the block for more bytes. If they need a new one, it yields the last.
func (c *cutter) makeRoom(ctx context.Context, bytes int, needNew bool) error {
	if c.split.quota > 0 && c.taken >= c.split.quota {
		return errQuota
	}
	c.taken += int64(bytes) + 1
	if b := c.block; b.stored != nil || len(b.records) == document.BatchDocs || needNew && len(b.records) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		c.countInput()
		// The next is opened first, since this one is the caller's from now on, even if that wants no more.
		if c.open(b.position.Sequence + 1); !c.yield(b, nil) {
			return errStopped
		}
	}
	return nil
}

func (c *cutter) add(ctx context.Context, r rawRecord, data []byte) error {
	if err := c.makeRoom(ctx, len(data), c.block.kind != r.kind || len(c.block.data)+len(data) > c.limit); err != nil {
		return err
	}
	b := c.block
	if b.data == nil {
		b.data = make([]byte, 0, c.limit)
	}
	b.kind, b.data = r.kind, append(b.data, data...)
	r.end = len(b.data)
	b.records = append(b.records, r)
	return nil
}

func (c *cutter) addLoss(ctx context.Context, lost loss) error {
	if err := c.makeRoom(ctx, 0, false); err != nil {
		return err
	}
	c.block.records = append(c.block.records, rawRecord{end: len(c.block.data), loss: &lost})
	return nil
}

// tolerate returns an error unless it is one to skip. With rest, it has ended the reading of its entry.
func (c *cutter) tolerate(ctx context.Context, e *entry, err error, rest bool) error {
	if err = cmp.Or(c.storeFault(), err); !c.SkipErrors || !IsDataError(err) {
		return err
	}
	fault, _ := errors.AsType[*Error](err)
	return c.addLoss(ctx, loss{document.Account{Skips: []document.Skip{fault.skip(e.name, rest)}}, fault.Err})
}

func (c *cutter) passOver(ctx context.Context, name string) error {
	return c.addLoss(ctx, loss{account: document.Account{PassedOver: 1, FirstPassedOver: name}})
}
