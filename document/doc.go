package document

import "iter"

// A Doc is one document of a [Batch]. Its strings point into the batch and keep
// it alive: clone the ones that are kept for long. It may be shared between goroutines
// as its batch may. The zero value, which comes with an error, is no document and must not be read.
type Doc struct {
	batch *Batch
	index int
}

// A Token is one token of a [Doc].
type Token struct {
	Text string
	// Norm is set only where a file or a special case gives one, as "not" for "n't".
	// Elsewhere spaCy takes the norm from the vocabulary that loads the document.
	Norm  string
	Space bool // whether one U+0020 follows
}

// ID returns the document's id. Ids need not be unique.
func (d Doc) ID() string { return d.batch.ids.at(d.index) }

// Text returns the document's text.
func (d Doc) Text() string { return d.batch.texts.at(d.index) }

// Meta returns the document's metadata as a JSON object, or "" if it has none.
func (d Doc) Meta() string { return d.batch.metas.at(d.index) }

// Batch returns the batch that the document is in, and its index there.
func (d Doc) Batch() (*Batch, int) { return d.batch, d.index }

// Record returns the document without its tokens.
func (d Doc) Record() Record { return Record{ID: d.ID(), Text: d.Text(), Meta: d.Meta()} }

// Len returns the number of tokens, which is 0 before tokenizing.
func (d Doc) Len() int {
	start, end := d.bounds()
	return end - start
}

// Tokens yields the tokens with their indexes in the document.
func (d Doc) Tokens() iter.Seq2[int, Token] {
	return func(yield func(int, Token) bool) {
		t := d.batch.tokens
		start, end := d.bounds()
		for i := start; i < end; i++ {
			if !yield(i-start, Token{t.Lexemes.Text(t.Words[i]), t.Lexemes.Text(t.Norms[i]), t.Spaces[i]}) {
				return
			}
		}
	}
}

// Value returns an attribute of token i that is a string, or "" if it is not set.
// The document must have such a token.
func (d Doc) Value(attr Attr, i int) string {
	if attr.IsNumber() {
		return ""
	}
	return d.batch.tokens.Lexemes.Text(uint32(d.Number(attr, i)))
}

// Number returns an attribute of token i that is a number, or 0 if it is not set.
// The document must have such a token.
func (d Doc) Number(attr Attr, i int) int {
	start, end := d.bounds()
	if column := d.batch.tokens.Column(attr); column != nil {
		return int(int32(column[start:end][i]))
	}
	return 0
}

func (d Doc) bounds() (start, end int) {
	if d.batch.tokens == nil {
		return 0, 0
	}
	return d.batch.tokens.Bounds(d.index)
}
