package matcher

import (
	"cmp"
	"container/heap"
	"slices"
)

// A span is the longest match that is known to start at a token, by the first of its patterns.
type span struct {
	start, end int32
	pattern    uint32
}

// compareSpans puts the longer first, and then the earlier, which is the EntityRuler's order.
func compareSpans(a, b span) int {
	if longer := cmp.Compare(b.end-b.start, a.end-a.start); longer != 0 {
		return longer
	}
	return cmp.Compare(a.start, b.start)
}

// A chooser picks the matches that become entities. It looks only at the longest match from each token, and at a
// shorter one if that is in the way of an entity, so it does not go through all the matches as spaCy does.
type chooser struct {
	chosen []span
	// Scratch.
	overlapping []span
	shortened   spanHeap
	takenFrom   []int32 // by token: the start of the entity that has it, plus 1, or 0
}

// choose adds the entities among the tokens from start up to end, in no order.
func (c *chooser) choose(w *walker, start, end int) {
	c.takenFrom = append(c.takenFrom[:0], make([]int32, end-start)...)
	reach := int32(0)
	for at := start; w.begin(&at, end); at++ {
		if s, found := longest(w); found {
			if s.start >= reach {
				c.settle(w, int32(start))
			}
			c.overlapping, reach = append(c.overlapping, s), max(reach, s.end)
		}
	}
	c.settle(w, int32(start))
}

// longest finishes a walk that has just begun, and returns its longest match.
func longest(w *walker) (_ span, found bool) {
	start := int32(w.at)
	all := w.rest()
	return span{start, all.lastEnd, all.lastPattern}, all.matches > 0
}

// settle chooses among the spans that overlap one another. The tokens of c.takenFrom count from an offset.
func (c *chooser) settle(w *walker, offset int32) {
	slices.SortFunc(c.overlapping, compareSpans)
	for waiting := c.overlapping; len(waiting)+len(c.shortened) > 0; {
		var s span
		if len(waiting) == 0 || len(c.shortened) > 0 && compareSpans(c.shortened[0], waiting[0]) < 0 {
			s = heap.Pop(&c.shortened).(span)
		} else {
			s, waiting = waiting[0], waiting[1:]
		}
		// No entity so far is shorter than the span, so one that overlaps it has its first token or its last.
		switch taken := c.takenFrom[s.start-offset : s.end-offset]; {
		case taken[0] != 0:
		case taken[len(taken)-1] != 0:
			w.beginAt(int(s.start), int(taken[len(taken)-1]-1))
			if shorter, found := longest(w); found {
				heap.Push(&c.shortened, shorter)
			}
		default:
			for i := range taken {
				taken[i] = s.start + 1
			}
			c.chosen = append(c.chosen, s)
		}
	}
	c.overlapping = c.overlapping[:0]
}

type spanHeap []span

func (h spanHeap) Len() int           { return len(h) }
func (h spanHeap) Less(i, j int) bool { return compareSpans(h[i], h[j]) < 0 }
func (h spanHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *spanHeap) Push(s any)        { *h = append(*h, s.(span)) }

func (h *spanHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
