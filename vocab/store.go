package vocab

import (
	"math/bits"
	"slices"

	"github.com/corpuspack/corpuspack/internal/hugepage"
)

// A StringStore gives each distinct string an index, and finds strings by
// their spaCy ids. Two strings with one id keep separate indexes.
// A store that is no longer added to may be shared between goroutines.
// Make one with [NewStringStore].
type StringStore struct {
	lexemes *Lexemes
	// slots is an open-addressed table, at most half full. A slot's low bits are an index. Those that no index needs
	// are bits of the id, so that a search reads few other lexemes. Zero marks a free slot, so the empty string is never in it.
	slots []uint32
}

// NewStringStore returns a store that holds only the empty string, at index 0.
func NewStringStore() *StringStore {
	return &StringStore{lexemes: NewLexemes(0), slots: make([]uint32, 1<<10)}
}

// Lexemes returns the store's table, which the caller must not append to.
func (s *StringStore) Lexemes() *Lexemes { return s.lexemes }

// Add returns the index of a string, copying it into the store if it is new.
func (s *StringStore) Add(text string) uint32 { return s.AddLexeme(NewLexeme(text)) }

// AddLexeme is [StringStore.Add] for a string whose id is already known.
func (s *StringStore) AddLexeme(l Lexeme) uint32 {
	if l.Text == "" {
		return 0
	}
	slot := s.slotOf(l)
	if s.slots[slot] != 0 {
		return s.indexIn(slot)
	}
	index := s.lexemes.Append(l)
	s.slots[slot] = s.tag(l.ID) | index
	if 2*s.lexemes.Len() > len(s.slots) {
		s.slots = hugepage.Make[uint32](2 * len(s.slots))
		s.fillSlots()
	}
	return index
}

// AddSymbols adds spaCy's reserved symbols, which its files use without listing.
func (s *StringStore) AddSymbols() {
	for _, name := range symbols {
		s.Add(name)
	}
}

// Find returns the index of the first string added that has this id.
func (s *StringStore) Find(id uint64) (index uint32, found bool) {
	if id == 0 {
		return 0, true
	}
	for slot := s.home(id); s.slots[slot] != 0; slot = s.following(slot) {
		if index := s.indexIn(slot); s.hasTag(slot, id) && s.lexemes.ID(index) == id {
			return index, true
		}
	}
	return 0, false
}

// AddAll adds every lexeme of a table, and returns their indexes.
func (s *StringStore) AddAll(lexemes *Lexemes) []uint32 {
	indexes := s.IndexAll(lexemes)
	for i, index := range indexes {
		if index == 0 {
			indexes[i] = s.AddLexeme(lexemes.At(uint32(i)))
		}
	}
	return indexes
}

// IndexAll returns the index of each lexeme of a table, or 0 for one that is not here.
func (s *StringStore) IndexAll(lexemes *Lexemes) []uint32 {
	indexes := make([]uint32, lexemes.Len())
	var ids [lookUpGroup]uint64
	for first := 0; first < len(indexes); first += lookUpGroup {
		found := indexes[first:min(first+lookUpGroup, len(indexes))]
		for i := range found {
			ids[i] = lexemes.ID(uint32(first + i))
		}
		s.touchAll(ids[:len(found)])
		for i := range found {
			found[i], _ = s.Index(lexemes.At(uint32(first + i)))
		}
	}
	return indexes
}

// AddTexts adds some strings, faster than one at a time, and appends their indexes.
func (s *StringStore) AddTexts(indexes []uint32, texts []string) []uint32 {
	var ids [lookUpGroup]uint64
	for some := range slices.Chunk(texts, lookUpGroup) {
		for i, text := range some {
			ids[i] = ID(text)
		}
		s.touchAll(ids[:len(some)])
		for i, text := range some {
			indexes = append(indexes, s.AddLexeme(Lexeme{text, ids[i]}))
		}
	}
	return indexes
}

const lookUpGroup = 64

// touchAll brings what the look-ups of some ids will need into the processor's cache. A look-up is three reads from memory, each
// waiting for the last. In a short loop for each, the processor has the reads of many lexemes under way at once.
func (s *StringStore) touchAll(ids []uint64) {
	var likely [lookUpGroup]uint32
	for i, id := range ids {
		likely[i] = s.slots[s.home(id)] // only to fetch the slot
	}
	for i, id := range ids {
		slot := s.home(id)
		for s.slots[slot] != 0 && !s.hasTag(slot, id) {
			slot = s.following(slot)
		}
		likely[i] = s.indexIn(slot)
	}
	s.lexemes.touchAll(likely[:len(ids)])
}

// Index returns the index of a lexeme, if it has been added.
func (s *StringStore) Index(l Lexeme) (index uint32, found bool) {
	index = s.indexIn(s.slotOf(l))
	return index, index != 0 || l.Text == ""
}

// slotOf returns the slot that holds a lexeme, or the free one where it belongs.
func (s *StringStore) slotOf(l Lexeme) int {
	slot := s.home(l.ID)
	for ; s.slots[slot] != 0; slot = s.following(slot) {
		if index := s.indexIn(slot); s.hasTag(slot, l.ID) && s.lexemes.ID(index) == l.ID && s.lexemes.Text(index) == l.Text {
			break
		}
	}
	return slot
}

// home returns the first slot to try for an id. It mixes the id again, since the symbols' ids are consecutive.
func (s *StringStore) home(id uint64) int {
	slot, _ := bits.Mul64(id*0x9E3779B97F4A7C15, uint64(len(s.slots)))
	return int(slot)
}

func (s *StringStore) indexBits() uint32 { return uint32(len(s.slots) - 1) }

func (s *StringStore) indexIn(slot int) uint32 { return s.slots[slot] & s.indexBits() }

func (s *StringStore) tag(id uint64) uint32 { return uint32(id) &^ s.indexBits() }

func (s *StringStore) hasTag(slot int, id uint64) bool {
	return s.slots[slot]&^s.indexBits() == s.tag(id)
}

func (s *StringStore) following(slot int) int { return (slot + 1) & (len(s.slots) - 1) }

// fillSlots enters every lexeme in an empty table of slots.
func (s *StringStore) fillSlots() {
	for index := uint32(1); int(index) < s.lexemes.Len(); index++ {
		slot := s.home(s.lexemes.ID(index))
		for s.slots[slot] != 0 {
			slot = s.following(slot)
		}
		s.slots[slot] = s.tag(s.lexemes.ID(index)) | index
	}
}
