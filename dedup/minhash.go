package dedup

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/twmb/murmur3"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/view"
)

// MinHash says how signatures are made. A field that is 0 has datatrove's default.
//
// Two documents whose sets of n-grams have the Jaccard similarity s share a band with the probability 1 - (1 - s^BandSize)^Bands.
type MinHash struct {
	Bands    int // default 14
	BandSize int // the values in a band; default 8
	NGram    int // the words in a shingle; default 5
}

const (
	maxBands    = 500
	maxBandSize = 64
	maxNGram    = 100
)

// WithDefaults returns the parameters with none left at 0.
func (m MinHash) WithDefaults() MinHash {
	return MinHash{Bands: cmp.Or(m.Bands, 14), BandSize: cmp.Or(m.BandSize, 8), NGram: cmp.Or(m.NGram, 5)}
}

// Validate refuses a parameter that is out of range.
func (m MinHash) Validate() error {
	check := func(what string, value, most int) error {
		if value < 0 || value > most {
			return fmt.Errorf("MinHash cannot have %d %s; give a number from 1 to %d", value, what, most)
		}
		return nil
	}
	return cmp.Or(check("bands", m.Bands, maxBands), check("values in a band", m.BandSize, maxBandSize), check("words in an n-gram", m.NGram, maxNGram))
}

// A Signer makes MinHash signatures. It may be shared between goroutines.
type Signer struct {
	MinHash
	permutations []permutationGroup
}

// NewSigner returns a signer with the hash functions that datatrove draws for these parameters.
func NewSigner(m MinHash) (*Signer, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	m = m.WithDefaults()
	return &Signer{m, drawPermutations(m.Bands * m.BandSize)}, nil
}

// Signatures yields the index and the signature of each document of a batch, which has Bands times BandSize values, and
// is valid until the next. It passes over a document with fewer than NGram words.
func (s *Signer) Signatures(t Tokenizer, batch *document.Batch) iter.Seq2[int, []uint64] {
	return func(yield func(int, []uint64) bool) {
		const shinglesAtOnce = 1024 // they stay in the processor's first cache
		shingles := make([]uint64, shinglesAtOnce)
		least := make([]uint64, len(s.permutations)*groupSize)
		for i, w := range wordsOf(t, batch) {
			count := w.ngrams(s.NGram)
			if count == 0 {
				continue
			}
			for j := range least {
				least[j] = prime
			}
			for first := 0; first < count; first += shinglesAtOnce {
				some := shingles[:min(count-first, shinglesAtOnce)]
				for j := range some {
					some[j] = w.hash(first+j, s.NGram)
				}
				for g := range s.permutations {
					lower((*[groupSize]uint64)(least[g*groupSize:]), &s.permutations[g], some)
				}
			}
			if !yield(i, least[:s.Bands*s.BandSize]) {
				return
			}
		}
	}
}

// AppendKeys appends a key for each band of a signature: the MurmurHash3 of its little-endian values, seeded with the band's number from 0.
func (s *Signer) AppendKeys(dst []Key, signature []uint64) []Key {
	for band := range s.Bands {
		h1, h2 := murmur3.SeedSum128(uint64(band), uint64(band), view.Bytes(signature[band*s.BandSize:][:s.BandSize]))
		dst = append(dst, Key{h1, h2})
	}
	return dst
}
