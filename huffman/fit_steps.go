package huffman

import (
	"math/bits"
	"slices"
)

// A countedStep is a step of the sample, with its flag and its context. From firstGroupStep
// on, it has an entry and not a group, since the groups are chosen by the counts.
type countedStep = uint32

func countStep(step, space, context uint32) countedStep { return (2*step+space)*classCount + context }

// A stepCode is the code for the words and phrases of a fitter.
type stepCode struct {
	labels []label
	*grouping
	model model
}

// fitSteps fits a code to steps. If they have no matches yet, those get likely costs.
func (f *fitter) fitSteps(parts [][]countedStep, lacksMatches bool) *stepCode {
	counts := make([]int64, firstGroupStep+len(f.classes))
	for _, steps := range parts {
		for _, s := range steps {
			counts[s/classCount/2]++
		}
	}
	counts = counts[firstGroupStep:]
	dropped := f.dropPhrases(counts, lacksMatches)
	for entry := range counts {
		counts[entry] = f.inWholeSample(entry, counts[entry])
	}
	code := &stepCode{labels: chooseLabels(counts, f.classes)}
	code.grouping = newGrouping(code.labels)

	inContext := make([]uint32, 2*code.stepCount()*classCount)
	var add func(s countedStep)
	add = func(s countedStep) {
		if step := s / classCount / 2; step >= firstGroupStep {
			entry := step - firstGroupStep
			if dropped[entry] {
				p := f.phrase(entry)
				add(countStep(firstGroupStep+p.left, s/classCount%2, s%classCount))
				add(countStep(firstGroupStep+p.right/2, p.right%2, uint32(f.classes[p.left]%classCount)))
				return
			}
			s = countStep(uint32(code.steps[entry]), 0, s%(2*classCount))
		}
		inContext[s]++
	}
	total := 0
	for _, steps := range parts {
		total += len(steps)
		for _, s := range steps {
			add(s)
		}
	}
	var t tally
	for p := range f.tallies[wordModel].all() {
		step := uint32(spellStep)
		if entry := f.entries[p.Symbol/2]; entry != spelled {
			step = uint32(code.steps[entry])
		}
		t.add(noContext, 2*step+p.Symbol%2, p.Count)
		total += int(p.Count)
	}
	for s, count := range inContext {
		if count > 0 {
			t.add(uint32(s%classCount), uint32(s/classCount), count)
		}
	}
	addLikelySteps(&t, inContext, total, lacksMatches)
	code.model = fitModel(t.summed(numbering{}), 2*code.stepCount(), 2*code.stepCount())
	return code
}

// inWholeSample estimates how many steps an entry has in the whole sample, from those that it has in the parsed passages.
func (f *fitter) inWholeSample(entry int, steps int64) int64 {
	if entry >= f.words.len() {
		return steps * wholeShare / f.share
	} else if f.classes[entry] == 0 {
		return 0
	}
	// A word's other tokens take steps as its parsed ones do. If those are few, it is likely to take one in each passage.
	c, parsed := f.counts[entry], int64(f.parsedTokens[entry])
	tokens, weight := int64(c.tokens), int64(tune("weight", 2))
	rate := (steps<<16 + weight*(int64(c.passages)<<16)/max(tokens, 1)) / (parsed + weight)
	// Any word that was a token gets a code, even if the sample has it only in phrases.
	return max(steps+((tokens-parsed)*rate+1<<15)>>16+int64(c.given), 1)
}

// addLikelySteps makes sure that matches and spelling are cheap enough for text that needs more of them than the sample.
func addLikelySteps(t *tally, inContext []uint32, total int, lacksMatches bool) {
	var byContext [classCount]int
	for s, count := range inContext {
		byContext[s%classCount] += int(count)
		total -= int(count)
	}
	shift := tune("prior", 15)
	if lacksMatches {
		shift = tune("prior1", 9)
	}
	for context, count := range append(byContext[:], total) {
		if context == classCount {
			context = noContext
		}
		for symbol := uint32(2 * spellStep); symbol < 2*firstGroupStep; symbol++ {
			const likelySizes = 14
			likely := count >> shift
			if step := symbol / 2; step == spellStep {
				likely = count >> tune("priors", 10)
			} else if size := (step - firstMatchStep) % distanceSizes; size >= likelySizes {
				likely >>= 2 * (size - likelySizes + 1)
			}
			if likely > 0 {
				t.add(uint32(context), symbol, uint32(min(likely, 1<<31)))
			}
		}
	}
}

// dropPhrases gives the counts of the phrases that are too rare to their parts.
func (f *fitter) dropPhrases(counts []int64, first bool) (dropped []bool) {
	least := int64(tune("least", 2))
	if first {
		least = int64(tune("least1", 2))
	}
	dropped = make([]bool, len(counts))
	for entry := len(counts) - 1; entry >= f.words.len(); entry-- {
		if p := f.phrase(uint32(entry)); counts[entry] < least {
			counts[p.left] += counts[entry]
			counts[p.right/2] += counts[entry]
			counts[entry], dropped[entry] = 0, true
		}
	}
	return dropped
}

// rankOf has four ranks for each doubling.
func rankOf(count int64) uint8 { return uint8(1 + 4*log2(count)/bit) }

// chooseLabels groups the entries of each class by their counts. An entry that has no count gets no code.
func chooseLabels(counts []int64, classes []uint8) []label {
	// The key of an entry sorts it by class, and then by falling count.
	const countBits = 34
	var total int64
	labels, keys := make([]label, len(counts)), make([]uint64, 0, len(counts))
	for entry, count := range counts {
		if labels[entry].class = classes[entry]; count > 0 {
			keys = append(keys, (uint64(classes[entry])<<countBits|uint64(1<<countBits-1-count))<<pairBits|uint64(entry))
			total += count
		}
	}
	slices.Sort(keys)
	// A group is as large as it can be while its members lose no more than this by having codes of one length.
	maxLoss := max(total*bit>>tune("loss", 11), int64(tune("minloss", 100))*bit)
	sorted := make([]int64, len(keys))
	for i, key := range keys {
		sorted[i] = counts[key%(1<<pairBits)]
	}
	for len(keys) > 0 {
		members, _ := slices.BinarySearch(keys, (keys[0]>>(countBits+pairBits)+1)<<(countBits+pairBits))
		starts, means := divideIntoGroups(sorted[:members], maxLoss)
		for g, rank := len(means)-1, uint8(0); g >= 0; g-- {
			rank = max(rankOf(means[g]), min(rank, 254)+1)
			for _, key := range keys[starts[g]:starts[g+1]] {
				labels[key%(1<<pairBits)].rank = rank
			}
		}
		keys, sorted = keys[members:], sorted[members:]
	}
	return labels
}

// divideIntoGroups cuts falling counts into runs, each but the last of a power of two.
func divideIntoGroups(counts []int64, maxLoss int64) (starts []int, means []int64) {
	for start := 0; start < len(counts); {
		var size int
		var sum, entropy, mean int64
		for i, count := range counts[start:] {
			sum, entropy = sum+count, entropy+count*log2(count)
			if n := i + 1; n&(n-1) == 0 || start+n == len(counts) {
				if loss := entropy + sum*(int64(bits.Len(uint(n-1)))*bit-log2(sum)); loss > maxLoss && n > 1 {
					break
				}
				size, mean = n, sum/int64(n)
			}
		}
		starts, means = append(starts, start), append(means, mean)
		start += size
	}
	return append(starts, len(counts)), means
}

// parse returns the steps that a packer would take for the sample, and counts the bytes that it would spell.
func (f *fitter) parse(code *stepCode) [][]countedStep {
	book := newPhrasebook(newDictionary(f.words, f.phrases, code.places), code.grouping, newModelEncoder(&code.model))
	type worker struct {
		parser
		tokens   []uint32
		repeats  repeatFinder
		spelling byteCounts
	}
	workers, steps := make([]*worker, workerCount()), make([][]countedStep, len(f.passages))
	inParallel(len(workers), len(f.passages), func(n, i int) {
		if workers[n] == nil {
			workers[n] = &worker{parser: parser{phrasebook: book}, repeats: repeatFinder{repeatCoding: spellingRepeats}}
		}
		w := workers[n]
		w.tokens = append(w.tokens[:0], f.passages[i].Symbols...)
		w.parse(w.tokens, f.entries)
		w.repeats.start("")
		for _, word := range w.spelled {
			w.repeats.count(&w.spelling, f.strings.Text(word))
		}
		steps[i] = slices.Clone(w.countedSteps(f.passages[i].FinalSpace))
	})
	for _, w := range workers {
		if w != nil {
			w.spelling.addTo(&f.tallies[spellingModel])
		}
	}
	return steps
}

// countedSteps is [parser.write] for counting. It overwrites the symbols.
func (p *parser) countedSteps(finalSpace bool) []countedStep {
	steps, context, matches := p.symbols[:0], uint32(plainContext), p.matches
	for i := uint32(0); int(i) < len(p.symbols); {
		entry, space := p.symbols[i]/2, p.symbols[i]%2
		if len(matches) > 0 && matches[0].at == i {
			m := matches[0]
			step, _ := matchStep(m.length, m.distance)
			steps = append(steps, countStep(step, space, context))
			context, matches, i = contextAfterMatch(m.length), matches[1:], i+m.length
			continue
		}
		step := firstGroupStep + entry
		if entry >= p.spelledEntry() {
			step = spellStep
		}
		steps = append(steps, countStep(step, space, context))
		context, i = p.spent[i+1]%classCount, i+1
	}
	return append(steps, symbolOf(endStep, finalSpace)*classCount+context)
}
