package matcher

import "math/bits"

// shortWalk is about how far a walk goes before it is worth a checkpoint. It is a power of two.
const shortWalk = 8

// checkpoints say what lies ahead of some places that walks in the present document have passed.
type checkpoints struct {
	ahead     map[checkpoint]summary
	keyedSets setTable
	passed    []stretch // scratch
}

func newCheckpoints() checkpoints {
	return checkpoints{ahead: map[checkpoint]summary{}, keyedSets: newSetTable()}
}

func (c *checkpoints) hasCheckpoints() bool { return len(c.ahead) > 0 || c.keyedSets.len() > 1 }

func (c *checkpoints) checkpointBytes() int { return 80*len(c.ahead) + c.keyedSets.bytes() }

// A place is where a walk is: before a token, in a state, and at a set of keyed nodes.
type place struct {
	at           int32
	state, keyed uint32
}

// A checkpoint is a place of the walks that may go as far as a limit.
type checkpoint struct {
	place
	limit int32
}

// A summary describes the matches that end in some part of a walk.
type summary struct {
	matches int64
	first   place // where the first ends
	// These are of the longest. The pattern is the first that has it.
	lastEnd     int32
	lastPattern uint32
}

// then returns the summary of one part of a walk and the next.
func (s summary) then(next summary) summary {
	if next.matches == 0 {
		return s
	} else if s.matches > 0 {
		next.matches, next.first = s.matches+next.matches, s.first
	}
	return next
}

// A stretch is the part of a walk from one checkpoint to the next. One that starts outside any loop has no checkpoint.
type stretch struct {
	from checkpoint
	summary
}

// summarizeFar describes all the matches that end further on. It goes only as far as the first checkpoint that another walk has left.
//
// Checkpoints are at multiples of a power of two, so that walks from different tokens meet there.
// They get further apart as the walk goes on, so that it leaves only a few.
func (w *walker) summarizeFar() (rest summary) {
	w.passed = w.passed[:0]
	for origin := w.at; w.canGoOn(); {
		var next stretch
		if w.here&loops != 0 {
			next.from = checkpoint{w.place(), int32(w.limit)}
			if known, found := w.ahead[next.from]; found {
				rest = known
				break
			}
		}
		spacing := max(1<<bits.Len(uint(w.at-origin)/2), shortWalk)
		next.summary = w.advance(w.at&^(spacing-1)+spacing, true)
		w.passed = append(w.passed, next)
	}
	for i := len(w.passed) - 1; i >= 0; i-- {
		rest = w.passed[i].then(rest)
		if from := w.passed[i].from; from != (checkpoint{}) {
			w.ahead[from] = rest
		}
	}
	return rest
}
