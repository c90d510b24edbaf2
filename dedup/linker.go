package dedup

import (
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/corpuspack/corpuspack/internal/extsort"
)

// A Link says that a document is a copy of an earlier one. Documents are numbered in input order, below [MaxDocuments].
type Link struct{ Copy, Earlier uint32 }

// entriesPerRun take 72 MB, and as much again while they are sorted.
const entriesPerRun = 3_000_000

// An entry says that a document has a key.
type entry struct {
	high, low uint64
	document  uint32
}

func compareEntries(a, b entry) int {
	switch {
	case a.high != b.high:
		_, isLess := bits.Sub64(a.high, b.high, 0) // a branch would be guessed wrong half the time
		return 1 - 2*int(isLess)
	case a.low != b.low:
		return cmp.Compare(a.low, b.low)
	default:
		return cmp.Compare(a.document, b.document)
	}
}

var entryFormat = extsort.Format[entry]{
	Compare: compareEntries,
	Append: func(dst []byte, e entry) []byte {
		dst = binary.LittleEndian.AppendUint64(dst, e.high)
		dst = binary.LittleEndian.AppendUint64(dst, e.low)
		return binary.LittleEndian.AppendUint32(dst, e.document)
	},
	Decode: func(d *extsort.Decoder) entry {
		data := d.Next(20)
		return entry{binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[8:]), binary.LittleEndian.Uint32(data[16:])}
	},
	Size: func(e entry) int { return int(unsafe.Sizeof(e)) },
}

// A Linker takes the keys of documents in any order, and finds those that are shared. It holds
// up to 150 MB, and needs 20 bytes of temporary space for each key. It serves one goroutine. Close it when done.
type Linker struct {
	sorter       *extsort.Sorter[entry]
	held, sorted []entry
	runLength    int
}

// NewLinker returns an empty Linker. Its temporary file goes in a folder, or if that is "", in the system's.
func NewLinker(folder string) *Linker {
	return &Linker{sorter: extsort.New(entryFormat, 0, folder), runLength: entriesPerRun}
}

// Close removes the temporary file.
func (l *Linker) Close() { l.sorter.Close() }

// Add enters one key of a document.
func (l *Linker) Add(key Key, document uint32) error {
	if len(l.held) == cap(l.held) {
		l.held = slices.Grow(l.held, min(max(3*len(l.held), 1024), l.runLength-len(l.held)))
	}
	if l.held = append(l.held, entry{key[0], key[1], document}); len(l.held) < l.runLength {
		return nil
	}
	return l.sorter.AddAll(l.takeSorted())
}

// takeSorted returns the held entries in order, and forgets them. It distributes them into buckets by their first bits,
// which are evenly spread, and then sorts each small bucket.
func (l *Linker) takeSorted() []entry {
	prefixBits := bits.Len(uint(len(l.held) / 16))
	ends := make([]int32, 1<<prefixBits+1)
	for _, e := range l.held {
		ends[e.high>>(64-prefixBits)+1]++
	}
	for prefix := 1; prefix < len(ends); prefix++ {
		ends[prefix] += ends[prefix-1]
	}
	l.sorted = slices.Grow(l.sorted[:0], len(l.held))[:len(l.held)]
	for _, e := range l.held {
		next := &ends[e.high>>(64-prefixBits)]
		l.sorted[*next] = e
		*next++
	}
	start := int32(0)
	for _, end := range ends {
		slices.SortFunc(l.sorted[start:end], compareEntries)
		start = end
	}
	l.held = l.held[:0]
	return l.sorted
}

// Links yields a link from each document that has a key to the earliest that has it. It can be called
// once, after the last key has been added. An error ends the sequence.
func (l *Linker) Links(ctx context.Context) iter.Seq2[Link, error] {
	return func(yield func(Link, error) bool) {
		err := l.sorter.AddAll(l.takeSorted())
		l.held, l.sorted = nil, nil
		if err != nil {
			yield(Link{}, err)
			return
		}
		var earliest entry
		isFirst := true
		for e, err := range l.sorter.Sorted(ctx) {
			switch {
			case err != nil:
				yield(Link{}, err)
				return
			case isFirst || e.high != earliest.high || e.low != earliest.low:
				earliest, isFirst = e, false
			case e.document != earliest.document && !yield(Link{e.document, earliest.document}, nil):
				return
			}
		}
	}
}
