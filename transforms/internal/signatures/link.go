package signatures

import (
	"context"
	"math/bits"

	"github.com/corpuspack/corpuspack/dedup"
)

// A JoinFunc takes two documents that share a key.
type JoinFunc func(a, b uint32) error

// recentKeys links a new document at once if one of its keys has just been seen. That key is then not sorted again,
// so a text that is repeated very often neither takes long nor crowds one worker. The zero value is ready.
type recentKeys struct {
	slots [1 << 14]struct {
		key      dedup.Key
		document uint32
		isUsed   bool
	}
	last dedup.Link
}

// filter returns a function that gives each key of a new document to either join or sort.
func (r *recentKeys) filter(join JoinFunc, sort func(dedup.Key, uint32) error) func(dedup.Key, uint32) error {
	return func(key dedup.Key, document uint32) error {
		slot := &r.slots[key[1]%uint64(len(r.slots))]
		if !slot.isUsed || slot.key != key {
			slot.key, slot.document, slot.isUsed = key, document, true
			return sort(key, document)
		}
		if link := (dedup.Link{Copy: document, Earlier: slot.document}); link != r.last { // the same text shares every band
			r.last = link
			return join(link.Copy, link.Earlier)
		}
		return nil
	}
}

// joinNew gives join the linker's links whose copy is document firstNew or later. Earlier documents are stored already,
// and are never dropped.
func joinNew(ctx context.Context, linker *dedup.Linker, firstNew uint32, join JoinFunc) error {
	for link, err := range linker.Links(ctx) {
		if err == nil && link.Copy >= firstNew {
			err = join(link.Copy, link.Earlier)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// LinkHere finds all the links in this process, by sorting the keys on disk.
func (s *Search) LinkHere(ctx context.Context, join JoinFunc) error {
	linker := dedup.NewLinker(scratchFolder(s.Folder))
	defer linker.Close()
	addNew, addOld := linker.Add, linker.Add
	if s.FirstNew > 0 {
		// Most of the folder's keys are in no new document. They are only read, and not sorted.
		newKeys := newKeyFilter(int64(s.Documents-s.FirstNew) * int64(s.KeysPerDocument))
		addNew = func(key dedup.Key, document uint32) error {
			newKeys.add(key)
			return linker.Add(key, document)
		}
		addOld = func(key dedup.Key, document uint32) error {
			if !newKeys.mayHave(key) {
				return nil
			}
			return linker.Add(key, document)
		}
	}
	eachKey := func(sources []Source, use func(dedup.Key, uint32) error) (err error) {
		for i := 0; i < len(sources) && err == nil; i++ {
			err = sources[i].EachKey(ctx, s.Folder, use)
		}
		return err
	}
	if err := eachKey(s.Sources[s.FirstSplit:], new(recentKeys).filter(join, addNew)); err != nil {
		return err
	}
	if err := eachKey(s.Sources[:s.FirstSplit], addOld); err != nil {
		return err
	}
	return joinNew(ctx, linker, s.FirstNew, join)
}

// A keyFilter is a Bloom filter with one bit for each key, of up to 32 MB.
type keyFilter []uint64

func newKeyFilter(keys int64) keyFilter { return make(keyFilter, 1<<min(bits.Len64(uint64(keys)), 22)) }

func (f keyFilter) word(key dedup.Key) *uint64 { return &f[key[0]&uint64(len(f)-1)] }

func (f keyFilter) add(key dedup.Key) { *f.word(key) |= 1 << (key[1] % 64) }

func (f keyFilter) mayHave(key dedup.Key) bool { return *f.word(key)>>(key[1]%64)&1 != 0 }
