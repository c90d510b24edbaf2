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

// classPairs count symbols by their context, their flag and the class of their start.
type classPairs [classCount][2][classCount]int64

// A candidate is a pair that would pay for its entry.
type candidate struct {
	phrase
	saving int64
	// affinity is the pair's pointwise mutual information, beyond that of its classes.
	affinity int64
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

// findPairs sorts the followers by counting, which reads memory in order where a hash table of millions of pairs would not.
func (p *phraseFinder) findPairs() []candidate {
	entries := len(p.classes)
	inParallel(len(p.parts), len(p.parts), func(_, i int) { p.parts[i].count(p.classes) })
	model, starts := &pairModel{classes: p.classes, counts: make([]uint32, entries)}, make([]uint32, entries+1)
	for entry := range entries {
		for i := range p.parts {
			next := &p.parts[i].counts[entry]
			*next, model.counts[entry] = starts[entry]+model.counts[entry], model.counts[entry]+*next
		}
		starts[entry+1] = starts[entry] + model.counts[entry]
	}
	model.fit(p.parts)
	inParallel(len(p.parts), len(p.parts), func(_, i int) { p.parts[i].scatter(p.followers) })

	const entriesPerTask = 1024
	found, counters := make([][]candidate, entries/entriesPerTask+1), make([]pairCounter, workerCount())
	inParallel(len(counters), len(found), func(worker, task int) {
		for left := max(task*entriesPerTask, 1); left < min((task+1)*entriesPerTask, entries); left++ {
			counters[worker].count(p.followers[starts[left]:starts[left+1]], entries, func(right, count, passages uint32) {
				if c := model.judge(phrase{uint32(left), right}, count, passages); c.saving > 0 && p.sizes.of(c.phrase).fits() {
					found[task] = append(found[task], c)
				}
			})
		}
	})
	return slices.Concat(found...)
}

func (p *phrasePart) count(classes []uint8) {
	counts := slices.Grow(p.counts[:0], len(classes))[:len(classes)]
	clear(counts)
	p.neighbours = classPairs{}
	context := uint8(plainContext)
	for _, symbol := range p.symbols {
		class := classes[symbol/2]
		counts[symbol/2]++
		p.neighbours[context%classCount][symbol%2][class/classCount]++
		context = class
	}
	p.counts = counts
}

// scatter needs p.counts to say where the part's followers of each entry start.
func (p *phrasePart) scatter(followers []uint32) {
	next, start := p.counts, uint32(0)
	for n, end := range p.ends {
		passage, symbols := (p.firstPassage+uint32(n))<<pairBits, p.symbols[start:end]
		for i, right := range symbols[1:] {
			left := symbols[i] / 2
			followers[next[left]] = passage | right
			next[left]++
		}
		start = end
	}
}

// A pairCounter counts the followers of one entry after another.
type pairCounter struct {
	bySymbol []followerCount
	seen     []uint32
}

type followerCount struct {
	count          uint32
	passages, last uint16
}

// minPhrasePassages is how many passages must have a pair. Those of fewer are left to matches.
const minPhrasePassages = 3

func (c *pairCounter) count(followers []uint32, entries int, use func(right, count, passages uint32)) {
	if len(followers) < minPhrasePassages {
		return
	}
	if c.bySymbol == nil {
		c.bySymbol = make([]followerCount, 2*entries+1)
	}
	seen, distinct := slices.Grow(c.seen[:0], min(len(followers), 2*entries)+1), 0
	seen = seen[:cap(seen)]
	for _, follower := range followers {
		// The conditions are written so that they compile to no branch, since none could be predicted.
		right, passage := follower%(1<<pairBits), uint16(follower>>pairBits)+1
		f := &c.bySymbol[right]
		isNew, inNewPassage := 0, uint16(0)
		if f.count == 0 {
			isNew = 1
		}
		if f.last != passage {
			inNewPassage = 1
		}
		seen[distinct] = right
		distinct += isNew
		*f = followerCount{f.count + 1, min(f.passages+inNewPassage, 1<<16-2), passage}
	}
	for _, right := range seen[:distinct] {
		if f := c.bySymbol[right]; f.passages >= minPhrasePassages && right/2 != spelled {
			use(right, f.count, uint32(f.passages))
		}
		c.bySymbol[right] = followerCount{}
	}
	c.seen = seen
}

// A pairModel says how often a pair would occur if only the classes of its entries had to do with each other.
// The code for steps knows that much without a phrase.
type pairModel struct {
	classes []uint8
	counts  []uint32
	// logShares has, for each kind of neighbours, the logarithm of its share of all pairs of entries that have those classes.
	logShares classPairs
}

func (m *pairModel) fit(parts []phrasePart) {
	var ends, starts [classCount]int64
	for entry, count := range m.counts {
		ends[m.classes[entry]%classCount] += int64(count)
		starts[m.classes[entry]/classCount] += int64(count)
	}
	for end := range classCount {
		for space := range 2 {
			for start := range classCount {
				var count int64
				for i := range parts {
					count += parts[i].neighbours[end][space][start]
				}
				m.logShares[end][space][start] = log2(count) - log2(ends[end]) - log2(starts[start])
			}
		}
	}
}

// judge finds what a phrase would save. That counts once in a passage, since matches would take the rest.
func (m *pairModel) judge(p phrase, count, passages uint32) candidate {
	share := m.logShares[m.classes[p.left]%classCount][p.right%2][m.classes[p.right/2]/classCount]
	affinity := log2(int64(count)) - log2(int64(m.counts[p.left])) - log2(int64(m.counts[p.right/2])) - share
	return candidate{p, int64(passages)*(affinity-useCost) - phraseCost, affinity}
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
