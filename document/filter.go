package document

import (
	"maps"
	"slices"

	"github.com/corpuspack/corpuspack/vocab"
)

// Filter returns a batch, at the same position, of the documents that keep
// accepts. No word of a dropped document stays behind in it. If none is dropped, it is b itself.
// Nothing records what was left out: in a job, use [Batch.Drop].
func (b *Batch) Filter(keep func(Doc) bool) *Batch {
	var chosen []int
	for doc := range b.Docs() {
		if keep(doc) {
			chosen = append(chosen, doc.index)
		}
	}
	return b.Select(chosen)
}

// Select is [Batch.Filter] for the documents at the given indexes, which must ascend.
func (b *Batch) Select(chosen []int) *Batch {
	if len(chosen) == b.Len() {
		return b
	}
	return b.copyOf(chosen)
}

// Slice is [Batch.Select] for the documents from start up to end.
func (b *Batch) Slice(start, end int) *Batch { return b.Select(indexes(start, end)) }

func indexes(start, end int) (all []int) {
	for i := start; i < end; i++ {
		all = append(all, i)
	}
	return all
}

func (b *Batch) copyOf(chosen []int) *Batch {
	kept := &Batch{Position: b.Position, Account: b.Account}
	textBytes := 0
	for _, i := range chosen {
		textBytes += len(b.texts.at(i))
	}
	kept.Grow(textBytes)
	for _, i := range chosen {
		kept.Append(b.Doc(i).Record())
		kept.indexesAsRead = append(kept.indexesAsRead, b.Doc(i).IndexAsRead())
		if i < len(b.labels) {
			kept.labels = append(kept.labels, b.labels[i])
		}
		if i < len(b.origins) {
			kept.origins = append(kept.origins, b.origins[i])
		}
		if i < len(b.hashesAsRead) {
			kept.hashesAsRead = append(kept.hashesAsRead, b.hashesAsRead[i])
		}
	}
	if b.tokens != nil {
		kept.tokens = b.tokens.of(chosen)
	}
	if b.vectors != nil {
		kept.vectors = b.vectorsOf(chosen, kept.tokens)
	}
	return kept
}

// of returns the tokens of some documents, with a table of their own.
func (t *Tokens) of(docs []int) *Tokens {
	kept := &Tokens{Annotations: map[Attr][]uint32{}, OmitNorms: t.OmitNorms}
	var used vocab.Selection
	used.Reset(t.Lexemes)
	for _, doc := range docs {
		start, end := t.Bounds(doc)
		for i := start; i < end; i++ {
			kept.Words = append(kept.Words, used.Select(t.Words[i]))
			kept.Norms = append(kept.Norms, used.Select(t.Norms[i]))
		}
		kept.Spaces = append(kept.Spaces, t.Spaces[start:end]...)
		kept.Ends = append(kept.Ends, uint32(len(kept.Words)))
		if t.Extras != nil {
			kept.AppendExtras(t.Extras[doc])
		}
	}
	for _, attr := range slices.Sorted(maps.Keys(t.Annotations)) {
		var column []uint32
		for _, doc := range docs {
			start, end := t.Bounds(doc)
			column = append(column, t.Annotations[attr][start:end]...)
		}
		if !attr.IsNumber() {
			for i, value := range column {
				column[i] = used.Select(value)
			}
		}
		kept.Annotations[attr] = column
	}
	kept.Lexemes = used.Lexemes()
	return kept
}
