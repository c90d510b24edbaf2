package match

import (
	"encoding/binary"
	"slices"
)

// maxCacheBytes bounds one automaton. Past it the states are forgotten and made
// again, so the worst text costs one nondeterministic step a character.
const maxCacheBytes = 2 << 20

// startFlags describe the first step of a scan.
type startFlags uint8

const (
	atEdge   startFlags = 1 << iota // no text lies behind the scan
	notEmpty                        // a match here would be empty, and is not wanted
)

// A state is the threads of the program that are alive between two characters,
// the preferred first.
type state struct {
	flags   startFlags
	threads []int32
}

func (s state) key() string {
	key := append(make([]byte, 0, 1+2*len(s.threads)), byte(s.flags))
	for _, pc := range s.threads {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	return string(key)
}

// forget empties the cache of all but the states in which a scan starts.
func (d *dfa) forget() {
	d.table = append(d.table[:0], make([]move, firstRow)...)
	d.forgetFailures()
	d.questions = nil
	d.states = nil
	d.rows = map[string]int{}
	d.size = 0
	for flags := range d.starts {
		d.starts[flags] = d.rowOf(state{startFlags(flags), []int32{d.program.start}})
	}
}

func (d *dfa) rowOf(s state) int {
	if len(s.threads) == 0 {
		return deadRow
	}
	key := s.key()
	row, found := d.rows[key]
	if !found {
		row = len(d.table)
		d.rows[key] = row
		d.states = append(d.states, s)
		d.table = append(d.table, make([]move, len(d.alphabet.samples))...)
		d.budget.Steps -= int64(len(d.alphabet.samples) / 16)
		d.size += 4*len(d.alphabet.samples) + 8*len(s.threads) + 96
	}
	return row
}

// An answer is what a question came to at one position.
type answer struct {
	question question
	yes      bool
}

// learn works out the move from a row on class c at this position of the text,
// and records it under the answers on which it depended.
func (d *dfa) learn(row int, c class, s string, at int) move {
	from := d.states[(row-firstRow)/len(d.alphabet.samples)]
	if d.size > maxCacheBytes {
		d.forget()
		row = d.rowOf(from)
	}

	var answers []answer
	to, accepted := d.advance(from, c, func(a *assertion) bool {
		i := slices.IndexFunc(answers, func(x answer) bool { return x.question.assertion == a })
		if i < 0 {
			q := question{assertion: a, around: d.automatonFor(a)}
			i = len(answers)
			answers = append(answers, answer{q, q.holds(s, at)})
		}
		return answers[i].yes
	})
	if d.budget.Spent() {
		return dead
	}
	m := move(d.rowOf(to) << 1)
	if accepted {
		m |= 1
	}

	// The same earlier answers always lead to the same next question, so they form a tree.
	d.questions = slices.Grow(d.questions, len(answers)) // keeps slot valid
	slot := &d.table[row+int(c)]
	for _, a := range answers {
		if *slot == unknown {
			*slot = ^move(len(d.questions))
			d.questions = append(d.questions, a.question)
			d.size += 24
		}
		q := &d.questions[^*slot]
		if a.yes {
			slot = &q.yes
		} else {
			slot = &q.no
		}
	}
	*slot = m
	return m
}

func (d *dfa) automatonFor(a *assertion) *dfa {
	if a.body != nil && d.around[a.body] == nil {
		d.around[a.body] = newDFA(a.body, d.alphabet, anyMatch, d.shared)
	}
	return d.around[a.body]
}

// advance moves every thread over one character, and reports whether one accepted before it.
func (d *dfa) advance(from state, c class, ask func(*assertion) bool) (to state, accepted bool) {
	sample := d.alphabet.samples[c]
	d.visited.reset(len(d.program.instructions))
	pending := slices.Clone(from.threads)
	slices.Reverse(pending)
	for ; len(pending) > 0 && !d.budget.Spent(); d.budget.Steps-- {
		pc := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !d.visited.mark(pc) {
			continue
		}
		switch in := &d.program.instructions[pc]; in.op {
		case opAccept:
			accepted = from.flags&notEmpty == 0
			if accepted && d.goal != longestMatch {
				return to, true // the threads still pending are less preferred
			}
		case opConsume:
			if in.set.contains(sample) {
				to.threads = append(to.threads, in.next)
			}
		case opFork:
			pending = append(pending, in.other, in.next)
		case opAssert:
			// A thread that dies on this character anyway must not cost a question.
			holds, settled := d.settle(in.assertion, from, c)
			if holds || !settled && d.program.mayProceed(in.next, sample, &d.probed, d.budget) && ask(in.assertion) {
				pending = append(pending, in.next)
			}
		}
	}
	if d.goal != firstListed {
		slices.Sort(to.threads) // order means nothing here, and would multiply the states
		to.threads = slices.Compact(to.threads)
	}
	return to, accepted
}

// settle decides an assertion from the state and the next class alone, where they suffice.
func (d *dfa) settle(a *assertion, from state, c class) (holds, settled bool) {
	atStart, atEnd := from.flags&atEdge != 0, c == edge
	if d.program.direction == backward {
		atStart, atEnd = atEnd, atStart
	}
	switch a.kind {
	case textStartNode:
		return atStart, true
	case textEndNode:
		return atEnd, true
	case dollarNode:
		// The class of the newline may hold other characters too.
		mayFaceNewline := d.program.direction == backward || c == d.alphabet.classOf('\n')
		return atEnd, atEnd || !mayFaceNewline
	default:
		if a.body.direction != d.program.direction {
			return false, false
		}
		if a.body.mayProceed(a.body.start, d.alphabet.samples[c], &d.automatonFor(a).probed, d.budget) {
			return false, false
		}
		return a.negated, true
	}
}
