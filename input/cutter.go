package input

import (
	"cmp"
	"context"
	"errors"

	"github.com/corpuspack/corpuspack/document"
)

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
	// file counts the bytes that are read from the open file.
	file       *countingReader
	storeFault func() error
	unseen     unseenKeys // in that file, if it is a stream
}

func (c *cutter) open(sequence int) {
	c.block = &Block{options: c.Options, position: document.Position{Split: c.split.Number, Sequence: sequence}}
}

func (c *cutter) countInput() {
	if c.file != nil {
		c.block.InputBytes += c.file.count
		c.file.count = 0
	}
}

// makeRoom counts a record against the quota. If the block is full, or needNew is set, it yields the block and opens the next.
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
		// The next block is opened first, because the caller owns this one from now on, even if it stops.
		c.open(b.position.Sequence + 1)
		if !c.yield(b, nil) {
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
	b.kind = r.kind
	b.data = append(b.data, data...)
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

// skipOrFail enters an error as a skip if the options allow that, and otherwise returns it.
// rest means that the error has lost the rest of the entry, and not just one record.
func (c *cutter) skipOrFail(ctx context.Context, e *entry, err error, rest bool) error {
	if err = cmp.Or(c.storeFault(), err); !c.SkipErrors || !IsDataError(err) {
		return err
	}
	fault, _ := errors.AsType[*Error](err)
	return c.addLoss(ctx, loss{document.Account{Skips: []document.Skip{fault.skip(e.name, rest)}}, fault.Err})
}

func (c *cutter) passOver(ctx context.Context, name string) error {
	return c.addLoss(ctx, loss{account: document.Account{PassedOver: 1, FirstPassedOver: name}})
}
