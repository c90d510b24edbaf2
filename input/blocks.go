package input

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input/internal/iob"
	"github.com/corpuspack/corpuspack/input/internal/record"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A Block is the records of one batch, cut apart but not yet decoded.
type Block struct {
	// InputBytes is how much more of the input files has been read, before decompression.
	InputBytes int64

	options  Options
	position document.Position
	cutShort bool // by a fault that follows its records
	kind     recordKind
	data     []byte
	records  []rawRecord
	stored   *document.Batch // instead of records, for documents from a shard
	shard    *entry          // the file that stored is from
	decoded  *document.Batch // if a limit made it necessary to decode the block early
}

type rawRecord struct {
	*entry
	record.Place
	number int64 // from 1, in a format whose records are not on lines
	end    int   // in Block.data
	loss   *loss // in place of a record
	// lostCRs means that it is a row of CSV in whose cells CRLF has become LF.
	lostCRs bool
}

// A loss is what was skipped or passed over in cutting.
type loss struct {
	account document.Account
	cause   error // of a skip
}

// fault returns an error for a place that is so many lines into the record.
func (r *rawRecord) fault(lines int64, err error) *Error {
	if r.Line == 0 {
		lines = 0
	}
	return &Error{Path: r.path, Line: r.Line + lines, Record: r.number, Byte: r.Byte, Err: err}
}

// A recordKind says whether a record is raw text, or which kind of tokens it has. All records of a block are of one kind.
type recordKind uint8

const (
	rawText recordKind = iota
	tokenLists
	treebank
	taggedTokens
)

// attrs returns the attributes that such records have as tokenized documents. A treebank has those that spacy convert gives it.
func (k recordKind) attrs() document.AttrSet {
	switch k {
	case treebank:
		return document.AllAttrs
	case taggedTokens:
		return document.TokenizerAttrs | iob.Attrs
	default:
		return document.TokenizerAttrs
	}
}

// Blocks yields the split's blocks, from the first that is not done. There is at least one, and the
// last is marked so. An error ends the sequence, after a block of the records that precede it.
// That block is only for finding an earlier fault, and its position keeps it from being stored.
func (s Split) Blocks(ctx context.Context) iter.Seq2[*Block, error] { return s.BlocksKeeping(ctx, nil) }

// BlocksKeeping is [Split.Blocks] for a job whose later steps may skip records. Unless
// kept is nil, only the documents that it keeps count towards [Options].Limit.
func (s Split) BlocksKeeping(ctx context.Context, kept KeptFunc) iter.Seq2[*Block, error] {
	return func(yield func(*Block, error) bool) {
		var passed int64
		due := s.lastDone().Next()
		for block, err := range s.upToLimit(inParts(s.allBlocks(ctx)), kept) {
			// A block that is partly stored is yielded whole, since a later step may have divided it.
			if err == nil && len(s.done) > 0 && block.position.Next().Compare(due) <= 0 {
				passed += block.InputBytes
				continue
			} else if err == nil {
				block.InputBytes += passed
				block.keepFromShards()
				passed = 0
			}
			if !yield(block, err) {
				return
			}
		}
	}
}

// keepFromShards leaves a gap before a block that a fault has cut short, so that no shard takes it. Once the fault is
// skipped or gone, the block has more records and is divided elsewhere, so its stored parts would not join up with the rest.
func (b *Block) keepFromShards() {
	if b.cutShort && !b.position.Last { // a limit may end the input before the fault
		b.position.Before++
	}
}

// inParts divides the blocks whose batches would be too large. A record's bytes are bounded
// already, but its id may be made of its file's name, which in an archive can be of any length.
func inParts(blocks iter.Seq2[*Block, error]) iter.Seq2[*Block, error] {
	return func(yield func(*Block, error) bool) {
		for block, err := range blocks {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, part := range document.Divide(len(block.records), func(i int) int { return block.records[i].nameBytes() }) {
				if !yield(block.part(part), nil) {
					return
				}
			}
		}
	}
}

func (r *rawRecord) nameBytes() int {
	if r.loss != nil {
		return 0
	}
	return len(r.name)
}

func (b *Block) part(part document.Part) *Block {
	if part.End-part.Start == part.Of {
		return b
	}
	p := &Block{options: b.options, position: b.position.Part(part), kind: b.kind, records: slices.Clone(b.records[part.Start:part.End])}
	p.cutShort = b.cutShort && (b.options.Limit == 0 || part.End == part.Of) // a later part may reach the limit
	start := 0
	if part.Start > 0 {
		start = b.records[part.Start-1].end
	} else {
		p.InputBytes = b.InputBytes
	}
	p.data = b.data[start:b.records[part.End-1].end]
	for i := range p.records {
		p.records[i].end -= start
	}
	return p
}

func (s Split) allBlocks(ctx context.Context) iter.Seq2[*Block, error] {
	return func(yield func(*Block, error) bool) {
		if s.span != nil && s.span.FirstLine == 0 {
			yield(nil, fmt.Errorf("split %d cannot be read before its plan is aligned", s.Number))
			return
		}
		s, err := s.alignedAlone(ctx)
		if err != nil {
			yield(nil, err)
			return
		}
		ctx, storeFault := storage.NotingFaults(ctx)
		// A shard is whole batches, so small shards need small batches.
		c := &cutter{Options: s.options, split: s, limit: int(min(document.BatchBytes, s.options.SplitSize/4)), yield: yield, storeFault: storeFault}
		c.open(1)
		for i := 0; i < len(s.Files) && err == nil && s.quota != readNothing; i++ {
			err = c.cutFile(ctx, s.Files[i])
		}
		if errors.Is(err, errStopped) {
			return
		} else if errors.Is(err, errQuota) {
			err = nil
		}
		c.block.position.Last, c.block.cutShort = err == nil, err != nil
		if yield(c.block, nil) && err != nil {
			yield(nil, err)
		}
	}
}
