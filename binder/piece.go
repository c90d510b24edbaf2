// Package binder writes and reads spaCy's DocBin files.
//
// [Bind] compresses a batch into a [Piece], [Merge] joins pieces without
// recompressing their tokens, and [Piece.WriteTo] writes one as a .spacy file.
// [Read] yields the documents of a file, ours or spaCy's.
//
// docs/formats.md specifies the bytes.
package binder

import (
	"errors"
	"fmt"
)

// spaCy's ids for the two attributes that a piece holds.
const (
	attrOrth = 65
	attrNorm = 67
)

const rowBytes = 16 // ORTH and NORM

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

var columnKeys = [columnCount]string{"tokens", "spaces", "lengths", "cats", "flags", "span_groups", "user_data"}

// MaxField is the length in bytes of the largest field that every build of spaCy's msgpack loads.
const MaxField = 1<<31 - 1

// ErrTooLarge means that the documents do not fit in one DocBin.
var ErrTooLarge = errors.New("a DocBin field must stay under 2 GiB")

// A Piece is a DocBin whose columns are compressed apart, so that pieces can be
// joined. It is never changed, and may be shared between goroutines. The zero value is empty.
type Piece struct {
	documents int
	columns   [columnCount]deflated
	strings   []stringSet // of the pieces merged, made one only on writing
}

// Len returns the number of documents.
func (p *Piece) Len() int { return p.documents }

// Tokens returns the number of tokens.
func (p *Piece) Tokens() int64 { return p.columns[spacesColumn].plainSize }

// Size returns the bytes of memory that the piece holds.
func (p *Piece) Size() int64 {
	size := p.stringBytes()
	for _, c := range p.columns {
		size += c.size()
	}
	return size
}

func (p *Piece) stringBytes() (size int64) {
	for _, set := range p.strings {
		size += int64(len(set))
	}
	return size
}

// Checksum tells pieces of different content apart, short of malice.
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

// Merge returns the documents of all the pieces, in argument order. The error is [ErrTooLarge].
func Merge(pieces ...*Piece) (*Piece, error) {
	merged := &Piece{}
	for _, p := range pieces {
		merged.documents += p.documents
		for c := range merged.columns {
			merged.columns[c].append(p.columns[c])
		}
		merged.strings = append(merged.strings, p.strings...)
	}
	if size := merged.LargestField(); size > MaxField {
		return nil, fmt.Errorf("%d documents of %d tokens need a field of %d bytes, and %w; merge fewer at once", merged.Len(), merged.Tokens(), size, ErrTooLarge)
	}
	return merged, nil
}
