package document

import "slices"

// WithTexts returns a batch of the same documents with other texts, and without tokens or vectors.
// It keeps the labels, so any offsets in those have to fit the new texts.
func (b *Batch) WithTexts(text func(Doc) string) *Batch {
	made := *b
	made.texts, made.tokens, made.vectors = stringColumn{}, nil, nil
	made.texts.grow(b.TextBytes())
	made.hashesAsRead = make([]uint64, b.Len())
	for doc := range b.Docs() {
		made.texts.append(text(doc))
		made.hashesAsRead[doc.index] = doc.textHash()
	}
	return &made
}

// WithMeta returns a batch of the same documents with other metadata: for each, a JSON object or "".
// That also takes the place of any user data that a document has from a DocBin.
func (b *Batch) WithMeta(meta func(Doc) string) *Batch {
	made := *b
	made.metas = stringColumn{}
	for doc := range b.Docs() {
		made.metas.append(meta(doc))
	}
	if b.tokens != nil && b.tokens.Extras != nil {
		made.tokens = new(*b.tokens)
		made.tokens.Extras = slices.Clone(b.tokens.Extras)
		for i := range made.tokens.Extras {
			x := &made.tokens.Extras[i]
			x.OwnUserData, x.UserData = false, ""
		}
	}
	return &made
}
