package input

import (
	"cmp"
	"iter"
	"math"
	"sort"

	"github.com/corpuspack/corpuspack/document"
)

// A KeptFunc returns what is left of a batch once a job's later steps have skipped its bad records.
type KeptFunc func(*document.Batch) (*document.Batch, error)

// upToLimit ends the blocks after [Options].Limit documents. It has to decode them, since only that tells a document from a bad record.
func (s Split) upToLimit(blocks iter.Seq2[*Block, error], kept KeptFunc) iter.Seq2[*Block, error] {
	if s.options.Limit == 0 {
		return blocks
	}
	return func(yield func(*Block, error) bool) {
		left := s.options.Limit
		for block, err := range blocks {
			var count int64
			if err == nil {
				block.decoded, count, err = block.firstKept(left, kept)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			left -= count
			if left == 0 {
				block.position.Last = true
			}
			if !yield(block, nil) || left == 0 {
				return
			}
		}
	}
}

// firstKept decodes the shortest start of the block that has so many documents to keep, or else all of it.
// It also returns how many it has.
func (b *Block) firstKept(wanted int64, kept KeptFunc) (*document.Batch, int64, error) {
	decode := func(documents int64) (*document.Batch, int64, error) {
		batch, err := b.firstDocuments(documents)
		left := batch
		if err == nil && kept != nil {
			left, err = kept(batch)
		}
		if err != nil {
			return nil, 0, err
		}
		return batch, int64(left.Len()), nil
	}
	most := len(b.records)
	if b.stored != nil {
		most = b.stored.Len()
	}
	batch, count, err := decode(wanted)
	if err != nil || count == wanted || wanted >= int64(most) {
		return batch, count, err
	}
	if batch, count, err = decode(math.MaxInt64); err != nil || count < wanted {
		return batch, count, err
	}
	enough := sort.Search(most, func(documents int) bool {
		_, count, failure := decode(int64(documents))
		err = cmp.Or(err, failure)
		return count >= wanted
	})
	if err != nil {
		return nil, 0, err
	}
	return decode(int64(enough))
}
