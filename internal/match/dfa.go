package match

import "unicode/utf8"

// A goal says which of several matches from one position a scan reports.
type goal uint8

const (
	firstListed  goal = iota // the one that a backtracking engine would reach first
	longestMatch             // the one that ends farthest away
	anyMatch                 // the one that is known soonest
)

// A move is an entry of the transition table.
//
// Zero means not yet worked out. A negative move ^i asks question i. A positive
// one is the offset of the next state's row, shifted left once, with the low
// bit set if a match ends before the character that was looked at.
type move int32

const (
	unknown move = 0
	// Offset 0 is left unused, and no row starts at offset 1.
	deadRow       = 1
	firstRow      = 2
	dead     move = deadRow << 1
)

// A question is a transition that depends on an assertion.
type question struct {
	assertion *assertion
	around    *dfa // runs the assertion's body, if it has one
	no, yes   move
}

// A dfa is the part of a program's deterministic automaton that has been needed so far.
type dfa struct {
	program  *program
	alphabet *alphabet
	goal     goal
	around   map[*program]*dfa // shared by all the automata of a Matcher

	table     []move // a row for each state, a column for each class
	questions []question
	states    []state
	rows      map[string]int // by state.key
	starts    [4]int         // the first row, by startFlags
	size      int            // rough bytes held

	visited, probed marks
}

func newDFA(p *program, a *alphabet, g goal, around map[*program]*dfa) *dfa {
	d := &dfa{program: p, alphabet: a, goal: g, around: around}
	d.forget()
	return d
}

// scan runs the automaton from position at, in the program's direction, and
// returns where the match ends, or -1. With mustAdvance, an empty one does not count.
func (d *dfa) scan(s string, at int, mustAdvance bool) int {
	backwards := d.program.direction == backward
	var flags startFlags
	if backwards && at == len(s) || !backwards && at == 0 {
		flags = atEdge
	}
	if mustAdvance {
		flags |= notEmpty
	}
	end := -1
	for row := d.starts[flags]; row != deadRow; {
		var c class
		var step int
		switch {
		case !backwards && at < len(s) && s[at] < utf8.RuneSelf:
			c, step = d.alphabet.direct[s[at]], 1
		case !backwards:
			c, step = d.alphabet.after(s, at)
		case at > 0 && s[at-1] < utf8.RuneSelf:
			c, step = d.alphabet.direct[s[at-1]], -1
		default:
			c, step = d.alphabet.before(s, at)
			step = -step
		}
		m := d.table[row+int(c)]
		if m <= unknown {
			m = d.resolve(m, row, c, s, at)
		}
		if m&1 != 0 {
			if end = at; d.goal == anyMatch {
				break
			}
		}
		row, at = int(m>>1), at+step
	}
	return end
}

// skipHopeless passes over the characters at which no match is known to start.
// It is for forward programs, and positions after the first.
func (d *dfa) skipHopeless(s string, at int) int {
	row := d.table[d.starts[0]:]
	for at < len(s) && s[at] < utf8.RuneSelf && row[d.alphabet.direct[s[at]]] == dead {
		at++
	}
	return at
}

// resolve follows a move through its questions, and works it out if it is new.
func (d *dfa) resolve(m move, row int, c class, s string, at int) move {
	for m < unknown {
		if q := &d.questions[^m]; q.holds(s, at) {
			m = q.yes
		} else {
			m = q.no
		}
	}
	if m == unknown {
		return d.learn(row, c, s, at)
	}
	return m
}

// holds answers a question at a position. The start of the text is never asked
// about: a state and a class always settle it.
func (q *question) holds(s string, at int) bool {
	if q.assertion.kind == dollarNode {
		return at == len(s) || s[at:] == "\n"
	}
	return (q.around.scan(s, at, false) >= 0) != q.assertion.negated
}
