package matcher

import "math/bits"

// A walker runs the automaton over one document, from each token at which a match may start.
type walker struct {
	*automaton
	tokens []uint32 // the document's classes
	// ahead has what follows each checkpoint that a walk has passed.
	ahead  map[checkpoint]summary
	passed []stretch // scratch
	// maxBytes is about how much the states and the checkpoints may take, besides a share for each token.
	maxBytes int
	walks int
	steps    int // the tokens that walks have taken after their first, for tests
}

// A place is where a walk is: before a token, in a state.
type place struct {
	at    int32
	state uint32
}

// A checkpoint is a place of the walks that may go as far as a limit.
type checkpoint struct {
	place
	limit int32
}

// A summary describes the matches that end in some part of a walk.
type summary struct {
	matches     int64
	first, last place // where they end; dead if there are none
}

// A stretch is the part of a walk from one checkpoint to the next.
type stretch struct {
	from checkpoint
	summary
}

// then returns the summary of one part of a walk and the next.
func (s summary) then(next summary) summary {
	switch {
	case next.matches == 0:
		return s
	case s.matches == 0:
		return next
	default:
		return summary{s.matches + next.matches, s.first, next.last}
	}
}

// shortWalk is how far a walk goes before it is worth a checkpoint. It is a power of two.
const shortWalk = 8

// open moves the walker to another document.
func (w *walker) open(tokens []uint32) {
	w.tokens = tokens
	if len(w.ahead) > 0 || w.ahead == nil {
		w.ahead = map[checkpoint]summary{}
	}
}

// trim bounds the walker's memory. It invalidates every state, so it is called between walks.
// The bound grows with the document, so that it never takes away what one walk has left for the next.
func (w *walker) trim() {
	const bytesPerToken, bytesPerCheckpoint = 256, 64
	if w.bytes()+bytesPerCheckpoint*len(w.ahead) > w.maxBytes+bytesPerToken*len(w.tokens) {
		w.forget()
		clear(w.ahead)
	}
}

// nextWalk finds the first token from at up to limit that a match can start with, and returns the place after it. If there is none, that is dead.
func (w *walker) nextWalk(at int32, limit int) place {
	const trimEvery = 16
	if w.walks++; w.walks%trimEvery == 0 {
		w.trim()
	}
	for state := uint32(dead); ; at++ {
		if state != dead {
			return place{at, state}
		} else if at += int32(leadingDead(w.tokens[at:limit], w.first)); int(at) == limit {
			return place{}
		}
		state = w.begin(w.tokens[at])
	}
}

// leadingDead returns how many tokens are known to start no match. Most of a search is this loop.
func leadingDead(tokens, first []uint32) int {
	for i, class := range tokens {
		if first[class] != dead {
			return i
		}
	}
	return len(tokens)
}

// endingAt describes the matches that end at a place.
func (w *walker) endingAt(p place) summary {
	if matches := w.states[p.state].matches; matches > 0 {
		return summary{int64(matches), p, p}
	}
	return summary{}
}

func (w *walker) step(p place) place {
	w.steps++
	return place{p.at + 1, w.next(p.state, w.tokens[p.at])}
}

// advance moves a walk on until it dies or is before the token end. It describes the matches that end after where it was.
func (w *walker) advance(p place, end int32) (_ place, s summary) {
	for p.at < end && p.state != dead {
		p = w.step(p)
		s = s.then(w.endingAt(p))
	}
	return p, s
}

// beyond describes the matches that end after a place, and not after a limit.
//
// Checkpoints are at multiples of a power of two, so that walks from different tokens meet there.
// They get further apart as the walk goes on, so that it leaves only a few.
func (w *walker) beyond(p place, limit int32) summary {
	origin := p.at
	nextCheckpoint := func() int32 {
		spacing := max(int32(1)<<bits.Len32(uint32(p.at-origin)/2), shortWalk)
		return min(p.at&^(spacing-1)+spacing, limit)
	}
	p, near := w.advance(p, nextCheckpoint())
	var far summary
	w.passed = w.passed[:0]
	for p.state != dead && p.at < limit {
		next := stretch{from: checkpoint{p, limit}}
		if w.states[p.state].loops {
			if known, found := w.ahead[next.from]; found {
				far = known
				break
			}
		}
		p, next.summary = w.advance(p, nextCheckpoint())
		w.passed = append(w.passed, next)
	}
	for i := len(w.passed) - 1; i >= 0; i-- {
		far = w.passed[i].then(far)
		if from := w.passed[i].from; w.states[from.state].loops {
			w.ahead[from] = far
		}
	}
	return near.then(far)
}

// from describes all the matches of a walk that has taken its first token.
func (w *walker) from(p place, limit int) summary {
	return w.endingAt(p).then(w.beyond(p, int32(limit)))
}

// firstEnd returns the first place where matches end, from this one on. If there is none, that is dead.
func (w *walker) firstEnd(p place) place {
	if w.states[p.state].matches > 0 {
		return p
	}
	return w.nextEnd(p)
}

// nextEnd is [walker.firstEnd] for the places after this one.
func (w *walker) nextEnd(p place) place {
	for origin, limit := p.at, int32(len(w.tokens)); p.state != dead && p.at < limit; {
		if p.at-origin >= shortWalk && w.states[p.state].loops {
			return w.beyond(p, limit).first
		}
		if p = w.step(p); w.states[p.state].matches > 0 {
			return p
		}
	}
	return place{}
}
