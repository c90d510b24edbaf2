package dataset

import (
	"context"
	"hash/maphash"
	"io"
	"slices"

	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/spill"
	"github.com/corpuspack/corpuspack/internal/view"
)

// An entry of the index is 64 bits: the top of an id's hash, above the document's number in its run.
const (
	numberBits = 19
	runEntries = 1 << numberBits
	// pageEntries are read at once.
	pageEntries = 512
	entryBytes  = 8
)

var idSeed = maphash.MakeSeed()

// An idIndex finds documents by their ids. Its entries are sorted in runs of consecutive documents, and
// lie in a temporary file. Memory holds only the first of each page, so a look-up reads about one page for each run.
type idIndex struct {
	file spill.Buffer
	runs map[string][]idRun // by the shard's path
}

type idRun struct {
	first      int // the number of its first document
	entries    *io.SectionReader
	pageStarts []uint64
}

func idHash(id string) uint64 { return maphash.String(idSeed, id) &^ (runEntries - 1) }

// find returns the numbers of the documents whose ids have the same hash as this one, in order.
func (x *idIndex) find(ctx context.Context, s *OpenedShard, id string) (numbers []int, err error) {
	runs, indexed := x.runs[s.Path]
	if !indexed {
		if runs, err = x.add(ctx, s); err != nil {
			return nil, err
		}
	}
	hash := idHash(id)
	for i := 0; i < len(runs) && err == nil; i++ {
		numbers, err = runs[i].appendMatches(numbers, hash)
	}
	return numbers, err
}

func (x *idIndex) add(ctx context.Context, s *OpenedShard) (runs []idRun, _ error) {
	var entries []uint64
	endRun := func() error {
		run, err := x.writeRun(len(runs)*runEntries, entries)
		runs, entries = append(runs, run), entries[:0]
		return err
	}
	for batch, err := range s.Batches(ctx) {
		for i := 0; err == nil && i < batch.Len(); i++ {
			entries = append(entries, idHash(batch.Doc(i).ID())|uint64(len(entries)))
			if len(entries) == runEntries {
				err = endRun()
			}
		}
		if err != nil {
			return nil, err
		}
	}
	if len(entries) > 0 {
		if err := endRun(); err != nil {
			return nil, err
		}
	}
	if x.runs == nil {
		x.runs = map[string][]idRun{}
	}
	x.runs[s.Path] = runs
	return runs, nil
}

func (x *idIndex) writeRun(first int, entries []uint64) (run idRun, err error) {
	slices.Sort(entries)
	run.first = first
	for page := range slices.Chunk(entries, pageEntries) {
		run.pageStarts = append(run.pageStarts, page[0])
	}
	run.entries, err = format.Spill(&x.file, format.Bytes(view.Bytes(entries)))
	return run, err
}

func (r idRun) appendMatches(numbers []int, hash uint64) ([]int, error) {
	after, _ := slices.BinarySearch(r.pageStarts, hash)
	var buffer [pageEntries]uint64
	for page := max(after-1, 0); page < len(r.pageStarts) && r.pageStarts[page] <= hash|(runEntries-1); page++ {
		offset := int64(page) * pageEntries * entryBytes
		entries := buffer[:min(pageEntries, (r.entries.Size()-offset)/entryBytes)]
		if _, err := io.ReadFull(io.NewSectionReader(r.entries, offset, pageEntries*entryBytes), view.Bytes(entries)); err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if number := entry ^ hash; number < runEntries {
				numbers = append(numbers, r.first+int(number))
			}
		}
	}
	return numbers, nil
}

func (x *idIndex) close() {
	x.file.Close()
	x.runs = nil
}
