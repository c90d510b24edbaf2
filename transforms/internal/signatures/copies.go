package signatures

import (
	"context"
	"io"
	"slices"
	"sort"
	"sync"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/extsort"
	"github.com/corpuspack/corpuspack/internal/view"
)

const (
	// copiesBlockBytes is the size at which a block of copies ends.
	copiesBlockBytes = 64 << 10
	// cachedBlocks is more than the splits that a process reads at once.
	cachedBlocks = 16
)

// A Copy is a document that is to be dropped.
type Copy struct {
	Index       int // in its batch, as that was read
	KeptID      string
	OtherLabels bool // its labels are not those of the document that is kept

	batch          batchPlace
	document, kept uint32
}

// A blockStart is an entry of the index, which is the second section of a file of copies.
type blockStart struct {
	offset   int64
	document uint32
	batch    batchPlace
}

// A copiesWriter takes copies in input order.
type copiesWriter struct {
	file         *fileWriter
	block, index []byte
	records      int64
}

func newCopiesWriter(out io.Writer) *copiesWriter {
	return &copiesWriter{file: newFileWriter(out, copiesMagic), block: startBlock(nil), index: startBlock(nil)}
}

func (w *copiesWriter) add(c Copy) {
	if len(w.block) == blockHeaderBytes {
		w.index = c.batch.appendTo(appendNumbers(w.index, uint64(w.file.size), uint64(c.document)))
	}
	var flags uint64
	if c.OtherLabels {
		flags = 1
	}
	w.block = c.batch.appendTo(appendNumbers(w.block, uint64(c.document), uint64(c.kept)))
	w.block = extsort.AppendString(appendNumbers(w.block, uint64(c.Index), flags), c.KeptID)
	if w.records++; len(w.block) >= copiesBlockBytes {
		w.flush()
	}
}

func (w *copiesWriter) flush() {
	_, _ = w.file.Write(endBlock(w.block))
	w.block = w.block[:blockHeaderBytes]
}

func (w *copiesWriter) finish() error {
	w.flush()
	second := w.file.size
	_, _ = w.file.Write(endBlock(w.index))
	return w.file.finish(w.records, second, 0)
}

// Copies is the list of one job's copies. It holds only the index and a few blocks in memory. It may be shared between
// goroutines.
type Copies struct {
	file  *file
	index []blockStart

	mu     sync.Mutex
	recent []cachedBlock // the latest is last
}

type cachedBlock struct {
	number int
	copies []Copy
}

// OpenCopies opens a file of copies.
func OpenCopies(ctx context.Context, folder, name string) (*Copies, error) {
	f, err := openFile(ctx, folder, name, copiesMagic)
	if err != nil {
		return nil, err
	}
	return readIndex(ctx, f)
}

func readIndex(ctx context.Context, f *file) (*Copies, error) {
	c := &Copies{file: f}
	for data, err := range f.blocks(ctx, f.second, f.end()) {
		if err != nil {
			return nil, err
		}
		for d := (decoder{data: data}); d.hasMore(); {
			start := blockStart{int64(d.number()), uint32(d.number()), d.place()}
			ascends := len(c.index) == 0 || c.index[len(c.index)-1].offset < start.offset
			if d.malformed || !ascends || start.offset < headerBytes || start.offset >= f.second {
				return nil, f.damaged()
			}
			c.index = append(c.index, start)
		}
	}
	return c, nil
}

// In returns the copies in the batch at a position, in order.
func (c *Copies) In(ctx context.Context, at document.Position) (found []Copy, _ error) {
	batch := placeOf(at)
	// The batch may begin in the last block that starts before it.
	first := sort.Search(len(c.index), func(i int) bool { return c.index[i].batch.compare(batch) >= 0 })
	for number := max(first-1, 0); number < len(c.index) && c.index[number].batch.compare(batch) <= 0; number++ {
		copies, err := c.block(ctx, number)
		if err != nil {
			return nil, err
		}
		start := sort.Search(len(copies), func(i int) bool { return copies[i].batch.compare(batch) >= 0 })
		end := sort.Search(len(copies), func(i int) bool { return copies[i].batch.compare(batch) > 0 })
		found = append(found, copies[start:max(start, end)]...)
	}
	return found, nil
}

// keptInOrder returns a function that maps a document to the one that was kept in its place, or to itself if it is no
// copy. Call it with ascending documents.
func (c *Copies) keptInOrder(ctx context.Context) func(uint32) (uint32, error) {
	var copies []Copy
	next := 0 // the block after those
	return func(document uint32) (_ uint32, err error) {
		if next < len(c.index) && c.index[next].document <= document {
			next = sort.Search(len(c.index), func(i int) bool { return c.index[i].document > document })
			copies, err = c.readBlock(ctx, max(next-1, 0))
		}
		for len(copies) > 0 && copies[0].document < document {
			copies = copies[1:]
		}
		if len(copies) == 0 || copies[0].document != document {
			return document, err
		} else if copies[0].kept >= document {
			return 0, c.file.damaged()
		}
		return copies[0].kept, nil
	}
}

func (c *Copies) block(ctx context.Context, number int) ([]Copy, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.recent, func(b cachedBlock) bool { return b.number == number }); i >= 0 {
		return c.recent[i].copies, nil
	}
	copies, err := c.readBlock(ctx, number)
	if err == nil {
		c.recent = append(c.recent[max(len(c.recent)-cachedBlocks+1, 0):], cachedBlock{number, copies})
	}
	return copies, err
}

func (c *Copies) readBlock(ctx context.Context, number int) (copies []Copy, _ error) {
	end := c.file.second
	if number+1 < len(c.index) {
		end = c.index[number+1].offset
	}
	for data, err := range c.file.blocks(ctx, c.index[number].offset, end) {
		if err != nil {
			return nil, err
		}
		const usualRecordBytes = 16
		copies = slices.Grow(copies, len(data)/usualRecordBytes)
		for d := (decoder{data: slices.Clone(data)}); d.hasMore(); {
			next := Copy{document: uint32(d.number()), kept: uint32(d.number()), batch: d.place()}
			next.Index, next.OtherLabels, next.KeptID = int(d.number()), d.number()&1 != 0, view.String(d.bytes())
			if d.malformed {
				return nil, c.file.damaged()
			}
			copies = append(copies, next)
		}
	}
	return copies, nil
}
