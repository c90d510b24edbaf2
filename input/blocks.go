package input

import (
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
				block.InputBytes += passed
				passed = 0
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
			left -= int64(block.decoded.Len())
			if left == 0 {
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
