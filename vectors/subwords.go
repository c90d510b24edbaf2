package vectors

import (
	"fmt"
	"unicode/utf8"

	"github.com/twmb/murmur3"

	"github.com/corpuspack/corpuspack/internal/fasttext"
)

// maxNgram bounds the work for each character of a word.
const maxNgram = 64

// subwordSettings have the names that spaCy's vectors.cfg gives them.
type subwordSettings struct {
	Mode      Format `json:"mode"` // Floret or FastText
	MinN      int    `json:"minn"`
	MaxN      int    `json:"maxn"`
	HashCount int    `json:"hash_count"`
	HashSeed  uint32 `json:"hash_seed"`
	Begin     string `json:"bow"`
	End       string `json:"eow"`
}

func (s subwordSettings) check() error {
	switch {
	case s.Mode != Floret && s.Mode != FastText:
		return fmt.Errorf("the mode %.40q is not known", s.Mode)
	case s.MinN < 0 || s.MaxN < s.MinN || s.MaxN > maxNgram:
		return fmt.Errorf("the subwords have from %d to %d characters, and must have from 0 to %d", s.MinN, s.MaxN, maxNgram)
	case s.HashCount < 1 || s.HashCount > 4:
		return fmt.Errorf("the hash count is %d, and must be from 1 to 4", s.HashCount)
	case len(s.Begin+s.End) > maxNgram || !utf8.ValidString(s.Begin) || !utf8.ValidString(s.End):
		return fmt.Errorf("the marks %.40q and %.40q around a word are too long, or are not UTF-8", s.Begin, s.End)
	}
	return nil
}

// subwords make a vector for any word, from the rows to which its character n-grams hash.
type subwords struct {
	subwordSettings
	buckets matrix // at least one row
}

func (s *subwords) isFloret() bool { return s != nil && s.Mode == Floret }

// A composer holds one goroutine's scratch.
type composer struct {
	*subwords
	word   []byte // with its marks
	starts []int  // of its characters, and then its length
}

func (s *subwords) composer() *composer { return &composer{subwords: s} }

func (c *composer) load(word string) (characters int) {
	c.word = append(append(append(c.word[:0], c.Begin...), word...), c.End...)
	c.starts = c.starts[:0]
	for i, b := range c.word {
		if utf8.RuneStart(b) {
			c.starts = append(c.starts, i)
		}
	}
	c.starts = append(c.starts, len(c.word))
	return len(c.starts) - 1
}

func (c *composer) ngram(first, n int) []byte { return c.word[c.starts[first]:c.starts[first+n]] }

// compose sets vector to that of a word which has no row.
func (c *composer) compose(vector []float32, word string) {
	clear(vector)
	if c.Mode == FastText {
		c.averageFastText(vector, 0, word)
	} else if word != "" {
		c.averageFloret(vector, word)
	}
}

// averageFastText makes vector, a sum of so many rows, the mean of those and the word's n-grams.
func (c *composer) averageFastText(vector []float32, rows int, word string) {
	s, characters := summer{sum: vector, scale: 1}, c.load(word)
	for first := range characters {
		for n := max(c.MinN, 1); n <= min(c.MaxN, characters-first); n++ {
			if isMark := n == 1 && (first == 0 || first == characters-1); !isMark {
				s.add(c.bucket(fasttext.Hash(c.ngram(first, n))))
				rows++
			}
		}
	}
	s.mean(rows)
}

func (c *composer) bucket(hash uint32) []float32 {
	return c.buckets.row(int(hash % uint32(c.buckets.rows)))
}

// averageFloret adds to vector the mean of the rows of a word and its n-grams. It scales each row before adding it, as spaCy does.
func (c *composer) averageFloret(vector []float32, word string) {
	characters, ngrams := c.load(word), 1
	for n := c.MinN; n <= min(c.MaxN, characters); n++ {
		ngrams += characters - n + 1
	}
	s := summer{sum: vector, scale: float32(1 / float64(ngrams*c.HashCount))}
	add := func(ngram []byte) {
		low, high := murmur3.SeedSum128(uint64(c.HashSeed), uint64(c.HashSeed), ngram)
		hashes := [...]uint32{uint32(low), uint32(low >> 32), uint32(high), uint32(high >> 32)}
		for _, hash := range hashes[:c.HashCount] {
			s.add(c.bucket(hash))
		}
	}
	add(c.word)
	for n := c.MinN; n <= c.MaxN; n++ {
		for first := 0; first+n <= characters; first++ {
			add(c.ngram(first, n))
		}
	}
	s.flush()
}

// SubwordRows returns the number of rows that the table has for the parts of words. With
// any, every word has a vector. Floret tables have only these, and no keys.
func (t *Table) SubwordRows() (rows int) {
	if t.subwords == nil {
		return 0
	}
	return t.subwords.buckets.rows
}
