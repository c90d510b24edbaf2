package huffman

import (
	"slices"
)

// A parser turns one document after another into the symbols of phrases, and finds the matches among those.
// What it finds depends on no other document.
type parser struct {
	*phrasebook
	// Those of the current document. The first symbol that has a spelled word is in no match, and every other is in one.
	symbols []uint32
	matches []match
	spelled []uint32 // the string of each spelled word

	numbers []uint32 // by string: its entry as a spelled word of this document, or 0
	// The latest place of each entry, and of each pair of symbols by its hash. Places run on from one document to the next, which starts at base.
	lastEntry []uint32
	lastPair  [1 << pairHashBits]uint32
	base      uint32

	window window
	spent  []uint32
}

const pairHashBits = 16

// No phrase crosses from one window of a document to the next, so that a window's tables stay in the processor's cache.
const windowTokens = 1 << 10

// A window has, for each of its tokens, what is known of the phrases that start there.
type window struct {
	words   [windowTokens + 1]uint32 // symbols, of which those that are in no phrase are 0
	longest [windowTokens]uint32     // the entry, above its number of tokens
	// open has the tokens whose phrases may go on, and nodes where they are in the trie.
	open  [windowTokens]uint16
	nodes [windowTokens]uint32
}

// parse takes the symbols of a document's strings, which it overwrites, and each string's word in the dictionary.
// The word must have a code, or be spelled. Each spelled word must have only one string.
func (p *parser) parse(tokens, words []uint32) {
	if missing := len(words) - len(p.numbers); missing > 0 {
		p.numbers = append(p.numbers, make([]uint32, missing)...)
	}
	p.spelled = p.spelled[:0]
	for i, token := range tokens {
		entry := words[token/2]
		if entry == spelled {
			if p.numbers[token/2] == 0 {
				p.numbers[token/2] = p.spelledEntry() + uint32(len(p.spelled))
				p.spelled = append(p.spelled, token/2)
			}
			entry = p.numbers[token/2]
		}
		tokens[i] = 2*entry + token%2
	}
	for _, s := range p.spelled {
		p.numbers[s] = 0
	}
	p.symbols = tokens[:0]
	for window := range slices.Chunk(tokens, windowTokens) {
		p.choosePhrases(window)
	}
	p.findMatches()
}

// choosePhrases takes the longest phrase at each place. It walks the trie from all tokens at once, a level at a time.
// That takes more look-ups than one walk after another, but none waits for the one before, or for a mispredicted branch.
func (p *parser) choosePhrases(tokens []uint32) {
	const lengthBits = 6
	w, trie, firstSpelled := &p.window, p.trie, p.spelledEntry()
	for i, token := range tokens {
		word := token & below(token/2, firstSpelled)
		w.words[i], w.open[i], w.nodes[i], w.longest[i] = word, uint16(i), word/2, 1
	}
	w.words[len(tokens)] = 0
	for length, open := uint32(2), uint32(len(tokens)); open > 0; length++ {
		for k, i := range w.open[:open] {
			w.nodes[k] = trie.get(w.nodes[k], w.words[uint32(i)+length-1])
		}
		stillOpen := uint32(0)
		for k, i := range w.open[:open] {
			next := w.nodes[k]
			isPhrase := below(next/2-1, firstSpelled-1)
			w.longest[i] ^= (w.longest[i] ^ (next/2<<lengthBits | length)) & isPhrase
			w.open[stillOpen], w.nodes[stillOpen] = i, next/2
			stillOpen += next % 2
		}
		open = stillOpen
	}
	symbols := p.symbols
	for i := 0; i < len(tokens); i += int(w.longest[i] % (1 << lengthBits)) {
		entry := w.longest[i] >> lengthBits
		symbols = append(symbols, 2*entry|tokens[i]&(below(entry, 1)|1))
	}
	p.symbols = symbols
}

// below returns all ones if a is less than b, and otherwise 0, without a branch.
func below(a, b uint32) uint32 { return uint32((int64(a) - int64(b)) >> 63) }
