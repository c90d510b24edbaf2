package transforms

import (
	"context"
	"errors"
	"hash/crc32"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
)

func init() { registerElement[Piece]() }

// A Piece is one batch, compressed: by [Bind] to a DocBin, or by [Pack] to a pack file.
type Piece struct {
	Position  document.Position
	Documents int
	TextBytes int64
	DocBin    *binder.Piece
	Pack      []byte
}

// size returns the bytes of memory that the piece holds.
func (p Piece) size() int64 {
	if p.DocBin != nil {
		return p.DocBin.Size()
	}
	return int64(len(p.Pack))
}

// load returns how much the piece takes of what one file can hold.
func (p Piece) load() (used, limit int64) {
	if p.DocBin != nil {
		return p.DocBin.LargestField(), binder.MaxField
	}
	return int64(len(p.Pack)), huffman.MaxFileBytes
}

func (p Piece) checksum() uint32 {
	if p.DocBin != nil {
		return p.DocBin.Checksum()
	}
	return crc32.ChecksumIEEE(p.Pack)
}

// mergePieces joins one or more pieces, in argument order.
func mergePieces(pieces []Piece) (merged Piece, err error) {
	var docBins []*binder.Piece
	var packs [][]byte
	for _, p := range pieces {
		merged.Documents += p.Documents
		merged.TextBytes += p.TextBytes
		if p.DocBin != nil {
			docBins = append(docBins, p.DocBin)
		} else {
			packs = append(packs, p.Pack)
		}
	}
	switch {
	case len(packs) == 0:
		merged.DocBin, err = binder.Merge(docBins...)
	case len(docBins) == 0:
		merged.Pack, err = huffman.MergeBytes(packs...)
	default:
		err = errors.New("DocBins and packs cannot be merged; use Bind or Pack for all the batches")
	}
	return merged, err
}

func (p Piece) write(ctx context.Context, at dataset.Place) (dataset.Shard, error) {
	if p.DocBin != nil {
		return dataset.WriteDocBin(ctx, at, p.DocBin, p.TextBytes)
	}
	return dataset.WritePack(ctx, at, p.Pack)
}
