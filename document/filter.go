package document

import "github.com/corpuspack/corpuspack/vocab"

// Filter returns a batch, at the same position, of the documents that keep
// accepts. No word of a dropped document stays behind in it.
func (b *Batch) Filter(keep func(Doc) bool) *Batch {
	var chosen []int
	for doc := range b.Docs() {
		if keep(doc) {
			chosen = append(chosen, doc.index)
		}
	}
	if len(chosen) == b.Len() {
		return b
	}
	kept := &Batch{Position: b.Position}
	for _, i := range chosen {
		kept.Append(b.Doc(i).Record())
	}
	if b.tokens != nil {
		kept.tokens = b.tokens.of(chosen)
	}
	return kept
}

// of returns the tokens of some documents, with a table of their own.
func (t *Tokens) of(docs []int) *Tokens {
	kept := &Tokens{}
	var used vocab.Selection
	used.Reset(t.Lexemes)
	for _, doc := range docs {
		start, end := t.bounds(doc)
		for i := start; i < end; i++ {
			kept.Words = append(kept.Words, used.Select(t.Words[i]))
			kept.Norms = append(kept.Norms, used.Select(t.Norms[i]))
		}
		kept.Spaces = append(kept.Spaces, t.Spaces[start:end]...)
		kept.Ends = append(kept.Ends, uint32(len(kept.Words)))
	}
	kept.Lexemes = used.Lexemes()
	return kept
}
