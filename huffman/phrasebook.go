package huffman

import (
	"slices"
)

// A phrasebook is a dictionary of version 2, laid out for finding the cheapest steps for some words. It never changes.
type phrasebook struct {
	// entries has, after those of the dictionary, one for all spelled words.
	entries []entryCode
	// trie maps a node and the symbol of a word to twice the next node, plus 1 if that has further ones.
	// The node of a word, or of a phrase that has a code, is its entry. The others are numbered after those.
	trie pairTable
	// The codewords of the steps' symbols, with any escape, and their lengths: by symbol and then context.
	codewords [][classCount]uint64
	costs     [][classCount]uint8
}

// An entryCode is how an entry is written.
type entryCode struct {
	member  uint32 // its number in its group
	step    uint16 // or endStep, if it has no code
	bits    uint8  // of the member
	context uint8
}

func newPhrasebook(d *dictionary, g *grouping, steps *modelEncoder) *phrasebook {
	b := &phrasebook{entries: make([]entryCode, len(g.steps)), costs: make([][classCount]uint8, 2*g.stepCount())}
	b.codewords = make([][classCount]uint64, len(b.costs))
	for entry, step := range g.steps {
		if step != endStep {
			in := g.groups[step-firstGroupStep]
			b.entries[entry] = entryCode{g.places[entry] - in.first, step, in.bits, in.context}
		}
	}
	for symbol := range b.costs {
		for context := range b.costs[symbol] {
			codeword, length := steps.codeword(uint32(context), uint32(symbol))
			b.codewords[symbol][context], b.costs[symbol][context] = codeword, uint8(length)
		}
	}
	b.entries = append(b.entries, entryCode{step: spellStep})
	b.buildTrie(d)
	return b
}

// buildTrie enters the phrases from the shortest, so that a path meets any phrase that it starts with.
func (b *phrasebook) buildTrie(d *dictionary) {
	var byLength [maxPhraseTokens + 1][]uint32
	tokens, words, links := d.tokens(), []uint32{}, 0
	for i, p := range d.phrases {
		if entry := uint32(d.words.len() + i); b.entries[entry].step != endStep {
			words = tokens.appendTo(words[:0], d.places[entry])
			length := len(words)
			byLength[length] = append(byLength[length], entry)
			links += length - 1
			if b.entries[p.left].step != endStep {
				links -= len(tokens.appendTo(words[:0], d.places[p.left])) - 1
			}
		}
	}
	const maxNodes = 1<<pairBits - 1
	b.trie = newPairTable(min(links, maxNodes))
	nodes := len(b.entries)
	for _, entry := range slices.Concat(byLength[:]...) {
		words = tokens.appendTo(words[:0], d.places[entry])
		if nodes+len(words) >= maxNodes {
			return // the text can be written without the rest
		}
		node := words[0] / 2
		for _, word := range words[1 : len(words)-1] {
			next := b.trie.get(node, word) / 2
			if next == 0 {
				next = uint32(nodes)
				nodes++
			}
			b.trie.set(node, word, 2*next+1)
			node = next
		}
		if last := words[len(words)-1]; b.trie.get(node, last) == 0 {
			b.trie.set(node, last, 2*entry)
		}
	}
}

// spelledEntry returns the first number of a document's spelled words.
func (b *phrasebook) spelledEntry() uint32 { return uint32(len(b.entries) - 1) }

func (b *phrasebook) code(entry uint32) entryCode { return b.entries[min(entry, b.spelledEntry())] }
