package huffman

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"slices"
	"strconv"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// Counts are the frequencies from which a codebook is made. They are exact, up
// to 2^32-1 each, so the codebook does not depend on how counting was divided.
//
// They come from [NewCounts], [CountBatch], [CountLexicon] or [Counts.UnmarshalBinary],
// copy the strings that they are given, and serve one goroutine at a time.
type Counts struct {
	strings *vocab.StringStore
	tallies [modelCount]tally
}

// NewCounts returns counts of nothing.
func NewCounts() *Counts { return &Counts{strings: vocab.NewStringStore()} }

// AddWord says how often a word occurs, with or without a space after it.
func (c *Counts) AddWord(word string, space bool, count uint32) {
	c.tallies[wordModel].add(noContext, wordSymbol(c.strings.Add(word), space), count)
}

// AddByte says how often a byte occurs in the words that will have to be spelled.
func (c *Counts) AddByte(b byte, count uint32) {
	c.tallies[spellingModel].add(noContext, uint32(b), count)
}

// AddValue says how often an attribute has a value. A number is given in decimal.
func (c *Counts) AddValue(attr document.Attr, value string, count uint32) error {
	for a := range attrs {
		if attrs[a].Attr == attr {
			c.tallies[firstAttrModel+a].add(noContext, c.strings.Add(value), count)
			return nil
		}
	}
	return fmt.Errorf("a pack cannot hold %v", attr)
}

// CountBatch counts a tokenized batch: its words in pairs, its attributes, ids, metadata and extras.
func CountBatch(batch *document.Batch) (*Counts, error) {
	if err := batch.CheckTokens(); err != nil {
		return nil, err
	}
	c, t := NewCounts(), batch.Tokens()
	indexes := c.strings.AddAll(t.Lexemes)
	words := make([]uint32, len(t.Words))
	for i, word := range t.Words {
		words[i] = wordSymbol(indexes[word], t.Spaces[i])
	}
	c.tallies[wordModel].reserve(len(words))
	repeats, symbols := new(repeatFinder), new(columnSymbols)
	for i := range batch.Len() {
		c.tallies[idModel].addBytes(batch.Doc(i).ID(), 1)
		repeats.count(&c.tallies[metaModel], batch.Doc(i).ID(), batch.Doc(i).Meta())
		if t.Extras != nil && !t.Extras[i].IsZero() {
			repeats.count(&c.tallies[metaModel], batch.Doc(i).ID(), view.String(appendExtras(nil, &t.Extras[i])))
		}
		start, end := t.Bounds(i)
		previous := uint32(spelled)
		for _, symbol := range words[start:end] {
			c.tallies[wordModel].add(previous, symbol, 1)
			previous = symbol
		}
		symbols.reset()
		for a := range attrs {
			if column := t.Column(attrs[a].Attr); column != nil && slices.ContainsFunc(column[start:end], isSet) {
				c.countValues(a, column[start:end], words[start:end], indexes, symbols)
			}
		}
	}
	for m := range c.tallies {
		c.tallies[m].compact()
	}
	return c, nil
}

func (c *Counts) countValues(a int, values, words, indexes []uint32, symbols *columnSymbols) {
	own, lexemes := symbols.start(a, len(values)), c.strings.Lexemes()
	for i, value := range values {
		switch {
		case value == 0:
			continue
		case attrs[a].IsNumber():
			own[i] = c.strings.Add(decimal(value))
		case followsWord(a):
			own[i] = c.strings.Add(standIn(lexemes.Text(indexes[value]), lexemes.Text(words[i]/2)))
		default:
			own[i] = indexes[value]
		}
		c.tallies[firstAttrModel+a].add(symbols.context(a, i, words), own[i], 1)
	}
}

func decimal(value uint32) string { return strconv.Itoa(int(int32(value))) }

// Merge adds other's counts, and leaves other as it is.
func (c *Counts) Merge(other *Counts) {
	indexes := c.strings.AddAll(other.strings.Lexemes())
	for m := range c.tallies {
		c.tallies[m].addAll(&other.tallies[m], renumber(m, indexes))
	}
}

type wireCounts struct {
	Strings []string
	Tallies [modelCount]tally
}

// MarshalBinary encodes the counts for another process of the same build. It is not a storage format.
func (c *Counts) MarshalBinary() ([]byte, error) {
	wire := wireCounts{Tallies: c.tallies}
	for m := range wire.Tallies {
		wire.Tallies[m].compact()
	}
	for i := range uint32(c.strings.Lexemes().Len()) {
		wire.Strings = append(wire.Strings, c.strings.Lexemes().Text(i))
	}
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(wire)
	return encoded.Bytes(), err
}

// UnmarshalBinary decodes what [Counts.MarshalBinary] made.
func (c *Counts) UnmarshalBinary(data []byte) error {
	var wire wireCounts
	err := gob.NewDecoder(bytes.NewReader(data)).Decode(&wire)
	c.strings = vocab.NewStringStore()
	c.tallies = wire.Tallies
	for _, text := range wire.Strings {
		c.strings.Add(text)
	}
	return err
}
