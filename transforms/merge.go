package transforms

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

func init() {
	registerElement[piecesAccumulator]()
	registerDoFn[mergeBytesFn]()
}

// maxMergeBytes keeps the result well within what a runner can pass in one message.
const maxMergeBytes = 1_000_000_000

// MergeBytes combines PCollection<Piece> into PCollection<[]byte>: one pack or
// DocBin file. The pieces go in the order of their positions, or where those are
// equal, of their contents' hashes, so the result does not depend on how they
// arrive. It works in memory, and fails beyond 1 GB of pieces.
func MergeBytes(s beam.Scope, pieces beam.PCollection) beam.PCollection {
	return beam.Combine(s.Scope("corpuspack.MergeBytes"), &mergeBytesFn{}, pieces)
}

type mergeBytesFn struct{}

type piecesAccumulator struct {
	Pieces []Piece
	Size   int64
}

func (*mergeBytesFn) CreateAccumulator() piecesAccumulator { return piecesAccumulator{} }

func (fn *mergeBytesFn) AddInput(a piecesAccumulator, piece Piece) (piecesAccumulator, error) {
	if len(piece.Vectors) > 0 {
		return a, errors.New("one DocBin or pack has no place for vectors; use Write, which stores them beside each shard")
	}
	return fn.MergeAccumulators(a, piecesAccumulator{[]Piece{piece}, piece.size()})
}

func (*mergeBytesFn) MergeAccumulators(a, b piecesAccumulator) (piecesAccumulator, error) {
	if a.Size+b.Size > maxMergeBytes {
		return a, fmt.Errorf("MergeBytes holds at most %d bytes in memory, and has been given more; use Write, which makes shards", maxMergeBytes)
	}
	return piecesAccumulator{append(a.Pieces, b.Pieces...), a.Size + b.Size}, nil
}

func (*mergeBytesFn) ExtractOutput(a piecesAccumulator) ([]byte, error) {
	type hashed struct {
		Piece
		hash [sha256.Size]byte
	}
	sorted := make([]hashed, len(a.Pieces))
	for i, piece := range a.Pieces {
		file, err := piece.file()
		if err != nil {
			return nil, err
		}
		sorted[i] = hashed{piece, sha256.Sum256(file)}
	}
	slices.SortFunc(sorted, func(x, y hashed) int {
		return cmp.Or(x.Position.Split-y.Position.Split, x.Position.Sequence-y.Position.Sequence, bytes.Compare(x.hash[:], y.hash[:]))
	})
	pieces := make([]Piece, len(sorted))
	for i := range sorted {
		pieces[i] = sorted[i].Piece
	}
	merged, err := mergePieces(pieces)
	if err != nil {
		return nil, err
	}
	return merged.file()
}

func (p Piece) file() ([]byte, error) {
	if p.DocBin != nil {
		return p.DocBin.MarshalBinary()
	}
	return p.Pack, nil
}
