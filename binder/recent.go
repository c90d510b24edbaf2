package binder

import (
	"math/bits"
	"runtime"

	"github.com/corpuspack/corpuspack/vocab"
)

// A recentString has all that a token needs of its string in half a cache line,
// where the file's tables would take four reads from memory.
type recentString struct {
	id      uint64
	inFile  uint32   // its index among the file's strings
	inBatch uint32   // its index in the open batch, or 0 if it has none yet
	short   [15]byte // its text and a space, if they fit
	length  uint8    // of that text, or 0
}

// recentStrings is a cache of a file's strings by their ids. An id has a pair of slots, which share a cache line.
type recentStrings struct {
	pairs    [][2]recentString
	strings  *vocab.StringStore
	hasNorms bool // they have been added to the strings

	used     vocab.Selection // of the open batch
	numbered []uint32        // the pairs that have an index in the open batch
}

const mostRecentPairs = 1 << 16

// newRecentStrings starts with as many of the strings as fit. Entering them in order reads no memory at random, as finding them would.
func newRecentStrings(strings *vocab.StringStore) *recentStrings {
	lexemes := strings.Lexemes()
	r := &recentStrings{pairs: make([][2]recentString, min(1<<bits.Len(uint(lexemes.Len())), mostRecentPairs)), strings: strings}
	for index := uint32(min(lexemes.Len(), 2*len(r.pairs)) - 1); index > 0; index-- { // backwards, since the first string with an id counts
		r.enter(index)
	}
	return r
}

func (r *recentStrings) pairOf(id uint64) uint32 { return uint32(id) & uint32(len(r.pairs)-1) }

// startBatch forgets the indexes of the last batch.
func (r *recentStrings) startBatch() {
	for _, pair := range r.numbered {
		r.pairs[pair][0].inBatch, r.pairs[pair][1].inBatch = 0, 0
	}
	r.numbered = r.numbered[:0]
	r.used.Reset(r.strings.Lexemes())
}

// touch reads the slots of every so many ids, so that they come from memory together and not in turn.
func (r *recentStrings) touch(ids []uint64, step int) {
	var sum uint32
	for i := 0; i < len(ids); i += step {
		sum += r.pairs[r.pairOf(ids[i])][0].inFile
	}
	runtime.KeepAlive(sum)
}

// find returns nil unless the id is among the file's strings, or the norms that spaCy would add to them. The result is valid until the next.
func (r *recentStrings) find(id uint64) *recentString {
	if slot := &r.pairs[r.pairOf(id)][0]; slot.id == id {
		return slot
	}
	return r.findUncommon(id)
}

func (r *recentStrings) findUncommon(id uint64) *recentString {
	if pair := &r.pairs[r.pairOf(id)]; pair[1].id == id {
		pair[0], pair[1] = pair[1], pair[0]
		return &pair[0]
	}
	index, found := r.strings.Find(id)
	if !found && !r.hasNorms {
		r.hasNorms = true
		r.strings.AddNorms()
		r.used.Extend()
		index, found = r.strings.Find(id)
	}
	if !found {
		return nil
	}
	return r.enter(index)
}

func (r *recentStrings) enter(index uint32) *recentString {
	lexeme := r.strings.Lexemes().At(index)
	pair := &r.pairs[r.pairOf(lexeme.ID)]
	if pair[0].id != lexeme.ID {
		pair[1] = pair[0]
	}
	slot := &pair[0]
	*slot = recentString{id: lexeme.ID, inFile: index}
	if len(lexeme.Text) < len(slot.short) {
		slot.length = uint8(copy(slot.short[:], lexeme.Text))
		slot.short[slot.length] = ' '
	}
	return slot
}

// number returns a string's index in the open batch.
func (r *recentStrings) number(slot *recentString) uint32 {
	if slot.inBatch == 0 {
		r.addToBatch(slot)
	}
	return slot.inBatch
}

func (r *recentStrings) addToBatch(slot *recentString) {
	slot.inBatch = r.used.Select(slot.inFile)
	r.numbered = append(r.numbered, r.pairOf(slot.id))
}
