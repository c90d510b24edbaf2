package huffman

import (
	"cmp"
	"slices"
)

const (
	mergeRounds = 5
	// Phrases fill the dictionary up to usualEntries, or leastPhrases if it has more words than leave room for those.
	// More would save little, and reading would wait longer for memory.
	usualEntries, leastPhrases = 1 << 17, 1 << 15
	// A phrase has to save what its entry takes in the codebook, and a bit for each use, since it makes its parts rarer.
	phraseCost, useCost = 20 * bit, bit
)

// A phraseFinder merges neighbours into phrases, in rounds, as byte pair encoding does.
type phraseFinder struct {
	*fitter
	// The passages' symbols are divided among the workers. Each passage ends in a spelled word, which is in no phrase.
	parts []phrasePart
	sizes entrySizes
	// followers has the symbol after each one, by the entry of that one, and above it some of the passage's number.
	followers []uint32
}

type phrasePart struct {
	symbols      []uint32
	ends         []uint32 // of the passages
	firstPassage uint32
	counts       []uint32 // by entry
	neighbours   classPairs
}

// findPhrases returns the passages' steps as the merging leaves them.
func (f *fitter) findPhrases() [][]countedStep {
	p := &phraseFinder{fitter: f, sizes: wordSizes(f.words)}
	p.divide(f.shortPassages())
	for round := range mergeRounds {
		found := p.findPairs()
		// A round may take half of the room that is left, and the last one all.
		if room := (max(leastPhrases, usualEntries-f.words.len()) - len(f.phrases)) / min(2, mergeRounds-round); len(found) > room {
			slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.saving, a.saving) })
			found = found[:room]
		}
		if len(found) == 0 {
			break
		}
		p.merge(found)
	}
	steps := make([][]countedStep, len(p.parts))
	inParallel(len(p.parts), len(p.parts), func(_, i int) {
		context := uint32(plainContext)
		for j, symbol := range p.parts[i].symbols {
			step := firstGroupStep + symbol/2
			if symbol/2 == spelled {
				step = spellStep
			}
			p.parts[i].symbols[j] = countStep(step, symbol%2, context)
			context = uint32(f.classes[symbol/2] % classCount)
		}
		steps[i] = p.parts[i].symbols
	})
	return steps
}

// divide gives each worker consecutive passages with about as many tokens.
func (p *phraseFinder) divide(all []passage) {
	total := 0
	for _, passage := range all {
		total += len(passage.Symbols) + 1
	}
	starts, workers := []int{0}, workerCount()
	for n, before := 0, 0; n < len(all); n++ {
		if before += len(all[n].Symbols) + 1; before*workers >= total*len(starts) {
			starts = append(starts, n+1)
		}
	}
	p.parts, p.followers = make([]phrasePart, len(starts)-1), make([]uint32, total)
	inParallel(len(p.parts), len(p.parts), func(_, i int) {
		part, passages, end := &p.parts[i], all[starts[i]:starts[i+1]], 0
		for _, passage := range passages {
			end += len(passage.Symbols) + 1
			part.ends = append(part.ends, uint32(end))
		}
		part.symbols, part.firstPassage = make([]uint32, end), uint32(starts[i])
		for n, passage := range passages {
			renumberSymbols(part.symbols[int(part.ends[n])-1-len(passage.Symbols):], passage.Symbols, p.entries)
		}
	})
}

// merge gives entries to some pairs. Where two of them overlap, that of the greater affinity is merged.
func (p *phraseFinder) merge(found []candidate) {
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(a.affinity, b.affinity) })
	table := newPairTable(len(found))
	for _, c := range found {
		table.set(c.left, c.right, uint32(len(p.classes)))
		p.phrases, p.sizes = append(p.phrases, c.phrase), append(p.sizes, p.sizes.of(c.phrase))
		p.classes = append(p.classes, joinClasses(p.classes[c.left], p.classes[c.right/2]))
	}
	inParallel(len(p.parts), len(p.parts), func(_, i int) { p.parts[i].merge(table) })
}

func (p *phrasePart) merge(table pairTable) {
	merged, start := make([]uint32, passageTokens+2), uint32(0)
	size := 0
	for n, end := range p.ends {
		symbols := p.symbols[start:end]
		for i, right := range symbols[1:] {
			merged[i] = table.get(symbols[i]/2, right)
		}
		merged[len(symbols)-1], merged[len(symbols)] = 0, 0
		for i := 0; i < len(symbols); i++ {
			symbol, skip := symbols[i], 0
			if merged[i] >= max(merged[i+1], 1) {
				symbol, skip = 2*merged[i]+symbol%2, 1
			}
			p.symbols[size] = symbol
			size++
			i += skip
		}
		start, p.ends[n] = end, uint32(size)
	}
	p.symbols = p.symbols[:size]
}
