// Package binder writes, reads and merges spaCy's DocBin files.
//
// A [Binder] is a DocBin in memory, and [MergeBytes] joins serialized ones. For
// files of any size, [Read] yields the documents of a file, ours or spaCy's,
// [Bind] compresses a batch into a [Piece], [Merge] joins pieces without
// recompressing their tokens, and [Piece.WriteTo] writes one as a .spacy file.
//
// docs/formats.md specifies the bytes.
package binder

import (
	"errors"
	"fmt"

	"github.com/corpuspack/corpuspack/document"
)

// cellBytes is the size of one attribute of one token.
const cellBytes = 8

// A column is a field of the DocBin with an entry for each token or each document.
type column int

const (
	tokensColumn column = iota
	spacesColumn
	lengthsColumn
	catsColumn
	flagsColumn
	spanGroupsColumn
	userDataColumn
	columnCount
)

// isBinary reports whether the column is one run of bytes, and not an array with an entry for each document.
func (c column) isBinary() bool { return c <= lengthsColumn }

var columnKeys = [columnCount]string{"tokens", "spaces", "lengths", "cats", "flags", "span_groups", "user_data"}

// MaxField is the length in bytes of the largest field that every build of spaCy's msgpack loads.
const MaxField = 1<<31 - 1

// ErrTooLarge means that the documents do not fit in one DocBin.
var ErrTooLarge = errors.New("a DocBin field must stay under 2 GiB")

// RowBytes returns how much each token adds to the largest field of a DocBin with these attributes.
func RowBytes(attrs document.AttrSet) int64 { return cellBytes * int64(len(attrs.Columns())) }

// A Piece is a DocBin whose columns are compressed apart, so that pieces can be
// joined. It is never changed, and may be shared between goroutines. The zero value is empty.
type Piece struct {
	attrs     document.AttrSet
	documents int
	columns   [columnCount]deflated
	strings   []stringSet // of the pieces merged, made one only when they grow large, or on writing
}

// Attrs returns the attributes that the piece has columns for.
func (p *Piece) Attrs() document.AttrSet { return p.attrs }

// Len returns the number of documents.
func (p *Piece) Len() int { return p.documents }

// Tokens returns the number of tokens.
func (p *Piece) Tokens() int64 { return p.columns[spacesColumn].plainSize }

// Size returns the bytes of memory that the piece holds.
func (p *Piece) Size() int64 {
	size := p.stringBytes()
	for _, c := range p.columns {
		for _, part := range c.parts {
			size += int64(len(part.memory))
		}
	}
	return size
}

func (p *Piece) stringBytes() (size int64) {
	for _, set := range p.strings {
		size += int64(len(set))
	}
	return size
}

// Checksum returns a checksum of the piece's columns. It is not proof against deliberate collisions.
func (p *Piece) Checksum() uint32 {
	var all deflated
	for _, c := range p.columns {
		all.append(c)
	}
	return all.checksum()
}

// LargestField bounds the uncompressed length of the longest field. Pieces can
// be merged as long as the sum of these is at most [MaxField].
func (p *Piece) LargestField() int64 {
	largest := p.stringBytes()
	for _, c := range p.columns {
		largest = max(largest, c.plainSize)
	}
	return largest
}

// maxRepeatedStrings is how many bytes of strings a merged piece may hold that are perhaps repeats.
const maxRepeatedStrings = 16 << 20

// Merge returns the documents of all the pieces, in argument order. Those that have
// any must have the same attributes. If they are too many, the error is [ErrTooLarge].
func Merge(pieces ...*Piece) (*Piece, error) {
	merged := &Piece{}
	for _, p := range pieces {
		switch {
		case p.documents == 0 && merged.documents == 0:
			merged.attrs |= p.attrs
		case merged.documents == 0:
			merged.attrs = p.attrs
		case p.documents > 0 && p.attrs != merged.attrs:
			return nil, errDifferentAttrs(merged.attrs, p.attrs)
		}
		merged.documents += p.documents
		for c := range merged.columns {
			merged.columns[c].append(p.columns[c])
		}
		merged.strings = append(merged.strings, p.strings...)
	}
	if len(merged.strings) > 1 && merged.stringBytes()-int64(len(merged.strings[0])) > maxRepeatedStrings {
		merged.strings = []stringSet{union(merged.strings)}
	}
	if size := merged.LargestField(); size > MaxField {
		return nil, fmt.Errorf("%d documents of %d tokens need a field of %d bytes, and %w; merge fewer at once", merged.Len(), merged.Tokens(), size, ErrTooLarge)
	}
	return merged, nil
}

func errDifferentAttrs(a, b document.AttrSet) error {
	return fmt.Errorf("documents with the attributes %v cannot be merged with others that have %v; give them all the same, as --attrs does", a, b)
}
