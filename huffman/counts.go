package huffman

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// Counts are what a codebook is made from: frequencies, up to 2^32-1 each, and the words of the documents in their order.
// Their memory is bounded: of more than 32 million tokens, or a million distinct strings, they keep a sample. That is chosen
// by the documents' content, so the codebook does not depend on how counting was divided, or on its order.
//
// They come from [NewCounts], [CountBatch], [CountLexicon] or [Counts.UnmarshalBinary],
// copy the strings that they are given, and serve one goroutine at a time.
type Counts struct {
	strings *vocab.StringStore
	// given has the frequencies that a caller has stated, and those of the bytes of ids and metadata. They are never sampled.
	given  tallies
	sample sample
}

type tallies [modelCount]tally

// NewCounts returns counts of nothing.
func NewCounts() *Counts { return &Counts{strings: vocab.NewStringStore()} }

// AddWord says how often a word occurs, with or without a space after it.
func (c *Counts) AddWord(word string, space bool, count uint32) {
	c.given[wordModel].add(noContext, symbolOf(c.strings.Add(word), space), count)
}

// AddByte says how often a byte occurs in the words that will have to be spelled.
func (c *Counts) AddByte(b byte, count uint32) {
	c.given[spellingModel].add(noContext, uint32(b), count)
}

// AddValue says how often an attribute has a value. A number is given in decimal.
func (c *Counts) AddValue(attr document.Attr, value string, count uint32) error {
	for a := range attrs {
		if attrs[a].Attr == attr {
			c.given[firstAttrModel+a].add(noContext, c.strings.Add(value), count)
			return nil
		}
	}
	return fmt.Errorf("a pack cannot hold %v", attr)
}

// CountBatch counts a tokenized batch: its words, attributes, ids, metadata and extras.
func CountBatch(batch *document.Batch) (*Counts, error) {
	if err := batch.CheckTokens(); err != nil {
		return nil, err
	}
	t := batch.Tokens()
	b := &batchCounter{Counts: NewCounts(), tokens: t}
	b.indexes = b.strings.AddAll(t.Lexemes)
	ids, metas, repeats := new(byteCounts), new(byteCounts), &repeatFinder{repeatCoding: metaRepeats}
	for i := range batch.Len() {
		doc := batch.Doc(i)
		ids.addString(doc.ID())
		repeats.start(doc.ID()).count(metas, doc.Meta())
		if t.Extras != nil && !t.Extras[i].IsZero() {
			repeats.start(doc.ID()).count(metas, view.String(appendExtras(nil, &t.Extras[i])))
		}
		hash := vocab.ID(doc.ID()) ^ uint64(crc32.Checksum([]byte(doc.Text()), castagnoli))
		for start, end := t.Bounds(i); start < end; start += passageTokens {
			hash = mix(hash)
			b.addPassage(hash, start, min(start+passageTokens, end))
		}
	}
	ids.addTo(&b.given[idModel])
	metas.addTo(&b.given[metaModel])
	b.eachTally(func(_ int, t *tally) { t.compact() })
	return b.Counts, nil
}

// mix is SplitMix64's step.
func mix(x uint64) uint64 {
	x += 0x9E3779B97F4A7C15
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

type batchCounter struct {
	*Counts
	tokens  *document.Tokens
	indexes []uint32 // in the strings, by lexeme
	values  columnSymbols
}

func (b *batchCounter) addPassage(hash uint64, start, end int) {
	t, p := b.tokens, passage{Hash: hash}
	p.Symbols, p.FinalSpace = appendSymbols(make([]uint32, 0, end-start), t.Words[start:end], t.Spaces[start:end], b.indexes)
	stratum := b.sample.stratumOf(hash)
	stratum.add(p)
	b.values.reset()
	for a := range attrs {
		if column := t.Column(attrs[a].Attr); column != nil && slices.ContainsFunc(column[start:end], isSet) {
			b.countValues(&stratum.Tallies[firstAttrModel+a], a, column[start:end], p.Symbols)
		}
	}
}

func (b *batchCounter) countValues(t *tally, a int, values, words []uint32) {
	own, lexemes := b.values.start(a, len(values)), b.strings.Lexemes()
	for i, value := range values {
		switch {
		case value == 0:
			continue
		case attrs[a].IsNumber():
			own[i] = b.strings.Add(decimal(value))
		case followsWord(a):
			own[i] = b.strings.Add(standIn(lexemes.Text(b.indexes[value]), lexemes.Text(words[i]/2)))
		default:
			own[i] = b.indexes[value]
		}
		t.add(b.values.context(a, i, words[i]/2), own[i], 1)
	}
}

func decimal(value uint32) string { return strconv.Itoa(int(int32(value))) }

// eachTally calls use for the given tallies and the sample's, with their models.
func (c *Counts) eachTally(use func(m int, t *tally)) {
	for m := range c.given {
		use(m, &c.given[m])
		for s := range c.sample.Strata {
			use(m, &c.sample.Strata[s].Tallies[m])
		}
	}
}

// Merge adds other's counts, and leaves other as it is.
func (c *Counts) Merge(other *Counts) {
	indexes := c.strings.AddAll(other.strings.Lexemes())
	c.given.addAll(&other.given, indexes)
	c.sample.addAll(&other.sample, indexes)
	c.bound(false)
}

func (t *tallies) addAll(other *tallies, indexes []uint32) {
	for m := range t {
		t[m].addAll(&other[m], renumber(m, indexes))
	}
}

type wireCounts struct {
	Strings []string
	Given   tallies
	Sample  sample
}

// MarshalBinary encodes the counts for another process of the same build. It is not a storage format.
func (c *Counts) MarshalBinary() ([]byte, error) {
	wire := &Counts{given: c.given, sample: c.sample}
	wire.eachTally(func(_ int, t *tally) { t.compact() })
	texts := make([]string, c.strings.Lexemes().Len())
	for i := range texts {
		texts[i] = c.strings.Lexemes().Text(uint32(i))
	}
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(wireCounts{texts, wire.given, wire.sample})
	return encoded.Bytes(), err
}

// UnmarshalBinary decodes what [Counts.MarshalBinary] made.
func (c *Counts) UnmarshalBinary(data []byte) error {
	var wire wireCounts
	err := gob.NewDecoder(bytes.NewReader(data)).Decode(&wire)
	*c = Counts{vocab.NewStringStore(), wire.Given, wire.Sample}
	for _, text := range wire.Strings {
		c.strings.Add(text)
	}
	return err
}
