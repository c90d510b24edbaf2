package fasttext

import "math/bits"

// endOfLine is the word that ends every text.
const endOfLine = "</s>"

// A dictionary finds the rows of words and of the buckets that n-grams hash to.
type dictionary struct {
	words, labels []string
	labelCounts   []int64
	// entries has the index of each word by its hash. Labels follow the words. With it is the word's [head].
	entries table[uint64]
	// kept has the row of each bucket that has one, counted after the words. It is nil unless the model is pruned.
	kept *table[struct{}]
	// subwords has the rows of the commonest words, which come first, each followed by those of its n-grams.
	subwords    []int32
	subwordEnds []int32
}

// find returns the index of a word or a label, or -1.
func (d *dictionary) find(w *word) int32 {
	slot, start := w.first, head(w.text)
	for next := d.entries.start(w.hash) + 1; slot.value >= 0; next++ {
		if slot.key == w.hash && slot.extra == start && (len(w.text) < headBytes || d.text(slot.value) == w.text) {
			break
		}
		slot = *d.entries.at(next)
	}
	return slot.value
}

const headBytes = 8

// head returns a word's first bytes. No word has a zero byte, so those tell a short word from every other.
// That spares most look-ups two more waits on memory.
func head(word string) (bytes uint64) {
	for i := range min(len(word), headBytes) {
		bytes = bytes<<8 | uint64(word[i])
	}
	return bytes
}

func (d *dictionary) text(entry int32) string {
	if int(entry) < len(d.words) {
		return d.words[entry]
	}
	return d.labels[int(entry)-len(d.words)]
}

// bucketRow returns -1 for a bucket that pruning has removed.
func (d *dictionary) bucketRow(bucket uint32) int32 {
	if d.kept == nil {
		return int32(len(d.words)) + int32(bucket)
	}
	for i := d.kept.start(bucket); ; i++ {
		if slot := d.kept.at(i); slot.value < 0 {
			return -1
		} else if slot.key == bucket {
			return int32(len(d.words)) + slot.value
		}
	}
}

// A table is a hash table with linear probing. Go's map would hash each word a second time, and is slower to find that a key is absent.
type table[Extra any] struct {
	slots []slot[Extra]
	shift int
}

// A slot is free if its value is negative.
type slot[Extra any] struct {
	extra Extra
	key   uint32
	value int32
}

// newTable leaves over half of the slots free.
func newTable[Extra any](keys int) table[Extra] {
	size := bits.Len(uint(keys)) + 1
	t := table[Extra]{make([]slot[Extra], 1<<size), 64 - size}
	for i := range t.slots {
		t.slots[i].value = -1
	}
	return t
}

func (t *table[Extra]) start(key uint32) int { return int(uint64(key) * 0x9E3779B97F4A7C15 >> t.shift) }

func (t *table[Extra]) at(i int) *slot[Extra] { return &t.slots[i&(len(t.slots)-1)] }

// maxProbes is far more than chance gives. It keeps a file whose keys all collide from taking quadratic time.
const maxProbes = 1000

func (t *table[Extra]) add(key uint32, value int32, extra Extra) (ok bool) {
	first := t.start(key)
	for i := first; i < first+maxProbes; i++ {
		if t.at(i).value < 0 {
			*t.at(i) = slot[Extra]{extra, key, value}
			return true
		}
	}
	return false
}
