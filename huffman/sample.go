package huffman

import (
	"math/bits"

	"github.com/corpuspack/corpuspack/vocab"
)

// passageTokens is where a long document is cut for counting, so that it can be sampled and fitted in parts.
const passageTokens = 1 << 15

// A passage is a document, or a part of a long one.
type passage struct {
	Hash       uint64   // of the document's id and text, and of which part this is
	Symbols    []uint32 // of strings
	FinalSpace bool
}

// A sample is divided by its passages' hashes into strata, each half the size of the one before. While it is too large, it
// loses its first stratum. More text can only make it lose more, so the same strata remain however the text was divided.
type sample struct {
	Strata [strataCount]stratum
	Lost   int
	// bounded is its size when that was last known exactly.
	bounded sampleSize
}

const strataCount = 24

type stratum struct {
	Passages []passage
	Tokens   int
	Tallies  tallies // of the attributes
}

func (s *sample) stratumOf(hash uint64) *stratum {
	return &s.Strata[min(bits.LeadingZeros64(hash), strataCount-1)]
}

func (s *stratum) add(p passage) {
	s.Passages = append(s.Passages, p)
	s.Tokens += len(p.Symbols)
}

func (s *sample) lose(strata int) {
	s.Lost = max(s.Lost, strata)
	clear(s.Strata[:s.Lost])
}

func (s *sample) addAll(other *sample, indexes []uint32) {
	s.lose(other.Lost)
	for i := s.Lost; i < strataCount; i++ {
		from, to := &other.Strata[i], &s.Strata[i]
		to.Tallies.addAll(&from.Tallies, indexes)
		for _, p := range from.Passages {
			p.Symbols = renumberSymbols(make([]uint32, len(p.Symbols)), p.Symbols, indexes)
			to.add(p)
		}
	}
}

func renumberSymbols(to, from, numbers []uint32) []uint32 {
	for i, symbol := range from {
		to[i] = 2*numbers[symbol/2] + symbol%2
	}
	return to
}

// A sampleSize counts what takes a sample's memory.
type sampleSize struct{ tokens, pairs, strings int }

// maxSample takes up to about 250 MB. It is a variable only for the tests.
var maxSample = sampleSize{tokens: 32 << 20, pairs: 4 << 20, strings: 64 << 20}

// A passage counts as so many more tokens, and a string as so many more bytes.
const tokensPerPassage, bytesPerString = 24, 48

func (s sampleSize) exceeds(most sampleSize) bool {
	return s.tokens > most.tokens || s.pairs > most.pairs || s.strings > most.strings
}

// size may be too large, since a tally may have a pair several times, and a string may not be in use.
func (c *Counts) size() (size sampleSize) {
	for i := range c.sample.Strata {
		s := &c.sample.Strata[i]
		size.tokens += s.Tokens + tokensPerPassage*len(s.Passages)
		for m := range s.Tallies {
			size.pairs += s.Tallies[m].Length
		}
	}
	lexemes := c.strings.Lexemes()
	size.strings = lexemes.Len()*bytesPerString + lexemes.TextBytes()
	return size
}

// bound drops strata until the sample is small enough. Finding its exact size takes
// a while, so unless it is to be final, it may first grow by a third of its limits.
func (c *Counts) bound(final bool) {
	most := maxSample
	if !final {
		most.pairs = max(most.pairs, c.sample.bounded.pairs+most.pairs/3)
		most.strings = max(most.strings, c.sample.bounded.strings+most.strings/3)
	}
	if !c.size().exceeds(most) {
		return
	}
	c.eachTally(func(_ int, t *tally) { t.compact() })
	for {
		size, used := c.size(), make([]bool, c.strings.Lexemes().Len())
		c.sample.markStrings(used)
		size.strings = 0
		for i, isUsed := range used {
			if isUsed && i > 0 {
				size.strings += bytesPerString + len(c.strings.Lexemes().Text(uint32(i)))
			}
		}
		if !size.exceeds(maxSample) {
			c.given.markStrings(used)
			c.keepStrings(used)
			c.sample.bounded = c.size()
			return
		}
		c.sample.lose(c.sample.Lost + 1)
	}
}

func (s *sample) markStrings(used []bool) {
	for i := range s.Strata {
		s.Strata[i].Tallies.markStrings(used)
		for _, p := range s.Strata[i].Passages {
			for _, symbol := range p.Symbols {
				used[symbol/2] = true
			}
		}
	}
}

// markStrings leaves out the contexts, each of which is a symbol too.
func (t *tallies) markStrings(used []bool) {
	t.eachString(func(_ int, index, _ uint32) { used[index] = true })
}

// eachString calls use for each pair whose symbol is a string.
func (t *tallies) eachString(use func(m int, index, count uint32)) {
	for m := range t {
		if isBytesModel(m) {
			continue
		}
		flagBits := renumber(m, nil).flagBits
		for p := range t[m].all() {
			use(m, p.Symbol>>flagBits, p.Count)
		}
	}
}

// keepStrings frees the others.
func (c *Counts) keepStrings(used []bool) {
	kept, indexes := vocab.NewStringStore(), make([]uint32, len(used))
	for i, isUsed := range used {
		if isUsed {
			indexes[i] = kept.AddLexeme(c.strings.Lexemes().At(uint32(i)))
		}
	}
	c.strings = kept
	c.eachTally(func(m int, t *tally) { t.set(t.summed(renumber(m, indexes))) })
	for i := range c.sample.Strata {
		for _, p := range c.sample.Strata[i].Passages {
			renumberSymbols(p.Symbols, p.Symbols, indexes)
		}
	}
}
