package matcher

import (
	"slices"

	"github.com/corpuspack/corpuspack/document"
)

// sentenceStarts returns token.is_sent_start as spaCy has it once it has loaded the documents. A parse overrides the stored values.
func sentenceStarts(t *document.Tokens) []bool {
	starts := make([]bool, len(t.Words))
	stored, heads, deps := t.Column(document.SentStart), t.Column(document.Head), t.Column(document.Dep)
	for doc := range t.Ends {
		switch first, end := t.Bounds(doc); {
		case first == end:
		case heads != nil && deps != nil && slices.Max(deps[first:end]) > 0:
			markTrees(starts[first:end], heads[first:end], deps[first:end])
		case stored != nil:
			for i := first; i < end; i++ {
				starts[i] = stored[i] == 1
			}
		default:
			starts[first] = true
		}
	}
	return starts
}

// markTrees marks the first token of each tree whose root has a dependency.
func markTrees(starts []bool, heads, deps []uint32) {
	isSeen := make([]bool, len(heads))
	for first := range heads {
		// Only the first token of a tree climbs to its root without meeting a token that was seen.
		for i := first; 0 <= i && i < len(heads) && !isSeen[i]; i += int(int32(heads[i])) {
			isSeen[i] = true
			starts[first] = heads[i] == 0 && deps[i] != 0
		}
	}
}
