package document

import "errors"

// Vectors are what a table of word vectors gives a tokenized batch.
type Vectors struct {
	Layout VectorLayout
	Means  []float32   // a row for each document
	Words  []WordMatch // by index in the batch's Lexemes
}

// A VectorLayout describes the table, and what is stored of it. All the batches of a job have the same.
type VectorLayout struct {
	Rows      int  `json:"rows"`
	Width     int  `json:"width"`      // 0 for the rows of a vocabulary, which has no vectors
	Subwords  bool `json:"subwords"`   // words without a row get vectors from their parts
	TokenRows bool `json:"token_rows"` // each token's row is stored, besides the means
}

// A WordMatch is what a table has for one word.
type WordMatch struct {
	Row          int32 // for a word that has none, the one after the table's last
	Known        bool
	KnownInLower bool // it is not known, but its lower case is
}

// Mean returns the vector of document i, which is a view of Means.
func (v *Vectors) Mean(i int) []float32 { return v.Means[i*v.Layout.Width:][:v.Layout.Width] }

// Vectors returns the batch's vectors, which must not be changed, or nil if it has none.
func (b *Batch) Vectors() *Vectors { return b.vectors }

// WithVectors returns a batch of the same tokenized documents that has these vectors.
// It keeps v, which must not be changed.
func (b *Batch) WithVectors(v *Vectors) *Batch {
	attached := *b
	attached.vectors = v
	return &attached
}

// Vector returns the mean of the tokens' vectors, or nil if none are attached.
// It is a view into the batch, and must not be changed.
func (d Doc) Vector() []float32 {
	if d.batch.vectors == nil {
		return nil
	}
	return d.batch.vectors.Mean(d.index)
}

// vectorsOf returns the vectors of some documents, whose own tokens are kept.
func (b *Batch) vectorsOf(docs []int, kept *Tokens) *Vectors {
	v := &Vectors{Layout: b.vectors.Layout, Words: make([]WordMatch, kept.Lexemes.Len())}
	words := kept.Words
	for _, doc := range docs {
		v.Means = append(v.Means, b.vectors.Mean(doc)...)
		start, end := b.tokens.Bounds(doc)
		for i, word := range b.tokens.Words[start:end] {
			v.Words[words[i]] = b.vectors.Words[word]
		}
		words = words[end-start:]
	}
	return v
}

func (b *Batch) checkVectors() error {
	v := b.vectors
	if v == nil {
		return nil
	}
	holdsSomething := v.Layout.Width > 0 || v.Layout.Width == 0 && v.Layout.TokenRows
	if !holdsSomething || len(v.Means) != b.Len()*v.Layout.Width || len(v.Words) != b.tokens.Lexemes.Len() {
		return errors.New("the batch's vectors do not fit its documents or its table of lexemes")
	}
	return nil
}
