package huffman

import (
	"math"

	"github.com/corpuspack/corpuspack/vocab"
)

// CountLexicon returns the counts that a lexicon's probabilities stand for. A lexicon says nothing
// of which words follow which, so the codebook of these packs less tightly than one of [CountBatch].
func CountLexicon(lexicon *vocab.Lexicon) *Counts {
	const (
		corpusTokens = 1 << 28
		// In the languages that have spaces, about one token in six has none after it.
		unspaced = 1.0 / 6
		// New text has words that the lexicon lacks, which are spelled like those that it has.
		unknown = 0.02
	)
	c, spelling := NewCounts(), new(byteCounts)
	count := func(share float64) uint32 { return uint32(max(share*corpusTokens, 1)) }
	for word := range lexicon.All() {
		probability := math.Exp(min(float64(word.LogProb()), 0))
		if math.IsNaN(probability) {
			probability = 0
		}
		c.AddWord(word.Text(), true, count(probability*(1-unspaced)))
		c.AddWord(word.Text(), false, count(probability*unspaced))
		spelling.addString(word.Text())
	}
	spelling.addTo(&c.given[spellingModel])
	c.AddWord("", true, count(unknown*(1-unspaced)))
	c.AddWord("", false, count(unknown*unspaced))
	return c
}
