package transforms

import (
	"bytes"
	"encoding/gob"
	"errors"
	"hash/crc32"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/shard"
)

func init() { registerElement[Piece]() }

// A Piece is one batch, compressed: by [Bind] to a DocBin, or by [Pack] to a pack file.
type Piece struct {
	Position document.Position // that of the batch
	contents shard.Contents
	dataSize int64 // of its documents before they were compressed, as [document.DataSize] counts it
}

// Len returns the number of documents.
func (p Piece) Len() int { return p.contents.Documents }

// File returns the piece as a whole DocBin or pack file, which has no vectors. Do not change the bytes.
func (p Piece) File() ([]byte, error) {
	if p.contents.DocBin != nil {
		return p.contents.DocBin.MarshalBinary()
	}
	return p.contents.Pack, nil
}

type encodedPiece struct {
	Position document.Position
	Contents shard.Contents
	DataSize int64
}

// GobEncode is for passing a piece between processes of one build. It is not a stored format.
func (p Piece) GobEncode() ([]byte, error) {
	return encodeElement(encodedPiece{p.Position, p.contents, p.dataSize})
}

// GobDecode reads what [Piece.GobEncode] gives.
func (p *Piece) GobDecode(data []byte) error {
	var decoded encodedPiece
	err := gob.NewDecoder(bytes.NewReader(data)).Decode(&decoded)
	*p = Piece{decoded.Position, decoded.Contents, decoded.DataSize}
	return err
}

// size returns the bytes of memory that the DocBin or the pack holds.
func (p Piece) size() int64 {
	if p.contents.DocBin != nil {
		return p.contents.DocBin.Size()
	}
	return int64(len(p.contents.Pack))
}

// skipSize is about the memory of its account, which is all that a run of bad records has.
func (p Piece) skipSize() (bytes int64) {
	const usualSkipBytes = 256
	for _, skip := range p.contents.Account.Skips {
		bytes += int64(max(usualSkipBytes, len(skip.File)+len(skip.ID)))
	}
	const bytesPerDrop = 64
	for _, drop := range p.contents.Account.Drops {
		bytes += int64(bytesPerDrop + len(drop.ID))
	}
	return bytes
}

func (p Piece) vectorSize() (bytes int64) {
	for _, data := range p.contents.Vectors {
		bytes += data.Size()
	}
	return bytes
}

// load returns how much the piece takes of what one file can hold.
func (p Piece) load() (used, limit int64) {
	if p.contents.DocBin != nil {
		return p.contents.DocBin.LargestField(), binder.MaxField
	}
	return int64(len(p.contents.Pack)), huffman.MaxFileBytes
}

func (p Piece) checksum() uint32 {
	sum := crc32.ChecksumIEEE(p.contents.Pack)
	if p.contents.DocBin != nil {
		sum = p.contents.DocBin.Checksum()
	}
	for _, data := range p.contents.Vectors {
		sum += data.Checksum()
	}
	return sum
}

// mergePieces joins one or more pieces, in argument order.
func mergePieces(pieces []Piece) (merged Piece, err error) {
	var docBins []*binder.Piece
	var packs [][]byte
	for _, p := range pieces {
		merged.contents.Documents += p.contents.Documents
		merged.contents.TextBytes += p.contents.TextBytes
		merged.contents.Attrs |= p.contents.Attrs
		merged.contents.Dropped |= p.contents.Dropped
		merged.contents.Account.Add(p.contents.Account)
		merged.contents.Vectors = append(merged.contents.Vectors, p.contents.Vectors...)
		if p.contents.DocBin != nil {
			docBins = append(docBins, p.contents.DocBin)
		} else {
			packs = append(packs, p.contents.Pack)
		}
	}
	switch {
	case len(packs) == 0:
		merged.contents.DocBin, err = binder.Merge(docBins...)
	case len(docBins) == 0:
		merged.contents.Pack, err = huffman.MergeBytes(packs...)
	default:
		err = errors.New("DocBins and packs cannot be merged; use Bind or Pack for all the batches")
	}
	return merged, err
}
