package transforms

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/shard"
)

// An assembler gathers one split's pieces, in whatever order they come, into
// shards. Where a shard ends depends only on the pieces before it, so shards are
// the same however the work was divided.
type assembler struct {
	Shard int     // the number of the open shard
	Open  []Piece // its pieces
	// First is the start of the first piece that no earlier run has stored, and Due that of the next to be taken.
	First, Due document.Position
	// The keys of these maps are the positions at which the pieces start.
	Checksums map[document.Position]uint32 // of every piece taken
	Early     map[document.Position]Piece  // those that follow a gap
}

// A completeShard is the consecutive pieces of one shard, ready to be written.
type completeShard struct {
	number int
	pieces []Piece
}

// add takes a piece, and returns the shards that it completes.
func (a *assembler) add(piece Piece, shardSize int64) (complete []completeShard, err error) {
	at := piece.Position.Start()
	if precedes(at, a.First) {
		return nil, nil
	}
	if earlier, repeated := a.checksumOf(at); repeated {
		if earlier != piece.checksum() {
			return nil, errConflictingBatches(at)
		}
		return nil, nil
	}
	if precedes(at, a.Due) && a.Due.Split == at.Split {
		return nil, errConflictingBatches(at) // it starts inside a piece that has been taken
	}
	if a.Early == nil {
		a.Early = map[document.Position]Piece{}
	}
	if a.Checksums == nil {
		a.Checksums = map[document.Position]uint32{}
	}
	a.Early[at] = piece
	for {
		next, found := a.Early[a.Due]
		if !found {
			break
		}
		delete(a.Early, a.Due)
		if !a.fits(next, shardSize) {
			complete = append(complete, a.closeShard())
		}
		a.Open = append(a.Open, next)
		a.Checksums[a.Due] = next.checksum()
		a.Due = next.Position.Next()
		if next.Position.Last {
			complete = append(complete, a.closeShard())
		}
	}
	if finished := a.Due.Split > at.Split; finished && len(a.Early) > 0 {
		return nil, fmt.Errorf("split %d: a batch follows the last; a step must keep each batch's position", at.Split)
	}
	return complete, nil
}

func errConflictingBatches(at document.Position) error {
	return fmt.Errorf("split %d: two different batches are number %d; a step must emit one batch for each that it receives", at.Split, at.Sequence)
}

func (a *assembler) checksumOf(start document.Position) (checksum uint32, found bool) {
	if piece, found := a.Early[start]; found {
		return piece.checksum(), true
	}
	checksum, found = a.Checksums[start]
	return checksum, found
}

// fits reports whether a piece can join the open shard. The shard's text is limited, and so is what one file of its
// format can hold.
//
// Three more limits bound memory, and ordinary text does not reach them. The one on encoded bytes is for records that
// are mostly metadata, or words that never repeat. The one on vectors is for short documents, whose vectors are many
// times their text. The one on uncompressed data is for data that compresses to almost nothing, which a reader such as
// spaCy has to inflate.
func (a *assembler) fits(next Piece, shardSize int64) bool {
	const maxSkipBytes, maxInflation = 32 << 20, 16
	usage, capacity := next.contents.Piece.Usage(), format.InfoOf(next.contents.Format).Capacity
	text, memory, vectors := next.contents.TextBytes, next.size(), next.vectorSize()
	data := next.dataSize
	var skips int64
	var documents int
	for _, piece := range a.Open {
		if piece.Len() > 0 && next.Len() > 0 && piece.contents.Attrs != next.contents.Attrs {
			return false // a file has one set of columns
		}
		usage += piece.contents.Piece.Usage()
		text += piece.contents.TextBytes
		memory += piece.size()
		vectors += piece.vectorSize()
		data += piece.dataSize
		skips += piece.skipSize()
		documents += piece.Len()
	}
	if skips > maxSkipBytes {
		return false
	}
	if documents == 0 || next.Len() == 0 {
		return true
	}
	room := max(shardSize, document.BatchBytes)
	fitsInMemory := memory <= room && vectors/2 <= room && data/maxInflation <= room
	return text <= shardSize && usage <= capacity && fitsInMemory
}

func (a *assembler) closeShard() completeShard {
	closed := completeShard{a.Shard, a.Open}
	a.Shard, a.Open = a.Shard+1, nil
	return closed
}

// clone returns an assembler that can go on without changing a Beam element.
func (a assembler) clone() *assembler {
	a.Open = slices.Clone(a.Open)
	a.Checksums = maps.Clone(a.Checksums)
	a.Early = maps.Clone(a.Early)
	return &a
}

// commit writes a shard, unless an earlier run has, and returns its record.
func (c completeShard) commit(ctx context.Context, to destination) (ShardRecord, error) {
	at := ShardRecord{First: c.pieces[0].Position, Last: c.pieces[len(c.pieces)-1].Position, Number: c.number}
	if i := slices.IndexFunc(to.Ahead, func(stored ShardRecord) bool {
		return stored.First == at.First && stored.Last == at.Last && stored.Number == at.Number
	}); i >= 0 {
		return to.Ahead[i], nil
	}
	merged, err := joinPieces(c.pieces)
	clear(c.pieces) // the joined piece may be a copy, so their memory can go while it is written
	if err != nil {
		return at, err
	}
	return shard.Write(to.Run.fence(ctx), string(to.Folder), at, merged.contents)
}
