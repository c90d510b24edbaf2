package dedup

import (
	"fmt"
	"iter"

	"github.com/cespare/xxhash/v2"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/figure"
)

const (
	// overlapWords is the length of the n-grams that an index holds.
	overlapWords = 12
	// maxIndexEntries take about 1.2 GB.
	maxIndexEntries = 50_000_000
)

// An Index holds texts that a corpus must not overlap, such as a test set, as the hashes of their normalized 12-grams.
// It takes about 30 bytes for each word. The zero value is empty. Once it is no longer added to, it may be shared between goroutines.
type Index struct {
	texts int
	// These give the first text that has a hash: of a 12-gram, or of all of a text that has none.
	ngrams, short map[uint64]uint32
}

// An Overlap is what a document has in common with a text of an [Index].
type Overlap struct {
	// Text is its number from 0, in the order in which the texts were added.
	Text int
	// IsWhole means that both are too short for a 12-gram, and are the same after normalizing.
	IsWhole bool
}

// Add enters the texts of a batch. It fails once the index has over 50 million different 12-grams and short texts.
func (x *Index) Add(t Tokenizer, batch *document.Batch) error {
	if x.ngrams == nil {
		x.ngrams, x.short = map[uint64]uint32{}, map[uint64]uint32{}
	}
	for i, w := range wordsOf(t, batch) {
		if w.len() < overlapWords {
			x.enter(x.short, wholeHash(w, batch.Doc(i)))
		}
		for first := range w.ngrams(overlapWords) {
			x.enter(x.ngrams, w.hash(first, overlapWords))
		}
		if x.texts++; len(x.ngrams)+len(x.short) > maxIndexEntries {
			return fmt.Errorf("the texts have over %s different 12-grams, which is the limit, since they are held in memory", figure.Number(maxIndexEntries))
		}
	}
	return nil
}

func (x *Index) enter(hashes map[uint64]uint32, hash uint64) {
	if _, known := hashes[hash]; !known {
		hashes[hash] = uint32(x.texts)
	}
}

// wholeHash takes a text without words as it is, since all such texts would otherwise be the same.
func wholeHash(w *words, doc document.Doc) uint64 {
	if w.len() == 0 {
		return xxhash.Sum64String(doc.Text())
	}
	return w.hash(0, w.len())
}

// Overlaps yields the index of each document of a batch that overlaps a text. It gives the first text that has the document's first shared 12-gram.
func (x *Index) Overlaps(t Tokenizer, batch *document.Batch) iter.Seq2[int, Overlap] {
	return func(yield func(int, Overlap) bool) {
		for i, w := range wordsOf(t, batch) {
			var text uint32
			var found bool
			isWhole := w.len() < overlapWords
			if isWhole {
				text, found = x.short[wholeHash(w, batch.Doc(i))]
			}
			for first := 0; first < w.ngrams(overlapWords) && !found; first++ {
				text, found = x.ngrams[w.hash(first, overlapWords)]
			}
			if found && !yield(i, Overlap{int(text), isWhole}) {
				return
			}
		}
	}
}
