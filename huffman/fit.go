package huffman

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/vocab"
)

// Codebook returns the codebook file that suits the counts. It works on every core. Equal counts give equal bytes.
func (c *Counts) Codebook() []byte {
	c.bound(true)
	f := newFitter(c)
	f.chooseWords()
	f.shortenSample()
	steps := f.findPhrases()
	// The phrases were found by merging pairs, and records are parsed in another way. So parse
	// the sample as a packer would with the code so far, and fit the code to that.
	steps = f.parse(f.fitSteps(steps, true))
	return f.finish(f.fitSteps(steps, false)).encode()
}

// A fitter makes one codebook. Until it finishes, the entries are the words in byte order, and then the phrases as they were found.
type fitter struct {
	strings  *vocab.Lexemes
	passages []passage // in an order that depends only on their content
	tallies  tallies

	entries []uint32 // by string: its word, or spelled
	words   wordList
	counts  []stringCount // by entry of a word
	classes []uint8       // by entry; 0 for a word that is no token
	phrases []phrase

	// Of the whole sample, the passages are this share, in units of wholeShare, and have so many tokens of each word.
	share        int64
	parsedTokens []uint32
}

func newFitter(c *Counts) *fitter {
	f := &fitter{strings: c.strings.Lexemes()}
	f.tallies.addAll(&c.given, nil)
	for i := range c.sample.Strata {
		f.passages = append(f.passages, c.sample.Strata[i].Passages...)
		f.tallies.addAll(&c.sample.Strata[i].Tallies, nil)
	}
	// A frequency that was given in parts has to saturate before it is added to any total.
	f.tallies[wordModel].compact()
	slices.SortFunc(f.passages, func(a, b passage) int {
		if a.Hash != b.Hash {
			return cmp.Compare(a.Hash, b.Hash)
		}
		// One text may have been tokenized in two ways.
		bySymbols := slices.CompareFunc(a.Symbols, b.Symbols, func(x, y uint32) int {
			return cmp.Or(strings.Compare(f.strings.Text(x/2), f.strings.Text(y/2)), cmp.Compare(x%2, y%2))
		})
		return cmp.Or(bySymbols, cmp.Compare(symbolOf(endStep, a.FinalSpace), symbolOf(endStep, b.FinalSpace)))
	})
	return f
}

// A stringCount says how a string is used.
type stringCount struct {
	tokens, passages, lastPassage uint32
	given, values                 uint32
}

func (c stringCount) total() uint32 { return saturatingAdd(saturatingAdd(c.tokens, c.given), c.values) }

// shortPassages returns the passages, with any that is a large share of the sample cut into parts. What such a passage
// repeats then counts as being in several, and so gets a code, which costs less than matches.
func (f *fitter) shortPassages() (short []passage) {
	const leastPassages, leastTokens = 32, 8
	total := 0
	for _, p := range f.passages {
		total += len(p.Symbols)
	}
	for _, p := range f.passages {
		for symbols := range slices.Chunk(p.Symbols, max(total/leastPassages, leastTokens)) {
			short = append(short, passage{Symbols: symbols})
		}
	}
	return short
}

func (f *fitter) countStrings() []stringCount {
	counts := make([]stringCount, f.strings.Len())
	for n, p := range f.shortPassages() {
		for _, symbol := range p.Symbols {
			c := &counts[symbol/2]
			passages := c.passages
			if c.lastPassage != uint32(n+1) {
				passages++
			}
			c.tokens, c.passages, c.lastPassage = c.tokens+1, passages, uint32(n+1)
		}
	}
	f.tallies.eachString(func(m int, index, count uint32) {
		if c := &counts[index]; m == wordModel {
			c.given = saturatingAdd(c.given, count)
		} else {
			c.values = saturatingAdd(c.values, count)
		}
	})
	return counts
}

// chooseWords fills the dictionary with the words of two passages or more, since a record spells a word only once.
// The others show how often new text will need spelling, and how.
func (f *fitter) chooseWords() {
	type word struct {
		text  string
		index uint32
	}
	counts := f.countStrings()
	var chosen []word
	for i, c := range counts {
		text, uses := f.strings.Text(uint32(i)), int64(c.passages)+int64(c.given)+int64(c.values)
		if uses >= 2 && text != "" && len(text) <= maxWordBytes && utf8.ValidString(text) {
			chosen = append(chosen, word{text, uint32(i)})
		}
	}
	byText := func(x, y word) int { return strings.Compare(x.text, y.text) }
	slices.SortFunc(chosen, byText)
	if len(chosen) > maxWords {
		slices.SortStableFunc(chosen, func(x, y word) int { return cmp.Compare(counts[y.index].total(), counts[x.index].total()) })
		chosen = chosen[:maxWords]
		slices.SortFunc(chosen, byText)
	}
	size := len(chosen) + 1
	f.entries = make([]uint32, len(counts))
	f.words.add("")
	f.counts, f.classes = make([]stringCount, size), make([]uint8, size)
	for i, w := range chosen {
		entry, c := i+1, counts[w.index]
		f.words.add(w.text)
		f.entries[w.index], f.counts[entry] = uint32(entry), c
		if c.tokens > 0 || c.given > 0 {
			f.classes[entry] = classOf(w.text)
		}
	}
	spelling := new(byteCounts)
	for i, c := range counts {
		if f.entries[i] == spelled && i > 0 && (c.given > 0 || c.values > 0) {
			spelling.addString(f.strings.Text(uint32(i)))
		}
	}
	spelling.addTo(&f.tallies[spellingModel])
}

const wholeShare = 1 << 10

// maxParsedTokens is a variable only for the tests.
var maxParsedTokens = 3 << 20

// shortenSample keeps the passages that are to be parsed. Any text after those would take time and change few phrases.
func (f *fitter) shortenSample() {
	f.parsedTokens = make([]uint32, f.words.len())
	kept, parsed, total := f.passages[:0], 1, 1
	for _, p := range f.passages {
		total += len(p.Symbols)
		if parsed < maxParsedTokens {
			kept, parsed = append(kept, p), total
			for _, symbol := range p.Symbols {
				f.parsedTokens[f.entries[symbol/2]]++
			}
		}
	}
	f.passages, f.share = kept, max(int64(parsed)*wholeShare/int64(total), 1)
}

// finish leaves out the phrases that are not used, gives the entries their numbers, and fits the other models.
func (f *fitter) finish(code *stepCode) *codebook {
	book := &codebook{words: f.words, labels: slices.Clone(code.labels[:f.words.len()])}
	for entry, l := range book.labels {
		if !l.hasCode() {
			book.labels[entry].rank = rankOf(int64(f.counts[entry].total()))
		}
	}
	numbers := append(numberWords(book.labels), make([]uint32, len(f.phrases))...)
	for _, round := range f.phrasesByDepth(code.labels) {
		renumbered := func(entry uint32) phrase {
			p := f.phrase(entry)
			return phrase{numbers[p.left], 2*numbers[p.right/2] + p.right%2}
		}
		keys := make([]uint64, len(round))
		for i, entry := range round {
			keys[i] = (uint64(renumbered(entry).left)<<pairBits|uint64(renumbered(entry).right))<<pairBits | uint64(entry)
		}
		slices.Sort(keys)
		for _, key := range keys {
			entry := uint32(key % (1 << pairBits))
			numbers[entry] = uint32(f.words.len() + len(book.phrases))
			book.phrases, book.phraseRanks = append(book.phrases, renumbered(entry)), append(book.phraseRanks, code.labels[entry].rank)
		}
	}
	indexes := make([]uint32, len(f.entries))
	for i, entry := range f.entries {
		indexes[i] = numbers[entry]
	}
	book.models[wordModel] = code.model
	for m := wordModel + 1; m < modelCount; m++ {
		size, required := alphabet(m, f.words.len(), 0)
		book.models[m] = fitModel(f.tallies[m].summed(renumber(m, indexes)), size, required)
	}
	return book
}

func (f *fitter) phrase(entry uint32) phrase { return f.phrases[int(entry)-f.words.len()] }

// phrasesByDepth returns the phrases that have a code or are part of one that has, each in the round after those of its parts.
func (f *fitter) phrasesByDepth(labels []label) (rounds [][]uint32) {
	needed := make([]bool, len(labels))
	for entry := len(labels) - 1; entry >= f.words.len(); entry-- {
		if p := f.phrase(uint32(entry)); needed[entry] || labels[entry].hasCode() {
			needed[entry], needed[p.left], needed[p.right/2] = true, true, true
		}
	}
	depths := make([]uint8, len(labels))
	for entry := f.words.len(); entry < len(labels); entry++ {
		if p := f.phrase(uint32(entry)); needed[entry] {
			depth := max(depths[p.left], depths[p.right/2])
			if depths[entry] = depth + 1; int(depth) == len(rounds) {
				rounds = append(rounds, nil)
			}
			rounds[depth] = append(rounds[depth], uint32(entry))
		}
	}
	return rounds
}
