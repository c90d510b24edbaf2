package matcher

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/corpuspack/corpuspack/internal/view"
)

// A tree is all the patterns as one nondeterministic automaton, in which those that begin alike share nodes. The root is node 0.
type tree struct {
	tests []test
	// These are by node.
	edges    lists[edge]   // sorted by key
	skips    lists[uint32] // the nodes that are reached without a token
	finished lists[uint32] // the patterns that end here
	loops    []bool        // whether an edge leads back to the node
}

// An edge takes one token that passes a test.
type edge struct {
	// key is a condition that the test needs, or 0. By it, a node with many edges finds the few that a token may take.
	key, test, to uint32
}

// lists hold a list for each node, end to end.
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
	keys       []uint32 // by test
	testOf     map[string]uint32
	children   map[branch]uint32

	edges           []owned[edge]
	skips, finished []owned[uint32]
	loops           []bool
}

func newTreeBuilder(conditions []condition) *treeBuilder {
	return &treeBuilder{conditions: slices.Clip(conditions), testOf: map[string]uint32{}, children: map[branch]uint32{}, loops: []bool{false}}
}

// addTest returns the number of a test, which is that of any earlier one like it.
func (b *treeBuilder) addTest(t test) uint32 {
	spelling := strconv.FormatBool(t.negated) + string(view.Bytes(t.terms))
	number, found := b.testOf[spelling]
	if !found {
		number = uint32(len(b.tests))
		b.testOf[spelling] = number
		b.tests, b.keys = append(b.tests, t), append(b.keys, b.keyOf(t))
	}
	return number
}

// keyOf prefers a condition on a word's text, since few tokens meet that.
func (b *treeBuilder) keyOf(t test) (key uint32) {
	for _, needed := range t.terms {
		if needed > 0 && !t.negated && (key == 0 || b.conditions[needed-1].field.isWord()) {
			key = uint32(needed)
		}
	}
	return key
}

// extend returns the node that a branch leads to, which it adds if that is new.
func (b *treeBuilder) extend(br branch) uint32 {
	if child, found := b.children[br]; found {
		return child
	}
	child, from := uint32(len(b.loops)), br.from
	b.children[br], b.loops = child, append(b.loops, br.quantifier == anyNumber)
	if br.quantifier != once {
		b.skips = append(b.skips, owned[uint32]{from, child})
	}
	if br.quantifier == anyNumber {
		from = child
	}
	b.edges = append(b.edges, owned[edge]{from, edge{b.keys[br.test], br.test, child}})
	return child
}

// addStep returns the node that follows a step from another.
func (b *treeBuilder) addStep(node uint32, s step) uint32 {
	test := b.addTest(s.test)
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
}

func (b *treeBuilder) tree() *tree {
	nodes := len(b.loops)
	t := &tree{b.tests, newLists(nodes, b.edges), newLists(nodes, b.skips), newLists(nodes, b.finished), b.loops}
	for node := range uint32(nodes) {
		slices.SortFunc(t.edges.of(node), func(a, b edge) int { return cmp.Compare(a.key, b.key) })
	}
	return t
}

// passes takes the conditions that a token meets, in order.
func (t test) passes(met []uint32) bool {
	for _, needed := range t.terms {
		if _, isMet := slices.BinarySearch(met, uint32(max(needed, -needed))); isMet != (needed > 0) {
			return t.negated
		}
	}
	return !t.negated
}

// appendFollowing appends the nodes that a token leads to from a node, given the conditions that it meets.
func (t *tree) appendFollowing(dst []uint32, node uint32, met []uint32) []uint32 {
	edges := t.edges.of(node)
	if len(edges) <= len(met) {
		for _, e := range edges {
			if t.tests[e.test].passes(met) {
				dst = append(dst, e.to)
			}
		}
		return dst
	}
	for i, key := 0, uint32(0); ; i, key = i+1, met[i] {
		at, _ := slices.BinarySearchFunc(edges, key, func(e edge, key uint32) int { return cmp.Compare(e.key, key) })
		for edges = edges[at:]; len(edges) > 0 && edges[0].key == key; edges = edges[1:] {
			if t.tests[edges[0].test].passes(met) {
				dst = append(dst, edges[0].to)
			}
		}
		if i == len(met) || len(edges) == 0 {
			return dst
		}
	}
}
