package huffman

import "slices"

// classPairs count symbols by their context, their flag and the class of their start.
type classPairs [classCount][2][classCount]int64

// A candidate is a pair that would pay for its entry.
type candidate struct {
	phrase
	saving int64
	// affinity is the pair's pointwise mutual information, beyond that of its classes.
	affinity int64
}

// findPairs returns the neighbours that would pay for an entry as a phrase. It groups the followers of each entry
// by a counting sort, which reads memory in order where a hash table of millions of pairs would not.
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

// scatter writes the part's followers, grouped by the entry before them. p.counts must say where those of each entry start.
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
