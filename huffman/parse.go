package huffman

import (
	"math/bits"
	"slices"
)

// A phrasebook is a dictionary of version 2, laid out for finding the cheapest steps for some words. It never changes.
type phrasebook struct {
	// entries has the nodes of the trie after those of the dictionary, and then one for all spelled words.
	entries []entryCode
	// trie maps a node and the symbol of a word to twice the next node, plus 1 if that has further ones.
	// A word or a phrase that has a code is the node of its entry.
	trie pairTable
	// costs has the bits of each step's symbol, by symbol and then context.
	costs [][classCount]uint8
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
	for entry, step := range g.steps {
		if step != endStep {
			in := g.groups[step-firstGroupStep]
			b.entries[entry] = entryCode{g.places[entry] - in.first, step, in.bits, in.context}
		}
	}
	for symbol := range b.costs {
		for context := range b.costs[symbol] {
			b.costs[symbol][context] = uint8(steps.length(uint32(context), uint32(symbol)))
		}
	}
	b.buildTrie(d)
	b.entries = append(b.entries, entryCode{step: spellStep})
	return b
}

// buildTrie enters the phrases from the shortest, so that a path meets any phrase that it starts with.
func (b *phrasebook) buildTrie(d *dictionary) {
	var byLength [maxPhraseTokens + 1][]uint32
	tokens, links := d.tokens(), 0
	for i, p := range d.phrases {
		if entry := uint32(len(d.words) + i); b.entries[entry].step != endStep {
			length := len(tokens.at(d.places[entry]))
			byLength[length] = append(byLength[length], entry)
			links += length - 1
			if b.entries[p.left].step != endStep {
				links -= len(tokens.at(d.places[p.left])) - 1
			}
		}
	}
	const maxNodes = 1<<pairBits - 1
	b.trie = newPairTable(min(links, maxNodes))
	for _, entry := range slices.Concat(byLength[:]...) {
		words := tokens.at(d.places[entry])
		if len(b.entries)+len(words) >= maxNodes {
			return // the text can be written without the rest
		}
		node := words[0] / 2
		for _, word := range words[1 : len(words)-1] {
			next := b.trie.get(node, word) / 2
			if next == 0 {
				next = uint32(len(b.entries))
				b.entries = append(b.entries, entryCode{})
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

	choices []choice
	spent   []uint32
}

const pairHashBits = 16

// A choice is the cheapest way from a token to the end of its window.
type choice struct{ cost, entry, length uint32 }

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
	// No phrase crosses from one window to the next, which keeps the choices in the processor's cache.
	const windowTokens = 2048
	p.symbols = tokens[:0]
	for window := range slices.Chunk(tokens, windowTokens) {
		p.choosePhrases(window)
	}
	p.findMatches()
}

func (p *parser) choosePhrases(tokens []uint32) {
	if Tune["greedy"] > 0 {
		for i := 0; i < len(tokens); {
			symbol, end := tokens[i], i+1
			for node, j := symbol/2, i+1; node < p.spelledEntry() && j < len(tokens) && tokens[j]/2 < p.spelledEntry(); j++ {
				next := p.trie.get(node, tokens[j])
				if node = next / 2; next != 0 && p.entries[node].step != endStep {
					symbol, end = 2*node+symbol%2, j+1
				}
				if next%2 == 0 {
					break
				}
			}
			p.symbols, i = append(p.symbols, symbol), end
		}
		return
	}
	choices := slices.Grow(p.choices[:0], len(tokens)+1)[:len(tokens)+1]
	choices[len(tokens)] = choice{}
	own := p.code(tokens[len(tokens)-1] / 2)
	for i := len(tokens) - 1; i >= 0; i-- {
		var before entryCode
		if i > 0 {
			before = p.code(tokens[i-1] / 2)
		}
		context, space := before.context%classCount, tokens[i]%2
		best := choice{uint32(p.costs[2*uint32(own.step)+space][context]+own.bits) + choices[i+1].cost, tokens[i] / 2, 1}
		for node, j := tokens[i]/2, i+1; node < p.spelledEntry() && j < len(tokens) && tokens[j]/2 < p.spelledEntry(); j++ {
			next := p.trie.get(node, tokens[j])
			node = next / 2
			if c := p.entries[node]; c.step != endStep {
				if cost := uint32(p.costs[2*uint32(c.step)+space][context]+c.bits) + choices[j+1].cost; cost <= best.cost {
					best = choice{cost, node, uint32(j + 1 - i)}
				}
			}
			if next%2 == 0 {
				break
			}
		}
		choices[i], own = best, before
	}
	for i := 0; i < len(tokens); i += int(choices[i].length) {
		p.symbols = append(p.symbols, 2*choices[i].entry+tokens[i]%2)
	}
	p.choices = choices
}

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
	margin := Tune["margin"]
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

// contextAfter returns that of the step after a match.
func (p *parser) contextAfter(m match) uint32 {
	if m.length == 1 {
		return plainContext
	}
	return p.spent[m.at+m.length] % classCount
}
