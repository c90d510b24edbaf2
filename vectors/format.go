package vectors

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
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

// An Origin is what a table's reader has noticed.
type Origin struct {
	Format   Format
	Repeated Instances // rows that were dropped, since an earlier one has their key
	NotUTF8  Instances // keys that were kept as bytes
	// Unterminated means that text lacks its last line ending, as a cut file would.
	Unterminated bool
}

// Instances counts something, and has its first case.
type Instances struct {
	Count int
	Row   int64 // in the file, from 1
	Key   string
}

func (n *Instances) add(row int64, key string) {
	n.Count++
	if n.Count == 1 {
		n.Row, n.Key = row, strings.Clone(key)
	}
}

// String gives the count and the first case.
func (n Instances) String() string {
	if n.Count == 0 {
		return "0"
	}
	return fmt.Sprintf("%d (the first is %.60q, in row %d)", n.Count, n.Key, n.Row)
}

func (o *Origin) noteKey(row int64, key string) {
	if !utf8.ValidString(key) {
		o.NotUTF8.add(row, key)
	}
}

// Origin describes the file that the table was read from.
func (t *Table) Origin() Origin { return t.origin }

// Warnings puts what is unusual into words.
func (o Origin) Warnings() (warnings []string) {
	if o.Repeated.Count > 0 {
		warnings = append(warnings, fmt.Sprintf("rows that are dropped because their key came earlier: %v", o.Repeated))
	}
	if o.NotUTF8.Count > 0 {
		warnings = append(warnings, fmt.Sprintf("keys that are not UTF-8, so that no token matches them: %v", o.NotUTF8))
	}
	if o.Unterminated {
		warnings = append(warnings, "the last row has no line ending; if the file is cut there, its last value is wrong")
	}
	return warnings
}

const downloadAgain = "download or copy the file again"

// explain prefers the reason that a reader gave for ending, such as broken compression.
func explain(err error, cut string, args ...any) error {
	if isEnd(err) {
		err = nil
	}
	return cmp.Or(err, fmt.Errorf("the file looks cut short: %s; %s", fmt.Sprintf(cut, args...), downloadAgain))
}
