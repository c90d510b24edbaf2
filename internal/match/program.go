package match

import "slices"

type direction uint8

const (
	forward direction = iota
	backward
)

type opcode uint8

const (
	opAccept  opcode = iota
	opConsume        // a member of set, then next
	opFork           // next, or failing that other
	opAssert         // next, if the assertion holds here
)

// An instruction is one state of the nondeterministic automaton.
type instruction struct {
	op          opcode
	next, other int32
	set         charSet
	assertion   *assertion
}

// An assertion is a condition on a position in the text.
type assertion struct {
	kind    nodeKind
	negated bool
	body    *program // of look-around
}

// A program reads text in one direction. Its instruction 0 accepts.
type program struct {
	direction    direction
	instructions []instruction
	start        int32
}

// maxCompileSteps bounds the time and memory that nested counts can claim.
const maxCompileSteps = 1 << 20

type compiler struct {
	assertions map[*node]*assertion
	steps      int
}

func newCompiler() *compiler { return &compiler{assertions: map[*node]*assertion{}} }

func (c *compiler) overflowed() bool { return c.steps > maxCompileSteps }

func (c *compiler) program(tree *node, d direction) *program {
	p := &program{direction: d, instructions: []instruction{{op: opAccept}}}
	p.start = c.compile(p, tree, 0)
	return p
}

func (c *compiler) add(p *program, in instruction) int32 {
	c.steps++
	p.instructions = append(p.instructions, in)
	return int32(len(p.instructions) - 1)
}

// compile adds instructions that match n and go on to next, and returns the first.
func (c *compiler) compile(p *program, n *node, next int32) int32 {
	c.steps++
	if c.overflowed() {
		return next
	}
	switch n.kind {
	case charNode:
		return c.add(p, instruction{op: opConsume, set: n.set, next: next})
	case sequenceNode:
		lastFirst := slices.Backward(n.subs)
		if p.direction == backward {
			lastFirst = slices.All(n.subs)
		}
		for _, sub := range lastFirst {
			next = c.compile(p, sub, next)
		}
		return next
	case choiceNode:
		last := len(n.subs) - 1
		entry := c.compile(p, n.subs[last], next)
		for _, sub := range slices.Backward(n.subs[:last]) {
			entry = c.add(p, instruction{op: opFork, next: c.compile(p, sub, next), other: entry})
		}
		return entry
	case repeatNode:
		return c.repeat(p, n, next)
	default:
		return c.add(p, instruction{op: opAssert, assertion: c.assertion(n), next: next})
	}
}

func (c *compiler) repeat(p *program, n *node, exit int32) int32 {
	body, entry := n.subs[0], exit
	optionalRound := func(then int32) instruction {
		round := c.compile(p, body, then)
		if body.canBeEmpty() {
			// In Python an optional round that consumes nothing is the last.
			round = c.copyUntilConsuming(p, round, map[int32]int32{then: exit})
		}
		if n.lazy {
			return instruction{op: opFork, next: exit, other: round}
		}
		return instruction{op: opFork, next: round, other: exit}
	}
	if n.max == unbounded {
		entry = c.add(p, instruction{})
		loop := optionalRound(entry)
		p.instructions[entry] = loop
	}
	for i := n.min; i < n.max && !c.overflowed(); i++ {
		entry = c.add(p, optionalRound(entry))
	}
	for i := 0; i < n.min && !c.overflowed(); i++ {
		entry = c.compile(p, body, entry)
	}
	return entry
}

// copyUntilConsuming copies the instructions that pc reaches before any text is
// consumed, putting those in replaced in the place of their originals.
func (c *compiler) copyUntilConsuming(p *program, pc int32, replaced map[int32]int32) int32 {
	if to, found := replaced[pc]; found {
		return to
	}
	in := p.instructions[pc]
	if in.op == opConsume || c.overflowed() {
		return pc
	}
	in.next = c.copyUntilConsuming(p, in.next, replaced)
	if in.op == opFork {
		in.other = c.copyUntilConsuming(p, in.other, replaced)
	}
	replaced[pc] = c.add(p, in)
	return replaced[pc]
}

func (c *compiler) assertion(n *node) *assertion {
	if c.assertions[n] == nil {
		a := &assertion{kind: n.kind, negated: n.negated}
		switch n.kind {
		case aheadNode:
			a.body = c.program(n.subs[0], forward)
		case behindNode:
			a.body = c.program(n.subs[0], backward)
		}
		c.assertions[n] = a
	}
	return c.assertions[n]
}

// mayProceed reports whether a thread at pc could accept, or consume r, if every
// assertion on its way held.
func (p *program) mayProceed(pc int32, r rune, seen *marks, budget *Budget) bool {
	seen.reset(len(p.instructions))
	for pending := []int32{pc}; len(pending) > 0; budget.Steps-- {
		pc = pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !seen.mark(pc) {
			continue
		}
		switch in := &p.instructions[pc]; in.op {
		case opAccept:
			return true
		case opConsume:
			if in.set.contains(r) {
				return true
			}
		case opFork:
			pending = append(pending, in.other, in.next)
		case opAssert:
			pending = append(pending, in.next)
		}
	}
	return false
}

// marks is a set of instructions that empties in constant time.
type marks struct {
	round  uint64
	rounds []uint64
}

func (m *marks) reset(size int) {
	if m.rounds == nil {
		m.rounds = make([]uint64, size)
	}
	m.round++
}

// mark adds pc, and reports whether it is new.
func (m *marks) mark(pc int32) bool {
	isNew := m.rounds[pc] != m.round
	m.rounds[pc] = m.round
	return isNew
}
