package matcher

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A plainStep is one of a pattern, for a search that tries everything.
type plainStep struct {
	written     string
	passes      func(word string) bool
	least, most int
}

var randomWords = []string{"a", "b", "c", "D", "E", "7"}

func randomStep(random *rand.Rand) (s plainStep) {
	word, other := randomWords[random.IntN(len(randomWords))], randomWords[random.IntN(len(randomWords))]
	tests := []plainStep{
		{written: `"ORTH": "` + word + `", `, passes: func(w string) bool { return w == word }},
		{written: `"ORTH": {"IN": ["` + word + `", "` + other + `"]}, `, passes: func(w string) bool { return w == word || w == other }},
		{written: `"ORTH": {"NOT_IN": ["` + word + `"]}, `, passes: func(w string) bool { return w != word }},
		{written: `"IS_LOWER": true, `, passes: func(w string) bool { return w >= "a" }},
		{written: `"IS_DIGIT": false, `, passes: func(w string) bool { return w != "7" }},
		{passes: func(string) bool { return true }},
	}
	s = tests[random.IntN(len(tests))]
	operators := []plainStep{{"1", nil, 1, 1}, {"1", nil, 1, 1}, {"!", nil, 1, 1}, {"?", nil, 0, 1}, {"*", nil, 0, 999}, {"+", nil, 1, 999}, {"{2,4}", nil, 2, 4}, {"{,40}", nil, 0, 40}, {"{3,}", nil, 3, 999}}
	op, passes := operators[random.IntN(len(operators))], s.passes
	return plainStep{`{` + s.written + `"OP": "` + op.written + `"}`, func(w string) bool { return passes(w) != (op.written == "!") }, op.least, op.most}
}

// plainEnds says for each place whether the steps can take the words from start up to there.
func plainEnds(steps []plainStep, words []string, start int) []bool {
	reached := make([]bool, len(words)+1)
	reached[start] = true
	for _, s := range steps {
		next := make([]bool, len(reached))
		for from := range reached {
			for at := from; reached[from] && at-from <= s.most; at++ {
				if next[at] = next[at] || at-from >= s.least; at == len(words) || !s.passes(words[at]) {
					break
				}
			}
		}
		reached = next
	}
	return reached
}

func plainMatches(patterns [][]plainStep, labels, words []string) (all []Match) {
	for start := range words {
		var own []Match
		for n, steps := range patterns {
			for end, isEnd := range plainEnds(steps, words, start) {
				if m := (Match{Start: start, End: end, Label: labels[n]}); isEnd && end > start && !slices.Contains(own, m) {
					own = append(own, m)
				}
			}
		}
		slices.SortStableFunc(own, func(a, b Match) int { return a.End - b.End })
		all = append(all, own...)
	}
	return all
}

func plainEntities(matches []Match, length int) (chosen []Match) {
	matches, taken := slices.Clone(matches), make([]bool, length)
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.End-b.Start, a.End-a.Start) })
	for _, m := range matches {
		if !slices.Contains(taken[m.Start:m.End], true) {
			chosen = append(chosen, m)
			copy(taken[m.Start:], slices.Repeat([]bool{true}, m.End-m.Start))
		}
	}
	slices.SortFunc(chosen, func(a, b Match) int { return a.Start - b.Start })
	return chosen
}

// The documents are long enough for checkpoints, and for anchors that are too far, which spaCy is too slow to judge.
func TestRandomPatternsAgreeWithAPlainSearch(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		var file strings.Builder
		patterns, labels := make([][]plainStep, 1+random.IntN(1<<random.IntN(6))), []string{}
		for n := range patterns {
			var written []string
			for range 1 + random.IntN(4) {
				patterns[n] = append(patterns[n], randomStep(random))
				written = append(written, patterns[n][len(written)].written)
			}
			labels = append(labels, fmt.Sprint("L", random.IntN(3)))
			fmt.Fprintf(&file, `{"label": "%s", "pattern": [%s]}`+"\n", labels[n], strings.Join(written, ", "))
		}
		m := compileWith(t, file.String(), Options{Language: "xx"})
		for _, forgets := range []bool{false, true} {
			if forgets {
				m.idle[0].maxBytes = -1 << 30
			}
			var words []string
			for length := random.IntN(100); len(words) < length; {
				words = append(words, slices.Repeat(randomWords[random.IntN(len(randomWords)):][:1], 1+random.IntN(1<<random.IntN(6)))...)
			}
			batch, want := spaced(strings.Join(words, " ")), plainMatches(patterns, labels, words)
			got, count, entities := allMatches(t, m, batch), must(m.Count(batch)), entitiesIn(must(m.SetEntities(batch)))
			if wantEntities := plainEntities(want, len(words)); !slices.Equal(got, want) || int(count) != len(want) || !slices.Equal(entities, wantEntities) {
				t.Fatalf("seed %d, %v:\n%sfound %d and counted %d of %d; the entities are\n%s, want\n%s", seed, words, &file, len(got), count, len(want), describe(entities), describe(wantEntities))
			}
		}
	}
}
