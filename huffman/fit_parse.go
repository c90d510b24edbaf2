package huffman

import (
	"slices"
)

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
