package labels

import (
	"slices"

	"github.com/corpuspack/corpuspack/document"
)

// SplitTokens divides the tokens of a batch, which has no other annotations, wherever a stored span starts or ends inside one.
// The spans may have been made on other tokens, such as a treebank's, and [Restore] needs them on the edges of these.
func SplitTokens(batch *document.Batch) *document.Batch {
	var edges tokenEdges
	isMisaligned := false
	for i, found := range batch.Labels() {
		if starts, ends := spanEdges(found.Stored); len(starts) > 0 && !isMisaligned {
			edges.measure(batch.Doc(i))
			isMisaligned = !isSubset(starts, edges.starts) || !isSubset(ends, edges.ends)
		}
	}
	if !isMisaligned {
		return batch
	}
	b := document.NewBuilder()
	for i, found := range batch.Labels() {
		starts, ends := spanEdges(found.Stored)
		at := 0
		for _, token := range batch.Doc(i).Tokens() {
			at = addSplit(b, token, at, starts, ends)
		}
		b.End("", "", batch.Doc(i).Extras())
	}
	return batch.WithTokens(b.Batch().Tokens())
}

// spanEdges returns the offsets at which tokens have to start, and those at which they have to end, in order.
func spanEdges(s document.Standoff) (starts, ends []int) {
	spans := slices.Clip(s.Entities)
	for _, group := range s.Groups {
		spans = append(spans, group.Spans...)
	}
	for _, span := range spans {
		starts = append(starts, span.Start)
		if span.End > span.Start {
			ends = append(ends, span.End)
		}
	}
	slices.Sort(starts)
	slices.Sort(ends)
	return starts, ends
}

func has(sorted []int, offset int) bool {
	_, found := slices.BinarySearch(sorted, offset)
	return found
}

func isSubset(offsets, sorted []int) bool {
	return !slices.ContainsFunc(offsets, func(offset int) bool { return !has(sorted, offset) })
}

// addSplit adds the parts of a token that starts at an offset, and returns the offset of the next token.
func addSplit(b *document.Builder, token document.Token, at int, starts, ends []int) (next int) {
	text, from := token.Text, 0
	for i := range text {
		if i > 0 && (has(starts, at) || has(ends, at)) {
			b.Add(document.Token{Text: text[from:i]})
			token.Norm, from = "", i
		}
		at++
	}
	isSpaceAToken := token.Space && (has(starts, at) || has(ends, at+1))
	b.Add(document.Token{Text: text[from:], Norm: token.Norm, Space: token.Space && !isSpaceAToken})
	if isSpaceAToken {
		b.Add(document.Token{Text: " "})
	}
	if token.Space {
		at++
	}
	return at
}
