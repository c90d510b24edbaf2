package transforms

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/shard"
)

// An assembler gathers one split's pieces, in whatever order they come, into
// shards. Where a shard ends depends only on the pieces before it, so shards are
// the same however the work was divided.
type assembler struct {
	Split     int
	Shard     int           // the number of the open shard
	Open      []Piece       // its pieces
	Resumed   int           // how many pieces an earlier run has stored
	Checksums []uint32      // of every piece taken since, in sequence
	Early     map[int]Piece // by sequence: pieces that follow a gap
	Finished  bool
}

// A run is consecutive pieces that make one shard.
type run struct {
	number int
	pieces []Piece
}

// add takes a piece, and returns the shards that it completes.
func (a *assembler) add(piece Piece, shardSize int64) (complete []run, err error) {
	sequence := piece.Position.Sequence
	if sequence <= a.Resumed {
		return nil, nil
	}
	if earlier, repeated := a.checksumOf(sequence); repeated {
		if earlier != piece.checksum() {
			return nil, fmt.Errorf("split %d: two different batches are number %d; a step must emit one batch for each that it receives", a.Split, sequence)
		}
		return nil, nil
	}
	if a.Early == nil {
		a.Early = map[int]Piece{}
	}
	a.Early[sequence] = piece
	for !a.Finished {
		next, found := a.Early[a.Resumed+len(a.Checksums)+1]
		if !found {
			break
		}
		delete(a.Early, next.Position.Sequence)
		if !a.fits(next, shardSize) {
			complete = append(complete, a.closeShard())
		}
		a.Open = append(a.Open, next)
		a.Checksums = append(a.Checksums, next.checksum())
		a.Finished = next.Position.Last
		if a.Finished {
			complete = append(complete, a.closeShard())
		}
	}
	if a.Finished && len(a.Early) > 0 {
		return nil, fmt.Errorf("split %d: a batch follows the last; a step must keep each batch's position", a.Split)
	}
	return complete, nil
}

func (a *assembler) checksumOf(sequence int) (checksum uint32, found bool) {
	if sequence <= a.Resumed+len(a.Checksums) {
		return a.Checksums[sequence-1-a.Resumed], true
	}
	if piece, found := a.Early[sequence]; found {
		return piece.checksum(), true
	}
	return 0, false
}

// fits reports whether a piece can join the open shard. Besides the limits on
// text and on what a file can hold, there is one on memory, which ordinary text does
// not reach: it is for records that are mostly metadata, or words that never repeat.
// Vectors have one too, since those of short documents are many times their text.
func (a *assembler) fits(next Piece, shardSize int64) bool {
	const maxSkipBytes = 32 << 20
	load, limit := next.load()
	text, memory, vectors := next.contents.TextBytes, next.size(), next.vectorSize()
	var skips int64
	var documents int
	for _, piece := range a.Open {
		if piece.Len() > 0 && next.Len() > 0 && piece.contents.Attrs != next.contents.Attrs {
			return false // a file has one set of columns
		}
		used, _ := piece.load()
		load += used
		text += piece.contents.TextBytes
		memory += piece.size()
		vectors += piece.vectorSize()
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
	return text <= shardSize && load <= limit && memory <= room && vectors/2 <= room
}

func (a *assembler) closeShard() run {
	closed := run{a.Shard, a.Open}
	a.Shard, a.Open = a.Shard+1, nil
	return closed
}

// clone returns an assembler that can go on without changing a Beam element.
func (a assembler) clone() *assembler {
	a.Open = slices.Clone(a.Open)
	a.Checksums = slices.Clone(a.Checksums)
	a.Early = maps.Clone(a.Early)
	return &a
}

// commit writes a shard, unless an earlier run has, and returns its record.
func (r run) commit(ctx context.Context, to destination) (ShardRecord, error) {
	at := ShardRecord{First: r.pieces[0].Position, Last: r.pieces[len(r.pieces)-1].Position, Number: r.number}
	if i := slices.IndexFunc(to.Ahead, func(stored ShardRecord) bool {
		return stored.First == at.First && stored.Last == at.Last && stored.Number == at.Number
	}); i >= 0 {
		return to.Ahead[i], nil
	}
	merged, err := mergePieces(r.pieces)
	if err != nil {
		return at, err
	}
	return shard.Write(ctx, string(to.Folder), at, merged.contents)
}
