package matcher

import "slices"

// An automaton is the deterministic form of a tree, as far as it has been needed. It reads classes of tokens.
// A state is a set of the tree's nodes, and state 0, the empty set, is dead.
type automaton struct {
	tree    *tree
	names   []uint32 // by pattern: the number of its name
	classes setTable

	nodes    setTable // by state
	states   []stateInfo
	patterns setTable
	start    uint32
	// first has the state after a walk's first token, by class. The cache has all later moves.
	first []uint32
	moves *pairCache

	// Scratch.
	following, finished []uint32
	isReached           []bool // by node
	isNamed             []bool // by name
}

const dead, unknown = 0, ^uint32(0)

type stateInfo struct {
	// finished is the set of patterns that match here. Of those that share a name, it has the first.
	finished uint32
	matches  int32 // the size of that set
	loops    bool  // whether any of its nodes does
}

func newAutomaton(t *tree, names []uint32, classes setTable) *automaton {
	a := &automaton{tree: t, names: names, classes: classes, isReached: make([]bool, len(t.loops)), isNamed: make([]bool, len(names))}
	a.forget()
	return a
}

// forget drops every state.
func (a *automaton) forget() {
	a.nodes, a.patterns, a.moves = newSetTable(), newSetTable(), new(pairCache)
	a.states = append(a.states[:0], stateInfo{})
	a.start = a.stateOf([]uint32{0})
	a.first = a.first[:0]
	a.admitClasses()
}

// admitClasses makes room for the classes that have been added.
func (a *automaton) admitClasses() {
	for len(a.first) < a.classes.len() {
		a.first = append(a.first, unknown)
	}
}

func (a *automaton) bytes() int { return a.nodes.bytes() + a.patterns.bytes() }

// begin returns the state after the first token of a walk.
func (a *automaton) begin(class uint32) uint32 {
	if a.first[class] == unknown {
		a.first[class] = a.follow(a.start, class)
	}
	return a.first[class]
}

// next returns the state that a token leads to from one that is not dead.
func (a *automaton) next(state, class uint32) uint32 {
	slot := a.moves.slot(state, class)
	if slot.first != state || slot.second != class {
		*slot = pairResult{state, class, a.follow(state, class)}
	}
	return slot.result
}

func (a *automaton) follow(state, class uint32) uint32 {
	met := a.classes.at(class)
	a.following = a.following[:0]
	for _, node := range a.nodes.at(state) {
		a.following = a.tree.appendFollowing(a.following, node, met)
	}
	if len(a.following) == 0 {
		return dead
	}
	return a.stateOf(a.following)
}

// stateOf returns the state of some distinct nodes, and of all that can be reached from them without a token.
func (a *automaton) stateOf(nodes []uint32) uint32 {
	for _, node := range nodes {
		a.isReached[node] = true
	}
	for i := 0; i < len(nodes); i++ {
		for _, node := range a.tree.skips.of(nodes[i]) {
			if !a.isReached[node] {
				a.isReached[node], nodes = true, append(nodes, node)
			}
		}
	}
	for _, node := range nodes {
		a.isReached[node] = false
	}
	slices.Sort(nodes)
	a.following = nodes
	state := a.nodes.add(nodes)
	if int(state) == len(a.states) {
		a.states = append(a.states, a.describe(nodes))
	}
	return state
}

func (a *automaton) describe(nodes []uint32) (info stateInfo) {
	finished := a.finished[:0]
	for _, node := range nodes {
		finished = append(finished, a.tree.finished.of(node)...)
		info.loops = info.loops || a.tree.loops[node]
	}
	slices.Sort(finished)
	a.finished = finished[:0]
	for _, pattern := range finished {
		if name := a.names[pattern]; !a.isNamed[name] {
			a.isNamed[name], a.finished = true, append(a.finished, pattern)
		}
	}
	for _, pattern := range a.finished {
		a.isNamed[a.names[pattern]] = false
	}
	info.finished, info.matches = a.patterns.add(a.finished), int32(len(a.finished))
	return info
}

// finishedAt returns the patterns that match in a state, in the order of their file.
func (a *automaton) finishedAt(state uint32) []uint32 { return a.patterns.at(a.states[state].finished) }
