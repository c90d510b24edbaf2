package dedup

import (
	"fmt"
	"iter"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/figure"
)

const (
	// overlapWords is the length of the n-grams that an index holds.
	overlapWords = 12
	// A shorter text is looked for inside documents if it has so many words. One of fewer, such as "yes", would be in most.
	leastQuotedWords = 5
	// maxIndexEntries take about 1.2 GB.
	maxIndexEntries = 50_000_000
)

// An Index holds texts that a corpus must not overlap, such as a test set, as the hashes of their normalized 12-grams.
// It takes about 30 bytes for each word. The zero value is empty. Once it is no longer added to, it may be shared between goroutines.
type Index struct {
	texts int
	// These map a hash to the first text that has it. The hash is of a 12-gram, or of a whole text that is too short for
	// one.
	ngrams, short map[uint64]uint32
	// lengths maps the hash of a short text's first leastQuotedWords to a set of bits: bit n means that such a text has n
	// words.
	lengths map[uint64]uint16
}

// An Overlap is what a document has in common with a text of an [Index].
type Overlap struct {
	// Text is its number from 0, in the order in which the texts were added.
	Text int
	// IsWhole means that the text is too short for a 12-gram, and the document has all of it. If the text has
	// under five words, the document has nothing else.
	IsWhole bool
}

// Add enters the texts of a batch. It fails once the index has over 50 million different 12-grams and short texts.
func (x *Index) Add(t Tokenizer, batch *document.Batch) error {
	if x.ngrams == nil {
		x.ngrams, x.short, x.lengths = map[uint64]uint32{}, map[uint64]uint32{}, map[uint64]uint16{}
	}
	for i, w := range wordsOf(t, batch) {
		if w.len() < overlapWords {
			x.enter(x.short, wholeHash(w, batch.Doc(i)))
			if w.len() >= leastQuotedWords {
				x.lengths[w.hash(0, leastQuotedWords)] |= 1 << w.len()
			}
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

// wholeHash hashes all the words of a document. For one without words it hashes the raw text, since all such documents
// would otherwise be the same.
func wholeHash(w *words, doc document.Doc) uint64 {
	if w.len() == 0 {
		return xxhash.Sum64String(doc.Text())
	}
	return w.hash(0, w.len())
}

// Overlaps yields the index of each document of a batch that overlaps a text. It gives the first text that has
// the document's first shared 12-gram, or else the first short text in the document.
func (x *Index) Overlaps(t Tokenizer, batch *document.Batch) iter.Seq2[int, Overlap] {
	return func(yield func(int, Overlap) bool) {
		for i, w := range wordsOf(t, batch) {
			var text uint32
			var found bool
			for first := 0; first < w.ngrams(overlapWords) && !found; first++ {
				text, found = x.ngrams[w.hash(first, overlapWords)]
			}
			isWhole := !found
			if isWhole {
				text, found = x.findShort(w, batch.Doc(i))
			}
			if found && !yield(i, Overlap{int(text), isWhole}) {
				return
			}
		}
	}
}

func (x *Index) findShort(w *words, doc document.Doc) (text uint32, found bool) {
	if w.len() < leastQuotedWords {
		text, found = x.short[wholeHash(w, doc)]
	}
	for first := 0; first < w.ngrams(leastQuotedWords) && len(x.lengths) > 0 && !found; first++ {
		for lengths := x.lengths[w.hash(first, leastQuotedWords)]; lengths != 0 && !found; lengths &= lengths - 1 {
			if length := bits.TrailingZeros16(lengths); first+length <= w.len() {
				text, found = x.short[w.hash(first, length)]
			}
		}
	}
	return text, found
}
