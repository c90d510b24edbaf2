// Package wordcount counts words and n-grams exactly, in bounded memory: what does not fit is sorted in temporary files.
package wordcount

import (
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"iter"
	"strings"

	"github.com/corpuspack/corpuspack/internal/extsort"
)

const (
	defaultMemory = 40 << 20
	// bytesPerWord is about what a counted word takes besides its text.
	bytesPerWord = 80
)

// A Word is a word type, with how often it occurs and in how many documents.
type Word struct {
	Text              string
	Tokens, Documents int64
	// First is the earliest of its places, as they were given to [Tally.Add].
	First int64
}

func byText(a, b Word) int { return strings.Compare(a.Text, b.Text) }

// ByRank orders words by falling count, and then by their bytes.
func ByRank(a, b Word) int {
	if a.Tokens != b.Tokens {
		return cmp.Compare(b.Tokens, a.Tokens)
	}
	return byText(a, b)
}

func wordFormat(order func(a, b Word) int) extsort.Format[Word] {
	return extsort.Format[Word]{
		Compare: order,
		Append: func(dst []byte, w Word) []byte {
			dst = extsort.AppendString(dst, w.Text)
			for _, number := range []int64{w.Tokens, w.Documents, w.First} {
				dst = binary.AppendUvarint(dst, uint64(number))
			}
			return dst
		},
		Decode: func(d *extsort.Decoder) Word {
			return Word{string(d.Bytes()), int64(d.Uvarint()), int64(d.Uvarint()), int64(d.Uvarint())}
		},
		Size: func(w Word) int { return bytesPerWord + len(w.Text) },
	}
}

// A Counter adds up the words that its sorter is given: by tallies, each of which may serve another goroutine,
// or directly, as words or as the runs of [Counter.WriteRun]. Close it when done.
type Counter struct {
	*extsort.Sorter[Word]
	memory int // for each tally, and for ranking
}

// NewCounter returns an empty counter.
func NewCounter() *Counter {
	return &Counter{extsort.New(wordFormat(byText), defaultMemory, ""), defaultMemory}
}

// WriteRun writes the counts so far to a file, for a counter in another process.
func (c *Counter) WriteRun(ctx context.Context, file io.Writer) (extsort.Run, error) {
	return extsort.NewWriter(wordFormat(byText), file).WriteRun(c.Words(ctx))
}

// Words yields each word of the flushed tallies once, in the order of their bytes. An error ends the sequence.
func (c *Counter) Words(ctx context.Context) iter.Seq2[Word, error] {
	return func(yield func(Word, error) bool) {
		var sum Word
		for word, err := range c.Sorted(ctx) {
			if err != nil {
				yield(Word{}, err)
				return
			}
			if word.Text == sum.Text {
				sum.Tokens += word.Tokens
				sum.Documents += word.Documents
				sum.First = min(sum.First, word.First)
				continue
			}
			if sum.Tokens > 0 && !yield(sum, nil) {
				return
			}
			sum = word
		}
		if sum.Tokens > 0 {
			yield(sum, nil)
		}
	}
}

// A Ranking has words in the order of [ByRank]. Close it when done.
type Ranking struct {
	Types  int64
	sorter *extsort.Sorter[Word]
}

// All yields the words. An error ends the sequence.
func (r *Ranking) All() iter.Seq2[Word, error] { return r.sorter.Sorted(context.Background()) }

// Close removes the temporary file, if there is one.
func (r *Ranking) Close() { r.sorter.Close() }

// Rank sorts the words of the flushed tallies.
func (c *Counter) Rank(ctx context.Context) (*Ranking, error) {
	r := &Ranking{sorter: extsort.New(wordFormat(ByRank), c.memory, "")}
	for word, err := range c.Words(ctx) {
		if err == nil {
			err = r.sorter.Add(word)
		}
		if err != nil {
			r.Close()
			return nil, err
		}
		r.Types++
	}
	if err := r.sorter.Finish(ctx); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}
