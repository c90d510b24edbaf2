package format

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/spill"
)

// DocBin is the name of spaCy's own format.
const DocBin = "docbin"

type docBin struct{}

func (docBin) Info() Info {
	return Info{Name: DocBin, Extension: ".spacy", Capacity: binder.MaxField, NeedsTokens: true, Standalone: true}
}

// A DocBinPiece is the [Piece] of a DocBin.
type DocBinPiece struct {
	*binder.Piece
	inFile bool // only its strings are in memory
}

// Usage returns the size of the largest field, which is what spaCy limits.
func (p DocBinPiece) Usage() int64 { return p.LargestField() }

func (docBin) Encode(batch *document.Batch, _ EncodeOptions) (Piece, error) {
	piece, err := binder.Bind(batch)
	return DocBinPiece{Piece: piece}, err
}

func (docBin) Join(pieces []Piece) (Piece, error) {
	docBins := make([]*binder.Piece, len(pieces))
	for i, piece := range pieces {
		docBins[i] = piece.(DocBinPiece).Piece
	}
	joined, err := binder.Merge(docBins...)
	return DocBinPiece{Piece: joined}, err
}

func (docBin) Parse(file []byte) (Piece, error) {
	piece := &binder.Piece{}
	return DocBinPiece{Piece: piece}, piece.UnmarshalBinary(file)
}

func (docBin) Open(_ context.Context, file File) (Reader, error) { return docBinReader{file}, nil }

type docBinReader struct{ file File }

func (r docBinReader) Header() (Header, error) {
	h, err := binder.ReadHeader(r.file, r.file.Size())
	if err != nil {
		return Header{}, err
	}
	return Header{Tokenized: true, Attrs: h.Attrs(), Unread: h.Unread(), Tokens: h.Tokens, Joinable: h.Indexed}, nil
}

func (r docBinReader) Batches() iter.Seq2[*document.Batch, error] {
	return binder.Read(r.file, r.file.Size(), r.file.Name)
}

func (r docBinReader) Skim(detail document.Detail) iter.Seq2[*document.Batch, error] {
	return binder.ReadDetail(r.file, r.file.Size(), r.file.Name, detail)
}

func (r docBinReader) Verify() error {
	if _, err := binder.OpenPiece(r.file, r.file.Size()); errors.Is(err, binder.ErrNoIndex) {
		return nil // spaCy wrote it, and reading it checks everything
	} else if err != nil {
		return err
	}
	return binder.Verify(r.file, r.file.Size())
}

func (docBin) OpenPart(file *io.SectionReader) (Part, error) {
	piece, err := binder.OpenPiece(file, file.Size())
	return DocBinPiece{Piece: piece, inFile: true}, err
}

func (docBin) CheckFits(attrs document.AttrSet, tokens, _ int64) error {
	if row := binder.RowBytes(attrs); tokens*row > binder.MaxField {
		return fmt.Errorf("%d tokens of %d bytes each need %d bytes, and %w, which is %d such tokens", tokens, row, tokens*row, binder.ErrTooLarge, binder.MaxField/row)
	}
	return nil
}

func (docBin) NewJoiner(spilled *spill.Buffer, _ *Codebook) Joiner {
	return &docBinJoiner{spilled: spilled, flushed: &binder.Piece{}}
}

// maxHeldBytes is how much compressed data a joiner holds in memory before it spills that.
const maxHeldBytes = 24 << 20

type docBinJoiner struct {
	spilled    *spill.Buffer
	flushed    *binder.Piece   // in files, but for its strings
	held       []*binder.Piece // the pieces that were added since the last flush
	heldBytes  int64
	heldInFile bool
}

func (j *docBinJoiner) Add(part Part) error {
	piece := part.(DocBinPiece)
	// Pieces that are in files are flushed apart from new ones, so that they are not spilled too.
	if piece.inFile != j.heldInFile && len(j.held) > 0 {
		if err := j.flush(); err != nil {
			return err
		}
	}
	j.held, j.heldInFile = append(j.held, piece.Piece), piece.inFile
	if j.heldBytes += piece.Size(); j.heldBytes > maxHeldBytes {
		return j.flush()
	}
	return nil
}

// flush frees the memory of the pieces that are held.
func (j *docBinJoiner) flush() error {
	held, err := binder.Merge(j.held...)
	if err == nil && !j.heldInFile {
		var file *io.SectionReader
		if file, err = Spill(j.spilled, held); err == nil {
			held, err = binder.OpenPiece(file, file.Size())
		}
	}
	if err == nil {
		j.flushed, err = binder.Merge(j.flushed, held)
	}
	j.held, j.heldBytes = nil, 0
	return err
}

func (j *docBinJoiner) Finish() (io.WriterTo, error) {
	return binder.Merge(append([]*binder.Piece{j.flushed}, j.held...)...)
}
