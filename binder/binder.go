package binder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/corpuspack/corpuspack/document"
)

// A Binder is a collection of documents with chosen attributes, compressed in memory:
// spaCy's DocBin. Words, spaces, ids, metadata and extras are always kept.
// The zero value is an empty binder of ORTH alone. A binder that is no longer
// added to may be shared between goroutines.
type Binder struct {
	attrs  document.AttrSet
	pieces []*Piece
	// Documents are compressed a batch at a time.
	pending       []document.Doc
	pendingTokens int
}

// New returns an empty binder. The attributes may come in any order, with or without [document.Orth].
func New(attrs ...document.Attr) (*Binder, error) {
	b := &Binder{}
	for _, attr := range attrs {
		b.attrs |= attr.Set()
		if attr.Set() == 0 && attr != document.Orth {
			return nil, fmt.Errorf("%v is not an attribute that spaCy loads from a file; choose from %v", attr, document.AllAttrs)
		}
	}
	return b, nil
}

// Attrs returns the binder's columns: ORTH, and then the others in ascending order.
func (b *Binder) Attrs() []document.Attr { return b.attrs.Columns() }

// Len returns the number of documents.
func (b *Binder) Len() int {
	count := len(b.pending)
	for _, p := range b.pieces {
		count += p.Len()
	}
	return count
}

// Add copies a tokenized document in, without the attributes that the binder lacks.
func (b *Binder) Add(doc document.Doc) error {
	if batch, _ := doc.Batch(); batch == nil || batch.Tokens() == nil {
		return errors.New("the document has no tokens; tokenize it first")
	}
	builder := document.NewBuilder()
	builder.AddDoc(doc)
	alone, _ := builder.Batch().WithAttrs(b.attrs)
	if err := check(alone); err != nil {
		return err
	}
	if err := writeUserData(io.Discard, alone); err != nil {
		return err
	}
	b.pending = append(b.pending, alone.Doc(0))
	b.pendingTokens += doc.Len()
	if len(b.pending) < document.BatchDocs && b.pendingTokens < document.BatchTokens {
		return nil
	}
	pieces, err := b.all()
	if err == nil {
		*b = Binder{attrs: b.attrs, pieces: pieces}
	}
	return err
}

// all returns the pieces, and one more of the pending documents.
func (b *Binder) all() ([]*Piece, error) {
	if len(b.pending) == 0 {
		return slices.Clip(b.pieces), nil
	}
	builder := document.NewBuilder()
	for _, doc := range b.pending {
		builder.AddDoc(doc)
	}
	batch, _ := builder.Batch().WithAttrs(b.attrs)
	piece, err := Bind(batch)
	return append(slices.Clip(b.pieces), piece), err
}

// Piece returns the documents as one piece.
func (b *Binder) Piece() (*Piece, error) {
	pieces, err := b.all()
	if err != nil {
		return nil, err
	}
	return Merge(append(pieces, &Piece{attrs: b.attrs})...)
}

// Merge appends the documents of another binder, which is left as it is. They must have
// the same attributes, unless this binder is the zero value, which takes the other's.
func (b *Binder) Merge(other *Binder) error {
	if b.attrs == 0 && b.Len() == 0 {
		b.attrs = other.attrs
	} else if b.attrs != other.attrs && other.Len() > 0 {
		return errDifferentAttrs(b.attrs, other.attrs)
	}
	ours, err := b.Piece()
	if err != nil {
		return err
	}
	theirs, err := other.Piece()
	if err != nil {
		return err
	}
	merged, err := Merge(ours, theirs)
	if err == nil {
		*b = Binder{attrs: b.attrs, pieces: []*Piece{merged}}
	}
	return err
}

// Docs yields the documents in order. An error ends the sequence.
func (b *Binder) Docs() iter.Seq2[document.Doc, error] {
	return func(yield func(document.Doc, error) bool) {
		file, err := b.MarshalBinary()
		if err != nil {
			yield(document.Doc{}, err)
			return
		}
		document.Each(Read(bytes.NewReader(file), int64(len(file)), ""))(yield)
	}
}

// MarshalBinary returns the binder as a .spacy file.
func (b *Binder) MarshalBinary() ([]byte, error) {
	piece, err := b.Piece()
	if err != nil {
		return nil, err
	}
	return piece.MarshalBinary()
}

// UnmarshalBinary replaces the binder's attributes and documents with those of any file that [Read] takes.
// It does not keep the bytes.
func (b *Binder) UnmarshalBinary(file []byte) error {
	var piece Piece
	if err := piece.UnmarshalBinary(file); err != nil {
		return err
	}
	*b = Binder{attrs: piece.attrs, pieces: []*Piece{&piece}}
	return nil
}

// MergeBytes joins DocBin files, ours or spaCy's, in argument order. Those that have
// documents must have the same attributes. Of no files it makes an empty one.
func MergeBytes(files ...[]byte) ([]byte, error) {
	pieces, first := make([]*Piece, len(files)), -1
	for i, file := range files {
		pieces[i] = &Piece{}
		if err := pieces[i].UnmarshalBinary(file); err != nil {
			return nil, fmt.Errorf("DocBin %d: %w", i+1, err)
		}
		if pieces[i].Len() == 0 {
			continue
		}
		if first < 0 {
			first = i
		} else if a, b := pieces[first].attrs, pieces[i].attrs; a != b {
			return nil, fmt.Errorf("DocBins %d and %d: %w", first+1, i+1, errDifferentAttrs(a, b))
		}
	}
	merged, err := Merge(pieces...)
	if err != nil {
		return nil, err
	}
	return merged.MarshalBinary()
}
