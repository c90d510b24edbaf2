package matcher

import "slices"

// A walker follows the tree over one document, from each token at which a match may start.
type walker struct {
	*automaton
	tokens []uint32 // the document's classes
	starts []uint64 // a bit for each token at which a match may start

	// The present walk is before the token at, and may go as far as limit. It is at the
	// nodes of a state, and at those of keyed, which it has reached through keyed edges.
	at, limit    int
	state        uint32
	keyed, spare []uint32
	here         traits // of all those nodes

	checkpoints
	// maxBytes is about how much the states and the checkpoints may take, besides a share for each token.
	maxBytes int
	// These count the walks, and the tokens that they have taken.
	walks, steps int
}

func newWalker(a *automaton, maxBytes int) *walker {
	return &walker{automaton: a, checkpoints: newCheckpoints(), maxBytes: maxBytes}
}

// open moves the walker to another document.
func (w *walker) open(tokens []uint32) {
	w.tokens = tokens
	if w.hasCheckpoints() {
		w.checkpoints = newCheckpoints()
	}
	w.findStarts()
}

// begin moves start on to the next marked token and begins a walk there. It reports whether there is one before limit.
func (w *walker) begin(start *int, limit int) bool {
	if *start = w.nextStart(*start, limit); *start == limit {
		return false
	}
	w.beginAt(*start, limit)
	return true
}

func (w *walker) beginAt(start, limit int) {
	const trimEvery = 16
	w.walks++
	if w.walks%trimEvery == 0 {
		w.trim()
	}
	w.at, w.limit, w.state, w.keyed = start, limit, w.start, w.keyed[:0]
}

// trim bounds the walker's memory, between walks. The bound grows with
// the document, so that it never takes away what one walk has left for the next.
func (w *walker) trim() {
	const bytesPerToken = 256
	if w.stateBytes()+w.checkpointBytes() > w.maxBytes+bytesPerToken*len(w.tokens) {
		w.forget()
		w.checkpoints = newCheckpoints()
	}
}

// canGoOn reports whether the walk is at any node, and has tokens left.
func (w *walker) canGoOn() bool { return (w.state != dead || len(w.keyed) > 0) && w.at < w.limit }

// seek moves the walk on until a match ends, and reports whether one does by the token end.
func (w *walker) seek(end int) bool {
	for end = min(end, w.limit); w.at < end && (w.state != dead || len(w.keyed) > 0); {
		if w.step(); w.here&finishes != 0 {
			return true
		}
	}
	return false
}

// step takes one token.
func (w *walker) step() {
	token, keyed := &w.infos[w.tokens[w.at]], w.spare[:0]
	w.at, w.steps = w.at+1, w.steps+1
	for _, node := range w.keyed {
		keyed = w.appendFollowing(keyed, node, &token.facts)
	}
	if w.state != dead {
		if w.states[w.state].ports&token.ports != 0 {
			keyed = w.appendEntered(keyed, w.state, token)
		}
		w.state = w.next(w.state, token)
	}
	if w.here = w.states[w.state].traits; len(keyed)+len(w.keyed) > 0 {
		w.spare = w.keyed
		w.arrive(keyed)
	}
}

// arrive puts the walk at some nodes, besides those of its state, and at all that can be reached from them without a token.
func (w *walker) arrive(keyed []uint32) {
	own := w.traitsOf(keyed)
	if own&hasSkips != 0 || len(keyed) > 1 { // a node may be entered while the walk is at it already
		keyed = w.withSkips(keyed)
		own = w.traitsOf(keyed)
	}
	w.keyed, w.here = keyed, w.states[w.state].traits|own
}

func (w *walker) traitsOf(nodes []uint32) (all traits) {
	for _, node := range nodes {
		all |= w.traits[node]
	}
	return all
}

// finished returns the patterns that match up to where the walk is, one for each name. They are valid until it moves.
func (w *walker) finished() []uint32 {
	patterns := w.patterns.at(w.states[w.state].patterns)
	if w.traitsOf(w.keyed)&finishes == 0 {
		return patterns
	}
	return w.finishedAt(patterns, w.keyed)
}

// nextEnd moves the walk to the next place where a match ends, and reports whether there is one.
func (w *walker) nextEnd() bool {
	for w.canGoOn() {
		if w.seek(w.firstCheckpoint()) {
			return true
		} else if w.canGoOn() && w.here&loops != 0 {
			rest := w.summarizeFar()
			if rest.matches > 0 {
				w.moveTo(rest.first)
			}
			return rest.matches > 0
		}
	}
	return false
}

func (w *walker) firstCheckpoint() int { return w.at&^(shortWalk-1) + 2*shortWalk }

// rest describes the matches of a walk that has just begun.
func (w *walker) rest() summary {
	near := w.advance(w.firstCheckpoint(), false)
	if !w.canGoOn() {
		return near
	}
	return near.then(w.summarizeFar())
}

// advance moves the walk on until it cannot go on or is before the token end, and describes the matches that end on the way.
func (w *walker) advance(end int, needsFirst bool) (s summary) {
	for w.seek(end) {
		if s.matches == 0 && needsFirst {
			s.first = w.place()
		}
		patterns := w.finished()
		s.matches, s.lastEnd, s.lastPattern = s.matches+int64(len(patterns)), int32(w.at), patterns[0]
	}
	return s
}

func (w *walker) place() place {
	slices.Sort(w.keyed)
	return place{int32(w.at), w.state, w.keyedSets.add(w.keyed)}
}

func (w *walker) moveTo(p place) {
	w.at, w.state = int(p.at), p.state
	w.arrive(append(w.keyed[:0], w.keyedSets.at(p.keyed)...))
}
