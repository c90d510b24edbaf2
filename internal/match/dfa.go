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

// shared is what the automata of one Matcher have in common.
type shared struct {
	around map[*program]*dfa
	budget *Budget
}

// A dfa is the part of a program's deterministic automaton that has been needed so far.
type dfa struct {
	program  *program
	alphabet *alphabet
	goal     goal
	*shared

	table     []move // a row for each state, a column for each class
	questions []question
	states    []state
	rows      map[string]int // by state.key
	starts    [4]int         // the first row, by startFlags
	size      int            // rough bytes held

	visited, probed marks
	// failed has, by position in the text being searched, a row from which no match follows there.
	failed []int32
}

func newDFA(p *program, a *alphabet, g goal, common *shared) *dfa {
	d := &dfa{program: p, alphabet: a, goal: g, shared: common}
	d.forget()
	return d
}

// scan runs the automaton from position at, in the program's direction, and
// returns where the match ends, or -1. With mustAdvance, an empty one does not count.
func (d *dfa) scan(s string, at int, mustAdvance bool) int {
	if d.budget.Spent() {
		return -1
	}
	var flags startFlags
	step, origin := 1, 0
	if d.program.direction == backward {
		step, origin = -1, len(s)
	}
	if at == origin {
		flags = atEdge
	}
	if mustAdvance {
		flags |= notEmpty
	}
	end, from, behind := -1, at, step>>1 // the next byte is at+behind
	for row := d.starts[flags]; row != deadRow; {
		var c class
		width := 1
		switch next := at + behind; {
		case uint(next) >= uint(len(s)):
			c = edge
		case s[next] < utf8.RuneSelf:
			c = d.alphabet.direct[s[next]]
		case step > 0:
			c, width = d.alphabet.after(s, at)
		default:
			c, width = d.alphabet.before(s, at)
		}
		m := d.table[row+int(c)]
		if m <= unknown {
			if m = d.resolve(m, row, c, s, at); d.budget.Spent() {
				break
			}
		}
		if m&1 != 0 {
			end = at
			if d.goal == anyMatch {
				break
			}
		}
		row, at = int(m>>1), at+step*width
	}
	d.budget.Steps -= int64(1 + step*(at-from))
	return end
}

// isHopeless reports whether a scan from the text's edge is known to fail at once on a byte.
func (d *dfa) isHopeless(first byte) bool {
	return first < utf8.RuneSelf && d.table[d.starts[atEdge]+int(d.alphabet.direct[first])] == dead
}

// longText is where remembering failures starts to pay.
const longText = 256

func (d *dfa) forgetFailures() { d.failed = d.failed[:0] }

// scanAgain is a forward scan of a text that is scanned from many places. It stops where
// an earlier one has been in the same state and found nothing more, which keeps a
// pattern such as \w+- from taking quadratic time on a long word.
func (d *dfa) scanAgain(s string, at int, mustAdvance bool) int {
	if len(s) < longText || at == 0 || mustAdvance {
		return d.scan(s, at, mustAdvance)
	}
	end, from := -1, at
	for row := d.starts[0]; row != deadRow && !d.budget.Spent(); {
		for len(d.failed) <= at {
			d.failed = append(d.failed, 0)
		}
		if d.failed[at] == int32(row) {
			break
		}
		// If a match follows after all, it ends here or later, and the next search starts from its end.
		d.failed[at] = int32(row)
		c, step := d.alphabet.after(s, at)
		m := d.resolve(d.table[row+int(c)], row, c, s, at)
		if m&1 != 0 {
			end = at
		}
		row, at = int(m>>1), at+step
	}
	if 0 <= end && end < len(d.failed) {
		d.failed[end] = 0
	}
	d.budget.Steps -= int64(1 + at - from)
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
