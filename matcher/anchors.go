package matcher

import (
	"math/bits"
	"slices"
)

// A startIndex says where matches can start, so that the tree is walked only from there.
//
// A pattern that starts with a test such as IS_ALPHA could start almost anywhere. But most patterns need a certain
// word somewhere, their anchor. Those are tried outwards from that word. The others are known by their first tokens.
type startIndex struct {
	// These are by the condition that their test needs, or under 0 if there is none.
	anchors    lists[anchor]
	firstTests lists[uint32]
}

// An anchor is a token pattern as seen from one of its tokens. The steps on each side lead away from that.
type anchor struct {
	test          uint32
	before, after []repeat
}

// A repeat is a step whose test is a number in the tree.
type repeat struct {
	test        uint32
	least, most int
}

// maxAnchors is the most patterns that one condition anchors, since each is tried in turn.
const maxAnchors = 32

// anchorsPerWalk is about how many anchors can be tried in the time of one walk.
const anchorsPerWalk = 10

type startIndexBuilder struct {
	tree       *treeBuilder
	anchors    []owned[anchor]
	anchored   map[uint32]int // how many, by condition
	firstTests []owned[uint32]
	isFirst    map[uint32]bool // by test
}

func newStartIndexBuilder(tree *treeBuilder) *startIndexBuilder {
	return &startIndexBuilder{tree: tree, anchored: map[uint32]int{}, isFirst: map[uint32]bool{}}
}

func (b *startIndexBuilder) addFirstTest(test uint32) {
	if !b.isFirst[test] {
		b.isFirst[test], b.firstTests = true, append(b.firstTests, owned[uint32]{b.tree.words[test], test})
	}
}

func (b *startIndexBuilder) addPattern(steps []repeat) {
	at := b.chooseAnchor(steps)
	if at < 0 {
		for _, s := range steps {
			b.addFirstTest(s.test)
			if s.least > 0 {
				break
			}
		}
		return
	}
	// The anchor is the first token of its step, and the rest of that step comes after it.
	a, rest := anchor{test: steps[at].test, before: slices.Clone(steps[:at])}, steps[at]
	slices.Reverse(a.before)
	rest.least--
	if rest.most != unbounded {
		rest.most--
	}
	if rest.most != 0 {
		a.after = append(a.after, rest)
	}
	a.after = append(a.after, steps[at+1:]...)
	key := b.tree.words[a.test]
	b.anchors = append(b.anchors, owned[anchor]{key, a})
	b.anchored[key]++
}

// chooseAnchor returns the step that seems rarest among those that need a certain word, or -1 if the tree does as well without one.
func (b *startIndexBuilder) chooseAnchor(steps []repeat) int {
	words := b.tree.words
	best, startsWithWord := -1, words[steps[0].test] != 0 && steps[0].least > 0
	for i, s := range steps {
		word := words[s.test]
		needsWord := word != 0 && s.least > 0
		isWalkCheaper := startsWithWord && b.tree.uses[word] > anchorsPerWalk
		if !needsWord || isWalkCheaper || b.anchored[word] >= maxAnchors {
			continue
		}
		if best < 0 || b.isRarer(word, words[steps[best].test]) {
			best = i
		}
	}
	return best
}

// isRarer guesses from the patterns that test each word, and then from its length, since common words are short.
func (b *startIndexBuilder) isRarer(word, other uint32) bool {
	if uses := b.tree.uses; uses[word] != uses[other] {
		return uses[word] < uses[other]
	}
	return b.tree.conditions[word-1].shortestValue() > b.tree.conditions[other-1].shortestValue()
}

// shortestValue returns the length of the condition's shortest value, or 0 if it has no list of values.
func (c *condition) shortestValue() int {
	if len(c.values) == 0 {
		return 0
	}
	return len(slices.MinFunc(c.values, func(a, b string) int { return len(a) - len(b) }))
}

func (b *startIndexBuilder) index() startIndex {
	keys := len(b.tree.conditions) + 1
	return startIndex{newLists(keys, b.anchors), newLists(keys, b.firstTests)}
}

// findStarts marks the tokens of the document at which a match may start.
func (w *walker) findStarts() {
	w.starts = append(w.starts[:0], make([]uint64, len(w.tokens)/64+1)...)
	allBefore := 0 // a match may start at any token before this, since its anchor is too far away to tell
	for at := 0; ; at++ {
		if at += leadingIdle(w.tokens[at:], w.isIdle); at == len(w.tokens) {
			break
		}
		token := &w.infos[w.tokens[at]]
		if token.isFirst {
			w.markStart(at)
		}
		for _, a := range token.anchors {
			if w.distances(a.after, at, 1) == 0 {
				continue
			}
			for found := w.distances(a.before, at, -1); found != 0; found &= found - 1 {
				if distance := bits.TrailingZeros64(found); distance < tooFar {
					w.markStart(at - distance)
				} else {
					allBefore = at + 1
				}
			}
		}
	}
	for at := range allBefore {
		w.markStart(at)
	}
}

func (w *walker) markStart(at int) { w.starts[at/64] |= 1 << (at % 64) }

// leadingIdle returns how many of the first tokens neither start nor anchor a pattern.
func leadingIdle(tokens []uint32, isIdle []bool) int {
	for i, class := range tokens {
		if !isIdle[class] {
			return i
		}
	}
	return len(tokens)
}

// tooFar is the distance from an anchor at which the steps are no longer followed.
const tooFar = 32

// distances returns a bit for each number of tokens that some steps can take, on one side of an anchor.
// If they can go as far as tooFar, that bit is all that it returns.
func (w *walker) distances(steps []repeat, anchorAt, direction int) uint64 {
	reached := uint64(1)
	for _, s := range steps {
		test, front := &w.tests[s.test], reached
		if s.least > 0 {
			reached = 0
		}
		for taken := 1; front != 0 && (taken <= s.most || s.most == unbounded); taken++ {
			var further uint64
			for ; front != 0; front &= front - 1 {
				distance := bits.TrailingZeros64(front) + 1
				if at := uint(anchorAt + direction*distance); at < uint(len(w.tokens)) && test.passes(&w.infos[w.tokens[at]].facts) {
					further |= 1 << distance
				}
			}
			if further >= 1<<tooFar {
				return 1 << tooFar
			}
			if front = further; taken >= s.least {
				front, reached = further&^reached, reached|further
			}
		}
		if reached == 0 {
			break
		}
	}
	return reached
}

// nextStart returns the first marked token from one on, or else the limit.
func (w *walker) nextStart(at, limit int) int {
	for ; at < limit; at = at&^63 + 64 {
		if marks := w.starts[at/64] >> (at % 64); marks != 0 {
			return min(at+bits.TrailingZeros64(marks), limit)
		}
	}
	return limit
}
