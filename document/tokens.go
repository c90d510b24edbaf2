package document

import "github.com/corpuspack/corpuspack/vocab"

// Tokens are the columns of a tokenized batch, with an entry for each token of
// each document in turn. Tokens and their spaces rebuild the text, byte for byte.
type Tokens struct {
	// Lexemes is the batch's own table of the strings that it uses.
	Lexemes *vocab.Lexemes
	// Ends holds, for each document, the number of tokens up to its end.
	Ends []uint32

	Words  []uint32 // indexes into Lexemes, never 0
	Norms  []uint32 // the norm that a special case or a file gives the token, or 0
	Spaces []bool   // whether one U+0020 follows

	// Annotations holds the other attributes that the batch has. In each, 0 is "not set".
	Annotations map[Attr][]uint32
	// OmitNorms means that NORM is not among the batch's attributes. Norms is then all zeros.
	OmitNorms bool
	// Extras has an entry for each document, or is nil if none has any.
	Extras []Extras
}

// Bounds returns the range of document i's tokens.
func (t *Tokens) Bounds(i int) (start, end int) {
	if i > 0 {
		start = int(t.Ends[i-1])
	}
	return start, int(t.Ends[i])
}

// Attrs returns the attributes for which there are columns, even if no token has a value.
func (t *Tokens) Attrs() (set AttrSet) {
	if !t.OmitNorms {
		set = Norm.Set()
	}
	for attr := range t.Annotations {
		set |= attr.Set()
	}
	return set
}

// Column returns an attribute's value for each token, or nil if the batch has none.
// It is the column itself, and not a copy.
func (t *Tokens) Column(a Attr) []uint32 {
	switch a {
	case Orth:
		return t.Words
	case Norm:
		return t.Norms
	default:
		return t.Annotations[a]
	}
}

// AppendExtras gives its extras to the last document of Ends.
func (t *Tokens) AppendExtras(x Extras) {
	if t.Extras != nil || !x.IsZero() {
		t.Extras = append(t.Extras, make([]Extras, len(t.Ends)-1-len(t.Extras))...)
		t.Extras = append(t.Extras, x)
	}
}
