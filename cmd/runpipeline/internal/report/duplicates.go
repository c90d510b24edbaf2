package report

import (
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"slices"
	"unsafe"

	"github.com/corpuspack/corpuspack/dedup"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/extsort"
)

const (
	largestGroups = 10
	// groupTextLength is how many characters of a group's text are shown.
	groupTextLength = 120
	// keysPerRun take 6 MB in each worker.
	keysPerRun = 250_000
)

// duplicates are the documents whose text is that of an earlier one.
type duplicates struct {
	Copies, Texts int64 // Texts counts those that have copies
	Largest       []group
}

// A group is the documents that have one text. Its index, id and text are those of the first.
type group struct {
	Documents, Index int64
	ID, Text         text
	IsShown          bool

	first place
}

// A textKey says which text the document at a place has.
type textKey struct {
	key dedup.Key
	at  place
}

var textKeyFormat = extsort.Format[textKey]{
	Compare: func(a, b textKey) int {
		if a.key[0] != b.key[0] {
			return cmp.Compare(a.key[0], b.key[0])
		}
		return cmp.Or(cmp.Compare(a.key[1], b.key[1]), cmp.Compare(a.at, b.at))
	},
	Append: func(dst []byte, k textKey) []byte {
		dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, k.key[0]), k.key[1])
		return binary.AppendUvarint(dst, uint64(k.at))
	},
	Decode: func(d *extsort.Decoder) textKey {
		return textKey{dedup.Key{binary.LittleEndian.Uint64(d.Next(8)), binary.LittleEndian.Uint64(d.Next(8))}, place(d.Uvarint())}
	},
	Size: func(k textKey) int { return int(unsafe.Sizeof(k)) },
}

// sortKeys hands a worker's keys to the survey, if it has at least so many.
func (s *survey) sortKeys(f *findings, least int) (err error) {
	if len(f.textKeys) >= least {
		err = s.sortedKeys.AddAll(f.textKeys)
		f.textKeys = f.textKeys[:0]
	}
	return err
}

func countDuplicates(ctx context.Context, s *survey) (d duplicates, _ error) {
	largest := best[group]{most: largestGroups, order: func(a, b group) int {
		return cmp.Or(cmp.Compare(b.Documents, a.Documents), cmp.Compare(a.first, b.first))
	}}
	var open group
	var key dedup.Key
	closeGroup := func() {
		if open.Documents > 1 {
			d.Copies, d.Texts, open.Index = d.Copies+open.Documents-1, d.Texts+1, s.documents.number(open.first)
			largest.add(open)
		}
	}
	for next, err := range s.sortedKeys.Sorted(ctx) {
		if err != nil {
			return d, err
		}
		if open.Documents == 0 || next.key != key {
			closeGroup()
			open, key = group{first: next.at}, next.key
		}
		open.Documents++
	}
	closeGroup()
	d.Largest = largest.items
	return d, nil
}

// showTexts reads the shards of the largest groups again, each as far as it has to.
func (d duplicates) showTexts(shards []iter.Seq2[*document.Batch, error]) error {
	for shard, batches := range shards {
		at := place(shard) << placeBits
		isDue := func(g group) bool { return g.first >= at && g.first>>placeBits == place(shard) }
		if !slices.ContainsFunc(d.Largest, isDue) {
			continue
		}
		for doc, err := range document.Each(batches) {
			if err != nil {
				return err
			}
			if i := slices.IndexFunc(d.Largest, func(g group) bool { return g.first == at }); i >= 0 {
				g := &d.Largest[i]
				g.ID, g.Text, g.IsShown = showPhrase(doc.ID()), show(doc.Text(), groupTextLength, ""), true
			}
			if at++; !slices.ContainsFunc(d.Largest, isDue) {
				break
			}
		}
	}
	return nil
}
