package huffman

import (
	"math/bits"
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

// A match says that the symbols from one place on repeat those at a distance before, but for the first one's flag.
type match struct{ at, length, distance uint32 }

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

// spellingCost is taken for a word that would have to be spelled again. It is more than any match takes.
const spellingCost = 255

// findMatches takes a match wherever it costs less than its symbols. It tries the latest place of the same entry, and of the same pair.
func (p *parser) findMatches() {
	symbols := p.symbols
	if missing := int(p.spelledEntry()) + len(p.spelled) - len(p.lastEntry); missing > 0 {
		p.lastEntry = append(p.lastEntry, make([]uint32, missing)...)
	}
	if p.base == 0 || p.base > 1<<31 {
		clear(p.lastEntry)
		clear(p.lastPair[:])
		p.base = 1
	}
	// spent has the bits of the symbols before each, and then the context of that one.
	spent := slices.Grow(p.spent[:0], len(symbols)+1)[:len(symbols)+1]
	spent[0] = plainContext
	for i, symbol := range symbols {
		c := p.code(symbol / 2)
		cost := uint32(p.costs[2*uint32(c.step)+symbol%2][spent[i]%classCount] + c.bits)
		if c.step == spellStep {
			cost = spellingCost
		}
		spent[i+1] = (spent[i]/classCount+cost)*classCount + uint32(c.context)
	}
	p.matches, p.spent = p.matches[:0], spent
	margin := tune("margin", 3)
	for i, covered := uint32(0), uint32(0); int(i) < len(symbols); i++ {
		var following uint32
		if int(i)+1 < len(symbols) {
			following = symbols[i+1]
		}
		entry, place := symbols[i]/2, p.base+i
		pair := &p.lastPair[(entry*0x9E3779B1+following)*0x85EBCA6B>>(32-pairHashBits)]
		candidates := [2]uint32{p.lastEntry[entry], *pair}
		p.lastEntry[entry], *pair = place, place
		if i < covered || candidates[0] < p.base {
			continue
		}
		best, bestSaving := match{}, margin
		for _, earlier := range candidates {
			if earlier < p.base || symbols[earlier-p.base]/2 != entry {
				continue
			}
			m := match{i, 1, place - earlier}
			for end := i + 1; int(end) < len(symbols) && m.length < maxMatch && symbols[end] == symbols[end-m.distance]; end++ {
				m.length++
			}
			if saving := p.saving(m); saving > bestSaving {
				best, bestSaving = m, saving
			}
			if candidates[0] == candidates[1] {
				break
			}
		}
		if best.length > 0 {
			p.matches, covered = append(p.matches, best), i+best.length
		}
	}
	p.base += uint32(len(symbols))
}

func (p *parser) saving(m match) int {
	step, cost := matchStep(m.length, m.distance)
	cost += uint32(p.costs[2*step+p.symbols[m.at]%2][p.spent[m.at]%classCount])
	if m.length >= longMatch {
		cost += uint32(2*bits.Len32(m.length-longMatch+1) - 1)
	}
	return int((p.spent[m.at+m.length]&^(classCount-1)-p.spent[m.at]&^(classCount-1))/classCount) - int(cost)
}
