package huffman

import (
	"encoding/binary"
	"math/bits"
	"sort"

	"github.com/corpuspack/corpuspack/vocab"
)

// An entry of the id index is 48 bits: a document's number, below as much of
// the top of its id's hash as there is room for. A merge needs fewer bits of the
// hash, never more, so it does not have to read the ids.
func numberBits(documents int) int { return bits.Len(uint(documents)) }

func idEntry(hash uint64, n, documents int) uint64 {
	return hash>>(16+numberBits(documents))<<numberBits(documents) | uint64(n)
}

// idHash returns the hash of a document's id. It mixes spaCy's, since spaCy's ids for its symbols are small numbers.
func idHash(id string) uint64 { return vocab.ID(id) * 0x9E3779B97F4A7C15 }

// idAt returns an entry of the id index, with its part of the hash at the top of a word.
func (f *File) idAt(i int) (hash uint64, n int) {
	var entry [8]byte
	copy(entry[:], f.ids[i*idEntrySize:][:idEntrySize])
	value, low := binary.LittleEndian.Uint64(entry[:]), numberBits(f.Len())
	return value >> low << (low + 16), int(value & (1<<low - 1))
}

// Find returns the numbers of the documents that have an id, in order.
func (f *File) Find(p *Packer, id string) (numbers []int, err error) {
	wanted := idEntry(idHash(id), 0, f.Len()) << 16
	first := sort.Search(f.Len(), func(i int) bool {
		hash, _ := f.idAt(i)
		return hash >= wanted
	})
	for i := first; i < f.Len(); i++ {
		hash, n := f.idAt(i)
		if hash != wanted {
			break
		}
		record, err := f.record(p, n, &readAhead{})
		if err != nil {
			return nil, err
		}
		if string(readBytes(nil, new(bitReader).reset(record), p.decoders()[idModel])) == id {
			numbers = append(numbers, n)
		}
	}
	return numbers, nil
}
