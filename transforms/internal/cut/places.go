package cut

import (
	"slices"

	"github.com/corpuspack/corpuspack/document"
)

// A place is the kind of boundary before a token. A higher value is a better place to cut.
type place uint8

const (
	inEntity place = iota
	inWord
	betweenWords
	betweenSentences
)

// ends returns where a document's pieces end, in tokens from its start. The document starts at token first of the batch.
func (c *cutter) ends(doc document.Doc, first, length int) (ends []int) {
	if length <= c.MaxTokens {
		return []int{length}
	}
	places := c.places(doc, first, length)
	for start := 0; start < length; start = ends[len(ends)-1] {
		ends = append(ends, c.nextEnd(places, start))
	}
	return ends
}

// nextEnd returns the end of the piece that begins at start: the last of the best places within MaxTokens. It goes
// further only for an entity that is too long for any piece.
func (c *cutter) nextEnd(places []place, start int) int {
	if len(places)-start <= c.MaxTokens {
		return len(places)
	}
	best := start + c.MaxTokens
	for i := best; i > start && places[best] < betweenSentences; i-- {
		if places[i] > places[best] {
			best = i
		}
	}
	for best < len(places) && places[best] == inEntity {
		best++
	}
	return best
}

func (c *cutter) places(doc document.Doc, first, length int) []place {
	places := make([]place, length)
	starts := c.whole.Column(document.SentStart)
	marks := c.whole.Column(document.EntIOB)
	arcs, spans := c.arcsOver(first, length), newCover(length)
	for _, group := range doc.Extras().SpanGroups {
		for _, s := range group.Spans {
			spans.add(int(s.Start), int(s.End)-1)
		}
	}
	spans.sum()
	parsed := c.isParsed(first, length)
	for i := 1; i < length; i++ {
		switch at := first + i; {
		case spans[i] > 0 || marks != nil && marks[at] == document.IOBInside:
			places[i] = inEntity
		case arcs[i] == 0 && (parsed || starts[at] == 1):
			places[i] = betweenSentences
		case c.whole.Spaces[at-1] || c.startsWithSpace(at) || c.startsWithSpace(at-1):
			places[i] = betweenWords
		default:
			places[i] = inWord
		}
	}
	return places
}

func (c *cutter) startsWithSpace(token int) bool {
	return c.whole.Lexemes.Text(c.whole.Words[token])[0] <= ' '
}

// isParsed reports whether every token has a dependency, so that the trees are the sentences.
func (c *cutter) isParsed(first, length int) bool {
	deps := c.whole.Column(document.Dep)
	return deps != nil && c.whole.Column(document.Head) != nil && !slices.Contains(deps[first:first+length], 0)
}

func (c *cutter) arcsOver(first, length int) cover {
	arcs, heads := newCover(length), c.whole.Column(document.Head)
	if heads == nil {
		return arcs
	}
	for i := range length {
		head := i + int(int32(heads[first+i]))
		arcs.add(min(i, head), max(i, head))
	}
	arcs.sum()
	return arcs
}

// A cover counts, for each place, the ranges of tokens that a cut there would divide.
type cover []int32

func newCover(tokens int) cover { return make(cover, tokens+1) }

// add enters the tokens from first to last. Counts are right only after sum.
func (c cover) add(first, last int) {
	if 0 <= first && first < last && last+1 < len(c) {
		c[first+1]++
		c[last+1]--
	}
}

func (c cover) sum() {
	for i := 1; i < len(c); i++ {
		c[i] += c[i-1]
	}
}
