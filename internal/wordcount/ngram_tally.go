package wordcount

import (
	"context"
	"hash/maphash"
	"iter"
	"math/bits"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/extsort"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// An ngramTally counts n-grams as word numbers, in a hash table of fixed size. When that is full, even
// in the middle of a document, it writes them to a temporary file as a sorted run, and starts again.
type ngramTally struct {
	n, memory int
	documents int64 // seen so far

	strings *vocab.StringStore
	seed    maphash.Seed
	slots   []uint32 // 0, or an entry's index plus one
	entries []ngramEntry
	words   []uint32 // n for each entry, as indexes in strings

	runs *extsort.Sorter[counted]
}

type ngramEntry struct{ count, documents, first, last int64 }

func newNGramTally(n, memory int) *ngramTally {
	const bytesPerEntry = 32 + 8 // with its slots
	capacity := max(memory/(bytesPerEntry+4*n), 1)
	return &ngramTally{
		n: n, memory: memory, strings: vocab.NewStringStore(), seed: maphash.MakeSeed(),
		slots: make([]uint32, 1<<bits.Len(uint(2*capacity-1))), entries: make([]ngramEntry, 0, capacity), words: make([]uint32, 0, n*capacity),
		runs: extsort.New(countedFormat(byKey), 0, ""),
	}
}

func (t *ngramTally) close() { t.runs.Close() }

func (t *ngramTally) add(batch *document.Batch) error {
	tokens := batch.Tokens()
	indexes := make([]uint32, tokens.Lexemes.Len()) // in t.strings, or 0 if a word has not been looked up
	window := make([]uint32, t.n)
	for doc := range batch.Len() {
		t.documents++
		start, end := tokens.Bounds(doc)
		for ; start+t.n <= end; start++ {
			if t.isFull() {
				if err := t.flush(); err != nil {
					return err
				}
				clear(indexes)
			}
			for i, word := range tokens.Words[start : start+t.n] {
				if indexes[word] == 0 {
					indexes[word] = t.strings.AddLexeme(tokens.Lexemes.At(word))
				}
				window[i] = indexes[word]
			}
			e := t.find(window)
			e.count++
			if e.last != t.documents {
				e.documents++
				e.last = t.documents
			}
		}
	}
	return nil
}

func (t *ngramTally) isFull() bool {
	lexemes := t.strings.Lexemes()
	return len(t.entries) == cap(t.entries) || bytesPerWord*lexemes.Len()+2*lexemes.TextBytes() > t.memory
}

// find returns an n-gram's entry, which it adds if it is new.
func (t *ngramTally) find(window []uint32) *ngramEntry {
	for at := maphash.Bytes(t.seed, view.Bytes(window)); ; at++ {
		slot := &t.slots[at&uint64(len(t.slots)-1)]
		if *slot == 0 {
			t.entries, t.words = append(t.entries, ngramEntry{first: t.documents}), append(t.words, window...)
			*slot = uint32(len(t.entries))
		}
		if slices.Equal(t.wordsOf(*slot-1), window) {
			return &t.entries[*slot-1]
		}
	}
}

func (t *ngramTally) wordsOf(entry uint32) []uint32 { return t.words[int(entry)*t.n:][:t.n] }

// flush writes the entries as a run, and empties the table.
func (t *ngramTally) flush() error {
	sortedWords := t.renumberWords()
	err := t.runs.AddSorted(func(yield func(counted, error) bool) {
		var key []byte
		for _, entry := range t.sortEntries(len(sortedWords)) {
			key = key[:0]
			for _, word := range t.wordsOf(entry) {
				key = appendKey(key, sortedWords[word])
			}
			if e := t.entries[entry]; !yield(counted{view.String(key), e.count, e.documents, e.first, e.last}, nil) {
				return
			}
		}
	})
	t.strings, t.entries, t.words = vocab.NewStringStore(), t.entries[:0], t.words[:0]
	clear(t.slots)
	return err
}

// renumberWords returns the words in the order of their bytes, and changes the entries' word numbers to places in that list.
func (t *ngramTally) renumberWords() []string {
	lexemes := t.strings.Lexemes()
	order := sequence(lexemes.Len())
	slices.SortFunc(order, func(a, b uint32) int { return strings.Compare(lexemes.Text(a), lexemes.Text(b)) })
	sorted, places := make([]string, len(order)), make([]uint32, len(order))
	for place, index := range order {
		sorted[place], places[index] = lexemes.Text(index), uint32(place)
	}
	for i, index := range t.words {
		t.words[i] = places[index]
	}
	return sorted
}

// sortEntries returns their indexes in the order of their word numbers. It is a radix sort with a word for a digit.
func (t *ngramTally) sortEntries(wordTypes int) []uint32 {
	order, next := sequence(len(t.entries)), make([]uint32, len(t.entries))
	starts := make([]uint32, wordTypes+1)
	for column := t.n - 1; column >= 0; column-- {
		clear(starts)
		for i := column; i < len(t.words); i += t.n {
			starts[t.words[i]+1]++
		}
		for word := range wordTypes {
			starts[word+1] += starts[word]
		}
		for _, entry := range order {
			word := t.words[int(entry)*t.n+column]
			next[starts[word]] = entry
			starts[word]++
		}
		order, next = next, order
	}
	return order
}

func sequence(length int) []uint32 {
	numbers := make([]uint32, length)
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	return numbers
}

// sums yields each n-gram once, in the order of the keys. Nothing may be added afterwards. An error ends the sequence.
func (t *ngramTally) sums(ctx context.Context) iter.Seq2[counted, error] {
	return func(yield func(counted, error) bool) {
		if err := t.flush(); err != nil {
			yield(counted{}, err)
			return
		}
		t.slots, t.entries, t.words = nil, nil, nil
		var sum counted
		for c, err := range t.runs.Sorted(ctx) {
			if err != nil {
				yield(counted{}, err)
				return
			}
			if c.key == sum.key {
				if c.first == sum.last {
					c.documents--
				}
				sum.count, sum.documents, sum.last = sum.count+c.count, sum.documents+c.documents, c.last
				continue
			}
			if sum.count > 0 && !yield(sum, nil) {
				return
			}
			sum = c
		}
		if sum.count > 0 {
			yield(sum, nil)
		}
	}
}
