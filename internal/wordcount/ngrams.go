package wordcount

import (
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"math"
	"strings"

	"github.com/corpuspack/corpuspack/internal/extsort"
)

// MaxN is the most words that an n-gram may have.
const MaxN = 20

// An NGram is a run of words within a document, with how often it occurs and in how many documents.
type NGram struct {
	Words            []string
	Count, Documents int64
	// PMI is the pointwise mutual information in bits: the logarithm of how much commoner
	// the n-gram is than it would be if its words were independent.
	PMI float64
}

// A counted is an n-gram as it is sorted.
type counted struct {
	key              string // as [appendKey] makes it
	count, documents int64
	// These are the numbers of the first and the last document that it was counted in. A long document
	// may be counted in several runs, and they show where two runs have one document in common.
	first, last int64
}

// appendKey adds a word to an n-gram's key: its bytes, each raised by one, and then a zero. UTF-8 has no byte 255,
// so a key has no other zeros, and keys sort as their lists of words do.
func appendKey(key []byte, word string) []byte {
	for i := range len(word) {
		key = append(key, word[i]+1)
	}
	return append(key, 0)
}

// appendWords appends the words of a key.
func appendWords(words []string, key string) []string {
	text := []byte(key[:len(key)-1])
	for i := range text {
		text[i]--
	}
	for word := range strings.SplitSeq(string(text), "\xff") {
		words = append(words, word)
	}
	return words
}

func byKey(a, b counted) int {
	if order := strings.Compare(a.key, b.key); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.last, b.last))
}

// byCount orders n-grams by falling count and then by key. Here the field first holds the n-gram's place in the order of
// keys, since numbers compare faster.
func byCount(a, b counted) int {
	if a.count != b.count {
		return cmp.Compare(b.count, a.count)
	}
	return cmp.Compare(a.first, b.first)
}

func countedFormat(order func(a, b counted) int) extsort.Format[counted] {
	return extsort.Format[counted]{
		Compare: order,
		Append: func(dst []byte, c counted) []byte {
			dst = extsort.AppendString(dst, c.key)
			for _, number := range []int64{c.count, c.documents, c.first, c.last} {
				dst = binary.AppendUvarint(dst, uint64(number))
			}
			return dst
		},
		Decode: func(d *extsort.Decoder) counted {
			return counted{string(d.Bytes()), int64(d.Uvarint()), int64(d.Uvarint()), int64(d.Uvarint()), int64(d.Uvarint())}
		},
		Size: func(c counted) int { return bytesPerWord + len(c.key) },
	}
}

// NGrams yields the top commonest runs of n words, by falling count and then by their words' bytes.
// An n-gram's Words are valid until the next. An error ends the sequence.
func NGrams(ctx context.Context, batches Batches, n int, top int64) iter.Seq2[NGram, error] {
	return func(yield func(NGram, error) bool) {
		if err := (ngramJob{n, top, ngramMemory}).run(ctx, batches, yield); err != nil {
			yield(NGram{}, err)
		}
	}
}

// ngramMemory is less than that for words alone, since the tables of words and of n-grams fill at the same time.
const ngramMemory = defaultMemory / 2

type ngramJob struct {
	n      int
	top    int64
	memory int // for each table and each sort
}

func (j ngramJob) run(ctx context.Context, batches Batches, yield func(NGram, error) bool) error {
	words := NewCounter()
	words.memory = j.memory
	defer words.Close()
	tally := newNGramTally(j.n, j.memory)
	defer tally.close()
	totals, err := words.addBatches(batches, tally.add)
	if err != nil {
		return err
	}
	ranking := extsort.New(countedFormat(byCount), j.memory, "")
	defer ranking.Close()
	if err := j.rank(tally.sums(ctx), ranking); err != nil {
		return err
	}
	wordCounts, err := newDictionary(words.Words(ctx), j.memory)
	if err != nil {
		return err
	}
	defer wordCounts.close()

	var ngram NGram
	left := j.top
	for c, err := range ranking.Sorted(ctx) {
		if err != nil {
			return err
		}
		ngram = NGram{Words: appendWords(ngram.Words[:0], c.key), Count: c.count, Documents: c.documents}
		if ngram.PMI, err = pmi(ngram, wordCounts, totals.Tokens); err != nil {
			return err
		}
		if left--; !yield(ngram, nil) || left == 0 {
			break
		}
	}
	return nil
}

// rank gives the sorter the n-grams that may be among the top. They arrive in the order that breaks ties,
// so once enough have reached a count, no later one with that count is needed.
func (j ngramJob) rank(sums iter.Seq2[counted, error], ranking *extsort.Sorter[counted]) error {
	var floor, aboveFloor, place int64
	withCount := map[int64]int64{}
	for c, err := range sums {
		if err != nil {
			return err
		} else if c.count <= floor {
			continue
		}
		withCount[c.count]++
		for aboveFloor++; aboveFloor >= j.top; aboveFloor -= withCount[floor] {
			floor++
		}
		place++
		if err := ranking.Add(counted{key: c.key, count: c.count, documents: c.documents, first: place}); err != nil {
			return err
		}
	}
	return nil
}

// pmi returns an n-gram's pointwise mutual information. Each probability is a count divided by the number of tokens.
func pmi(ngram NGram, wordCounts *dictionary, tokens int64) (float64, error) {
	bits := math.Log2(float64(ngram.Count) / float64(tokens))
	for _, word := range ngram.Words {
		count, err := wordCounts.count(word)
		if err != nil {
			return 0, err
		}
		bits -= math.Log2(float64(count) / float64(tokens))
	}
	return bits, nil
}
