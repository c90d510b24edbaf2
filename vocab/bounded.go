package vocab

// bytesPerWord turns a bound on words into one on their text, so that a few
// huge words cannot fill memory either.
const bytesPerWord = 32

// A BoundedStore is a store of the words met so far that does not grow with the
// corpus. Words added before [BoundedStore.Pin] are kept for good, and the rest until
// [BoundedStore.Trim] finds too many. It serves one goroutine at a time.
type BoundedStore struct {
	*StringStore
	limit  int
	pinned int
}

// NewBoundedStore returns a store that keeps up to limit words besides the pinned ones.
func NewBoundedStore(limit int) *BoundedStore {
	return &BoundedStore{StringStore: NewStringStore(), limit: limit, pinned: 1}
}

// Pin makes the present words and their indexes permanent.
func (s *BoundedStore) Pin() { s.pinned = s.lexemes.Len() }

// IsFull reports whether the words that are not pinned are over the limit.
func (s *BoundedStore) IsFull() bool {
	return s.lexemes.Len()-s.pinned > s.limit || s.lexemes.bytesFrom(s.pinned) > s.limit*bytesPerWord
}

// Trim forgets every word that is not pinned, if they are over the limit, and
// reports whether it did. Nothing else invalidates an index, so the owner calls
// it when it holds none.
func (s *BoundedStore) Trim() bool {
	if !s.IsFull() {
		return false
	}
	s.lexemes.truncate(s.pinned)
	clear(s.slots)
	s.fillSlots()
	return true
}
