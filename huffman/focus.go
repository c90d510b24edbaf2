package huffman

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// A Focus lets a reader leave out the tokens that are far from a phrase. The zero value leaves out none.
//
// The reader gives each occurrence of the phrase, with so many tokens of context on each side. Any other token
// may have the word 0 and no space, or be missing from the end of its document. No token changes its index.
type Focus struct {
	Words []string
	// Lower means that the words are what [vocab.Lower] makes of the tokens.
	Lower   bool
	Context int
}

// isWord reports whether a token's text may be one word of the phrase. It errs towards true.
func (f Focus) isWord(text, word string) bool {
	if !f.Lower {
		return text == word
	}
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return vocab.Lower(text) == word
		}
	}
	return len(text) == len(word) && strings.EqualFold(text, word)
}

// A focusTable applies a [Focus] to the symbols of one dictionary. It looks for the phrase's rarest word, and then for a second one near that.
type focusTable struct {
	Focus
	rarest, second string
	// entries has, by place, the number of tokens, and a bit for each of those words that is among them.
	entries []uint8
}

const hasRarest, hasSecond, tokenBits = 0x80, 0x40, 0x3F

func newFocusTable(f Focus, d *dictionary) *focusTable {
	// A word's rank is its place in the dictionary, which has the commoner words first. One that is not there ranks last.
	const mostTried = 8
	words, ranks := slices.Clone(f.Words[:min(len(f.Words), mostTried)]), map[string]int{}
	for _, word := range words {
		rank := 1
		for rank < d.words.len() && !f.isWord(d.words.at(rank), word) {
			rank++
		}
		ranks[word] = rank
	}
	slices.SortStableFunc(words, func(a, b string) int { return ranks[b] - ranks[a] })
	t := &focusTable{Focus: f, rarest: words[0], second: words[min(1, len(words)-1)], entries: make([]uint8, d.firstSpelled())}
	for entry := 1; entry < d.words.len(); entry++ {
		t.entries[d.places[entry]] = t.entryOf(d.words.at(entry))
	}
	for i, p := range d.phrases {
		left, right := t.entries[d.places[p.left]], t.entries[d.places[p.right/2]]
		t.entries[d.places[d.words.len()+i]] = (left&tokenBits + right&tokenBits) | (left|right)&^tokenBits
	}
	return t
}

func (t *focusTable) entryOf(text string) uint8 {
	entry := uint8(1)
	if t.isWord(text, t.rarest) {
		entry |= hasRarest
	}
	if t.isWord(text, t.second) {
		entry |= hasSecond
	}
	return entry
}

// nextCandidate returns the first symbol from at on that may be part of the phrase, or that stands for nothing, and how many tokens it has passed.
// Each symbol is at least one token, so a distance in symbols is enough, here and for the context.
func (t *focusTable) nextCandidate(symbols []uint32, entries []uint8, at int) (_, tokens int) {
	for ; ; at++ {
		count, passed := leadingOthers(symbols[at:], entries)
		if at, tokens = at+count, tokens+passed; at == len(symbols) {
			return at, tokens
		}
		for _, symbol := range symbols[max(at+1-len(t.Words), 0):min(at+len(t.Words), len(symbols))] {
			if place := int(symbol / 2); place >= len(entries) || entries[place]&hasSecond != 0 {
				return at, tokens
			}
		}
		tokens += int(entries[symbols[at]/2] & tokenBits)
	}
}

// leadingOthers counts the symbols, and their tokens, before the first that has the rarest word or stands for nothing.
func leadingOthers(symbols []uint32, entries []uint8) (count, tokens int) {
	for i, symbol := range symbols {
		place := uint(symbol / 2)
		if place >= uint(len(entries)) || entries[place] >= hasRarest {
			return i, tokens
		}
		tokens += int(entries[place] & tokenBits)
	}
	return len(symbols), tokens
}

// addFocused is [Buffer.addTokens] for the stretches of symbols that may have the focus's phrase.
func (b *Buffer) addFocused(limit int) (ok bool) {
	t, w := b.lent.focus, &b.decoded
	// The buffer has its own copy of the entries, so that the document's spelled words can follow them.
	entries := b.lent.entries[:len(t.entries)]
	for n := range w.spelledCount() {
		entries = append(entries, t.entryOf(view.String(w.spelledWord(n))))
	}
	b.lent.entries = entries
	b.lent.spelled = append(b.lent.spelled[:0], make([]uint32, w.spelledCount())...)
	all, firstSpelled, reach := w.symbols, uint32(b.spelled.Len()), len(t.Words)-1+min(max(t.Context, 0), len(w.symbols))
	defer func() { w.symbols = all }()
	// The symbols before done are in the columns, and those before at make up the columns as far as position.
	for done, at, position, end := 0, 0, len(b.words), len(b.words)+limit; ; at++ {
		var passed int
		if at, passed = t.nextCandidate(all, entries, at); at == len(all) {
			return true
		} else if position += passed; position > end || int(all[at]/2) >= len(entries) {
			return false
		}
		if start := at - reach; start > done {
			blank := position - len(b.words)
			for _, symbol := range all[start:at] {
				blank -= int(entries[symbol/2] & tokenBits)
			}
			b.words, b.spaces, done = append(b.words, make([]uint32, blank)...), append(b.spaces, make([]bool, blank)...), start
		}
		stop, finalSpace, first := min(at+reach+1, len(all)), w.finalSpace, len(b.words)
		if stop < len(all) {
			finalSpace = all[stop]%2 == 1
		}
		w.symbols, done = all[done:stop], stop
		if b.words, ok = w.appendTokens(b.words, b.packer.dictionary, firstSpelled, limit); !ok {
			return false
		}
		b.separateSpaces(first, finalSpace)
		b.numberSpelled(b.words[first:], firstSpelled)
		position += int(entries[all[at]/2] & tokenBits)
	}
}

// numberSpelled adds to the table only the spelled words that some tokens have, and gives those their indexes.
func (b *Buffer) numberSpelled(words []uint32, firstSpelled uint32) {
	for i, word := range words {
		if word < firstSpelled {
			continue
		}
		n := word - firstSpelled
		if b.lent.spelled[n] == 0 {
			b.lent.spelled[n] = b.addSpelled(view.String(b.decoded.spelledWord(n)))
		}
		words[i] = b.lent.spelled[n]
	}
}

// setFocus gives a focus to a buffer that lends its batches, or with nil takes it away.
func (b *Buffer) setFocus(t *focusTable) {
	if t != nil && t != b.lent.focus {
		b.lent.entries = slices.Clone(t.entries)
	}
	b.lent.focus = t
}

// focusTableFor returns the table for a focus, or nil if that has no words. The last table is kept, since the shards of a folder ask for the same.
func (p *Packer) focusTableFor(f Focus) *focusTable {
	if len(f.Words) == 0 {
		return nil
	}
	t := p.lastFocus.Load()
	if t == nil || !slices.Equal(t.Words, f.Words) || t.Lower != f.Lower || t.Context != f.Context {
		t = newFocusTable(Focus{slices.Clone(f.Words), f.Lower, f.Context}, p.dictionary)
		p.lastFocus.Store(t)
	}
	return t
}
