package matcher

import (
	"cmp"
	"slices"
	"sort"
	"strconv"

	"github.com/corpuspack/corpuspack/internal/view"
)

// A tree is all the patterns as one nondeterministic automaton, in which those that begin alike share nodes. The root is node 0.
//
// An edge is keyed if its test needs a rare word, and otherwise general. A port is a node
// that can be reached from the root by general edges alone, and that has keyed edges.
type tree struct {
	// These are by node.
	edges   lists[edge]   // sorted by key
	skips   lists[uint32] // the nodes that are reached without a token
	endings lists[uint32] // the patterns that end here
	traits  []traits

	startIndex
	ports map[uint32]uint32 // their numbers, by node
	tests []compiledTest
	// These are by condition.
	entries   lists[entry] // those that have it as their key
	bits      []uint64     // its bit among a token's facts, or 0
	isGeneral []bool       // whether a general edge depends on it
}

// An edge takes one token that passes a test. Its key is a condition on a rare word that the test needs, or 0.
type edge struct{ key, test, to uint32 }

// An entry is a keyed edge from a port.
type entry struct{ port, test, to uint32 }

// traits say what needs doing at a node, or at any of a set of nodes.
type traits uint8

const (
	hasSkips traits = 1 << iota
	finishes
	loops // an edge leads back to it
)

// lists hold a list for each node or condition, end to end.
type lists[T any] struct {
	items  []T
	starts []uint32
}

func (l *lists[T]) of(node uint32) []T { return l.items[l.starts[node]:l.starts[node+1]] }

// An owned is an item of one node's list.
type owned[T any] struct {
	node uint32
	item T
}

func newLists[T any](nodes int, all []owned[T]) lists[T] {
	l := lists[T]{make([]T, len(all)), make([]uint32, nodes+2)}
	for _, o := range all {
		l.starts[o.node+2]++
	}
	for node := range nodes {
		l.starts[node+2] += l.starts[node+1]
	}
	for _, o := range all {
		l.items[l.starts[o.node+1]] = o.item
		l.starts[o.node+1]++
	}
	return l
}

// A quantifier says how often a branch takes its test. Every repeat is spelled out in these.
type quantifier uint32

const (
	once quantifier = iota
	onceOrNever
	anyNumber
)

type branch struct {
	from, test uint32
	quantifier quantifier
}

type treeBuilder struct {
	conditions []condition
	tests      []test
	words      []uint32 // by test, as [wordOf] gives them
	uses       []int    // by condition of a token pattern
	testOf     map[string]uint32
	children   map[branch]uint32
	starts     *startIndexBuilder

	edges           []owned[edge]
	skips, finished []owned[uint32]
	traits          []traits
}

func newTreeBuilder(p *Patterns) *treeBuilder {
	b := &treeBuilder{conditions: slices.Clone(p.conditions), uses: countUses(p), testOf: map[string]uint32{}, children: map[branch]uint32{}, traits: []traits{0}}
	markCommon(b.conditions, b.uses)
	b.starts = newStartIndexBuilder(b)
	return b
}

// addTest returns the number of a test, which is that of any earlier one like it.
func (b *treeBuilder) addTest(t test) uint32 {
	spelling := strconv.FormatBool(t.negated) + string(view.Bytes(t.terms))
	number, found := b.testOf[spelling]
	if !found {
		number = uint32(len(b.tests))
		b.testOf[spelling] = number
		b.tests, b.words = append(b.tests, t), append(b.words, wordOf(t, b.conditions))
	}
	return number
}

func (b *treeBuilder) keyOf(test uint32) uint32 {
	if word := b.words[test]; word != 0 && b.conditions[word-1].isRareWord() {
		return word
	}
	return 0
}

// extend returns the node that a branch leads to, which it adds if that is new.
func (b *treeBuilder) extend(br branch) uint32 {
	if child, found := b.children[br]; found {
		return child
	}
	child, from := uint32(len(b.traits)), br.from
	b.children[br], b.traits = child, append(b.traits, 0)
	if br.quantifier != once {
		b.skips = append(b.skips, owned[uint32]{from, child})
		b.traits[from] |= hasSkips
	}
	if br.quantifier == anyNumber {
		from, b.traits[child] = child, loops
	}
	b.edges = append(b.edges, owned[edge]{from, edge{b.keyOf(br.test), br.test, child}})
	return child
}

// addPattern adds the token pattern that has this number.
func (b *treeBuilder) addPattern(steps []step, pattern int) {
	node, repeats := uint32(0), make([]repeat, len(steps))
	for i, s := range steps {
		repeats[i] = repeat{b.addTest(s.test), s.least, s.most}
		node = b.addStep(node, repeats[i])
	}
	b.finish(node, pattern)
	b.starts.addPattern(repeats)
}

// addStep returns the node that follows a step from another.
func (b *treeBuilder) addStep(node uint32, s repeat) uint32 {
	test := s.test
	for range s.least {
		node = b.extend(branch{node, test, once})
	}
	if s.most == unbounded {
		return b.extend(branch{node, test, anyNumber})
	}
	for range s.most - s.least {
		node = b.extend(branch{node, test, onceOrNever})
	}
	return node
}

func (b *treeBuilder) finish(node uint32, pattern int) {
	b.finished = append(b.finished, owned[uint32]{node, uint32(pattern)})
	b.traits[node] |= finishes
}

func (b *treeBuilder) tree() *tree {
	nodes := len(b.traits)
	t := &tree{edges: newLists(nodes, b.edges), skips: newLists(nodes, b.skips), endings: newLists(nodes, b.finished), traits: b.traits}
	for node := range uint32(nodes) {
		slices.SortFunc(t.edges.of(node), func(a, b edge) int { return cmp.Compare(a.key, b.key) })
	}
	t.bits = assignBits(b.conditions)
	for _, given := range b.tests {
		t.tests = append(t.tests, compileTest(given, t.bits))
	}
	t.startIndex = b.starts.index()
	b.findPorts(t)
	return t
}

// findPorts goes through the nodes that general edges reach. A node's parent has a lower number.
func (b *treeBuilder) findPorts(t *tree) {
	var entries []owned[entry]
	t.ports, t.isGeneral = map[uint32]uint32{}, make([]bool, len(t.bits))
	isReached := make([]bool, len(t.traits))
	isReached[0] = true
	for node := range uint32(len(isReached)) {
		if !isReached[node] {
			continue
		}
		for _, child := range t.skips.of(node) {
			isReached[child] = true
		}
		port := uint32(len(t.ports))
		for _, e := range t.edges.of(node) {
			if e.key != 0 {
				t.ports[node], entries = port, append(entries, owned[entry]{e.key, entry{port, e.test, e.to}})
				continue
			}
			isReached[e.to] = true
			for _, needed := range b.tests[e.test].terms {
				t.isGeneral[needed.condition()] = true
			}
		}
	}
	t.entries = newLists(len(t.bits), entries)
}

// appendFollowing appends the nodes that a token leads to from a node.
func (t *tree) appendFollowing(dst []uint32, node uint32, token *facts) []uint32 {
	const fewEdges = 4
	edges := t.edges.of(node)
	for ; len(edges) > 0 && (len(edges) <= fewEdges || edges[0].key == 0); edges = edges[1:] {
		if e := edges[0]; (e.key == 0 || slices.Contains(token.others, e.key)) && t.tests[e.test].passes(token) {
			dst = append(dst, edges[0].to)
		}
	}
	for i := 0; i < len(token.others) && len(edges) > 0; i++ {
		key := token.others[i]
		for edges = edges[firstWithKey(edges, key):]; len(edges) > 0 && edges[0].key == key; edges = edges[1:] {
			if t.tests[edges[0].test].passes(token) {
				dst = append(dst, edges[0].to)
			}
		}
	}
	return dst
}

// firstWithKey returns how many edges have a lower key.
func firstWithKey(edges []edge, key uint32) int {
	return sort.Search(len(edges), func(i int) bool { return edges[i].key >= key })
}
