package huffman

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
	dropped := f.dropPhrases(counts)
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
	const weight = 2
	tokens := int64(c.tokens)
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
	// These are the least shares of a context's steps.
	spellingShare, matchShare := 1<<10, 1<<15
	if lacksMatches {
		matchShare = 1 << 9
	}
	for context, count := range append(byContext[:], total) {
		if context == classCount {
			context = noContext
		}
		for symbol := uint32(2 * spellStep); symbol < 2*firstGroupStep; symbol++ {
			const likelySizes = 14
			likely := count / matchShare
			if step := symbol / 2; step == spellStep {
				likely = count / spellingShare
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
func (f *fitter) dropPhrases(counts []int64) (dropped []bool) {
	const least = 2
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
