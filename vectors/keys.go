package vectors

import (
	"encoding/binary"
	"math/bits"
	"runtime"
	"slices"

	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// A keyIndex holds a table's keys in three flat arrays, which a native file stores
// as they are. Such a file is not read on opening, so nothing here trusts them.
type keyIndex struct {
	entries []keyEntry // in the order added
	slots   []uint32   // open addressing, at most half full: an entry's index plus 1, or 0
	text    []byte     // each key's length as a uvarint, and its bytes; only ever appended to
}

type keyEntry struct {
	id   uint64
	row  uint32
	text uint32 // an offset; 0 if only the id is known
}

func newKeyIndex() keyIndex { return keyIndex{slots: make([]uint32, 16), text: []byte{0}} }

// mix spreads ids evenly, since those of spaCy's symbols are consecutive.
func mix(id uint64) uint64 { return id * 0x9E3779B97F4A7C15 }

func (k *keyIndex) home(id uint64) int {
	slot, _ := bits.Mul64(mix(id), uint64(len(k.slots)))
	return int(slot)
}

// find returns the entry of an id, or nil and the slot where it belongs.
func (k *keyIndex) find(id uint64) (entry *keyEntry, slot int) {
	slot = k.home(id)
	for range k.slots {
		index := uint(k.slots[slot] - 1)
		if index >= uint(len(k.entries)) {
			break
		}
		if k.entries[index].id == id {
			return &k.entries[index], slot
		}
		slot++
		if slot == len(k.slots) {
			slot = 0
		}
	}
	return nil, slot
}

// findAll calls use with the entry, or nil, of each of count ids. A look-up is two
// reads that wait on memory, and short loops beforehand let those of many ids overlap.
func (k *keyIndex) findAll(count int, idOf func(uint32) uint64, use func(uint32, *keyEntry)) {
	const group = 128
	var ids [group]uint64
	var indexes [group]uint32
	var touched uint32
	for first := 0; first < count; first += group {
		size := min(group, count-first)
		for i := range size {
			ids[i] = idOf(uint32(first + i))
			indexes[i] = k.slots[k.home(ids[i])]
		}
		for _, index := range indexes[:size] {
			if uint(index-1) < uint(len(k.entries)) {
				touched += k.entries[index-1].row
			}
		}
		for i, id := range ids[:size] {
			entry, _ := k.find(id)
			use(uint32(first+i), entry)
		}
	}
	runtime.KeepAlive(touched)
}

// put gives a key a row, whether it is new or not.
func (k *keyIndex) put(key vocab.Lexeme, row int) {
	entry, slot := k.find(key.ID)
	if entry == nil {
		k.entries = append(k.entries, keyEntry{id: key.ID})
		k.slots[slot] = uint32(len(k.entries))
		entry = &k.entries[len(k.entries)-1]
		if 2*len(k.entries) > len(k.slots) {
			k.fillSlots()
		}
	}
	entry.row = uint32(row)
	k.name(entry, key.Text)
}

// fillSlots makes the slots anew. Their number depends only on that of the entries.
func (k *keyIndex) fillSlots() (distinct bool) {
	k.slots = make([]uint32, max(16, 1<<bits.Len(uint(max(2*len(k.entries)-1, 0)))))
	for i := range k.entries {
		repeat, slot := k.find(k.entries[i].id)
		if repeat != nil {
			return false
		}
		k.slots[slot] = uint32(i + 1)
	}
	return true
}

func (k *keyIndex) name(entry *keyEntry, text string) {
	if entry.text == 0 && text != "" {
		entry.text = uint32(len(k.text))
		k.text = append(binary.AppendUvarint(k.text, uint64(len(text))), text...)
	}
}

func (k *keyIndex) key(entry keyEntry) vocab.Lexeme {
	stored := k.text[min(uint(entry.text), uint(len(k.text))):]
	length, header := binary.Uvarint(stored)
	if header <= 0 || length > uint64(len(stored)-header) {
		return vocab.Lexeme{ID: entry.id}
	}
	return vocab.Lexeme{Text: view.String(stored[header:][:length]), ID: entry.id}
}

func (k keyIndex) clone() keyIndex {
	return keyIndex{slices.Clone(k.entries), slices.Clone(k.slots), slices.Clone(k.text)}
}
