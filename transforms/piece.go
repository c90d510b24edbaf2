package transforms

import (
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
	Position document.Position
	dataset.Contents
}

// size returns the bytes of memory that the DocBin or the pack holds.
func (p Piece) size() int64 {
	if p.DocBin != nil {
		return p.DocBin.Size()
	}
	return int64(len(p.Pack))
}

// skipSize is about the memory of its account, which is all that a run of bad records has.
func (p Piece) skipSize() int64 { return 256 * int64(len(p.Account.Skips)) }

func (p Piece) vectorSize() (bytes int64) {
	for _, data := range p.Vectors {
		bytes += data.Size()
	}
	return bytes
}

// load returns how much the piece takes of what one file can hold.
func (p Piece) load() (used, limit int64) {
	if p.DocBin != nil {
		return p.DocBin.LargestField(), binder.MaxField
	}
	return int64(len(p.Pack)), huffman.MaxFileBytes
}

func (p Piece) checksum() uint32 {
	sum := crc32.ChecksumIEEE(p.Pack)
	if p.DocBin != nil {
		sum = p.DocBin.Checksum()
	}
	for _, data := range p.Vectors {
		sum += data.Checksum()
	}
	return sum
}

// mergePieces joins one or more pieces, in argument order.
func mergePieces(pieces []Piece) (merged Piece, err error) {
	var docBins []*binder.Piece
	var packs [][]byte
	for _, p := range pieces {
		merged.Documents += p.Documents
		merged.TextBytes += p.TextBytes
		merged.Attrs, merged.Dropped = merged.Attrs|p.Attrs, merged.Dropped|p.Dropped
		merged.Account.Add(p.Account)
		merged.Vectors = append(merged.Vectors, p.Vectors...)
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

func (p Piece) file() ([]byte, error) {
	if p.DocBin != nil {
		return p.DocBin.MarshalBinary()
	}
	return p.Pack, nil
}
