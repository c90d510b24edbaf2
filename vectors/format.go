package vectors

import (
	"fmt"
	"slices"
	"strings"
)

// A Format is a way of storing a table.
type Format string

// The formats.
const (
	Native         Format = "native"
	GloVe          Format = "glove"    // text without a header
	Word2Vec       Format = "word2vec" // text with a header, which fastText's .vec is too
	Word2VecBinary Format = "word2vec-binary"
	SpaCy          Format = "spacy" // a vocab folder
	VecBin         Format = "vec.bin"
	// These two are only read.
	FastText Format = "fasttext" // a .bin model
	Floret   Format = "floret"   // floret's text
)

// Writable lists the formats that [Table.Save] takes.
func Writable() []Format { return []Format{Native, GloVe, Word2Vec, Word2VecBinary, SpaCy, VecBin} }

// Options say how to read a table. Whatever is zero is inferred.
type Options struct {
	// Format settles, for text, whether the first line is a header.
	Format Format
	// Width is the number of values in a row of text. With it, a key may end in a number.
	Width int
	// Delimiter separates the fields of text. By default, runs of spaces and tabs do.
	Delimiter byte
	// MaxRows keeps only the first so many rows.
	MaxRows int
}

func (o Options) validate() error {
	switch {
	case o.Format != "" && o.Format != FastText && o.Format != Floret && !slices.Contains(Writable(), o.Format):
		return fmt.Errorf("the format %q is not known", o.Format)
	case o.Width < 0 || o.Width > MaxWidth || o.MaxRows < 0:
		return fmt.Errorf("the width is %d and the most rows %d; neither can be negative, nor the width over %d", o.Width, o.MaxRows, MaxWidth)
	case o.Delimiter != 0 && strings.IndexByte("0123456789+-.eE\r\n", o.Delimiter) >= 0:
		return fmt.Errorf("the delimiter %q can be part of a number or a line's end; choose another", o.Delimiter)
	}
	return nil
}
