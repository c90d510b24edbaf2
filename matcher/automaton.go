package matcher

import "slices"

// An automaton is the deterministic form of a tree's general edges, as far as it has been needed.
// A state is a set of nodes, and state 0, the empty set, is dead.
//
// Keyed edges are left out, since they would multiply the states by the words, and hardly any move would be made twice.
type automaton struct {
	*tree
	names []uint32 // by pattern: the number of its name

	classes setTable
	infos   []classInfo // by class
	isIdle  []bool      // likewise: whether it neither starts nor anchors a pattern
	// generalClasses are the classes without the conditions that no general edge depends on.
	generalClasses setTable
	infoBytes      int

	nodes    setTable // by state
	states   []stateInfo
	portSets []uint64 // a bit for each port, by state
	patterns setTable
	start    uint32
	// commonMoves has a row for each of the first states, and a column for each of the first general
	// classes, which are most often the commonest. An entry is a state plus 1, or 0 if it is not known.
	commonMoves []uint32
	rareMoves   *pairCache // nil until it is needed

	// Scratch.
	following, finishing []uint32
	isReached            []bool // by node
	isNamed              []bool // by name
}

const dead = 0

const commonStates, commonClasses = 4096, 256

type classInfo struct {
	general uint32
	ports   uint64 // as [portBit] gives them
	facts
	entries []entry   // those that such a token takes
	anchors []*anchor // likewise
	isFirst bool      // whether it starts a pattern that has no anchor
}

type stateInfo struct {
	ports    uint64 // likewise
	patterns uint32 // the set of those that end here
	traits   traits
}

// portBit returns a port's bit in a 64-bit filter. If the filters of a state and a token share no bit, the token takes no entry from that state.
func portBit(port uint32) uint64 { return 1 << (port % 64) }

func newAutomaton(t *tree, names []uint32, classes setTable) *automaton {
	a := &automaton{tree: t, names: names, classes: classes, generalClasses: newSetTable()}
	a.isReached, a.isNamed = make([]bool, len(t.traits)), make([]bool, len(names))
	a.forget()
	return a
}

// forget drops every state.
func (a *automaton) forget() {
	a.nodes, a.patterns, a.commonMoves, a.rareMoves = newSetTable(), newSetTable(), a.commonMoves[:0], nil
	a.states, a.portSets = a.states[:0], a.portSets[:0]
	a.addState(nil)
	a.start = a.stateOf([]uint32{0})
}

// stateBytes returns about how much memory the states take.
func (a *automaton) stateBytes() int { return a.nodes.bytes() + a.patterns.bytes() + 8*len(a.portSets) }

// classBytes returns about how much memory the classes take.
func (a *automaton) classBytes() int {
	return a.classes.bytes() + a.generalClasses.bytes() + a.infoBytes
}

// admitClasses makes a classInfo for each class that the classifier has added since the last call.
func (a *automaton) admitClasses() {
	for class := len(a.infos); class < a.classes.len(); class++ {
		info := a.describeClass(a.classes.at(uint32(class)))
		a.infos = append(a.infos, info)
		a.isIdle = append(a.isIdle, !info.isFirst && len(info.anchors) == 0)
		a.infoBytes += 120 + 4*len(info.others) + 12*len(info.entries) + 8*len(info.anchors)
	}
}

func (a *automaton) describeClass(met []uint32) (info classInfo) {
	general := a.following[:0]
	for _, condition := range met {
		info.bits |= a.bits[condition]
		if a.bits[condition] == 0 {
			info.others = append(info.others, condition)
		}
		if a.isGeneral[condition] {
			general = append(general, condition)
		}
	}
	info.general, a.following = a.generalClasses.add(general), general
	passes := func(test uint32) bool { return a.tests[test].passes(&info.facts) }
	info.isFirst = slices.ContainsFunc(a.firstTests.of(0), passes)
	for _, key := range met {
		info.isFirst = info.isFirst || slices.ContainsFunc(a.firstTests.of(key), passes)
		for i, candidate := range a.anchors.of(key) {
			if passes(candidate.test) {
				info.anchors = append(info.anchors, &a.anchors.of(key)[i])
			}
		}
		for _, e := range a.entries.of(key) {
			if passes(e.test) {
				info.ports, info.entries = info.ports|portBit(e.port), append(info.entries, e)
			}
		}
	}
	return info
}

// next returns the state that a token leads to from one that is not dead.
func (a *automaton) next(state uint32, token *classInfo) uint32 {
	if state < commonStates && token.general < commonClasses {
		if move := a.commonMoves[state*commonClasses+token.general]; move != 0 {
			return move - 1
		}
	}
	return a.nextRarely(state, token)
}

func (a *automaton) nextRarely(state uint32, token *classInfo) uint32 {
	if state < commonStates && token.general < commonClasses {
		next := a.follow(state, &token.facts)
		a.commonMoves[state*commonClasses+token.general] = next + 1
		return next
	}
	if a.rareMoves == nil {
		a.rareMoves = new(pairCache)
	}
	slot := a.rareMoves.slot(state, token.general)
	if slot.first != state || slot.second != token.general {
		*slot = pairResult{state, token.general, a.follow(state, &token.facts)}
	}
	return slot.result
}

// appendEntered appends the nodes that a token's keyed edges lead to from a state.
func (a *automaton) appendEntered(dst []uint32, state uint32, token *classInfo) []uint32 {
	ports := a.portSets[int(state)*a.portWords():]
	for _, e := range token.entries {
		if ports[e.port/64]&portBit(e.port) != 0 {
			dst = append(dst, e.to)
		}
	}
	return dst
}

func (a *automaton) portWords() int { return (len(a.ports) + 63) / 64 }

func (a *automaton) follow(state uint32, token *facts) uint32 {
	following := a.following[:0]
	for _, node := range a.nodes.at(state) {
		for _, e := range a.edges.of(node) {
			if e.key != 0 {
				break
			} else if a.tests[e.test].passes(token) {
				following = append(following, e.to)
			}
		}
	}
	return a.stateOf(following)
}

// stateOf returns the state of some nodes, and of all that can be reached from them without a token.
func (a *automaton) stateOf(nodes []uint32) uint32 {
	a.following = a.withSkips(nodes)
	slices.Sort(a.following)
	state := a.nodes.add(a.following)
	if int(state) == len(a.states) {
		a.addState(a.following)
	}
	return state
}

// withSkips appends to some nodes those that can be reached from them without a token, and removes any that is there twice.
func (a *automaton) withSkips(nodes []uint32) []uint32 {
	distinct := nodes[:0]
	for _, node := range nodes {
		if !a.isReached[node] {
			a.isReached[node], distinct = true, append(distinct, node)
		}
	}
	for i := 0; i < len(distinct); i++ {
		for _, node := range a.skips.of(distinct[i]) {
			if !a.isReached[node] {
				a.isReached[node], distinct = true, append(distinct, node)
			}
		}
	}
	for _, node := range distinct {
		a.isReached[node] = false
	}
	return distinct
}

func (a *automaton) addState(nodes []uint32) {
	info, firstWord := stateInfo{}, len(a.portSets)
	a.portSets = append(a.portSets, make([]uint64, a.portWords())...)
	for _, node := range nodes {
		info.traits |= a.traits[node]
		if port, isPort := a.ports[node]; isPort {
			info.ports |= portBit(port)
			a.portSets[firstWord+int(port/64)] |= portBit(port)
		}
	}
	info.patterns = a.patterns.add(a.finishedAt(nil, nodes))
	a.states = append(a.states, info)
	if len(a.states) <= commonStates {
		a.commonMoves = append(a.commonMoves, make([]uint32, commonClasses)...)
	}
}

// finishedAt returns some patterns and those that end at some nodes, in the order of their file.
// Of those that share a name, it keeps the first. They are valid until the next call.
func (a *automaton) finishedAt(patterns, nodes []uint32) []uint32 {
	all := append(a.finishing[:0], patterns...)
	for _, node := range nodes {
		all = append(all, a.endings.of(node)...)
	}
	if a.finishing = all; len(all) <= 1 {
		return all
	}
	slices.Sort(all)
	kept := all[:0]
	for _, pattern := range all {
		if name := a.names[pattern]; !a.isNamed[name] {
			a.isNamed[name], kept = true, append(kept, pattern)
		}
	}
	for _, pattern := range kept {
		a.isNamed[a.names[pattern]] = false
	}
	return kept
}
