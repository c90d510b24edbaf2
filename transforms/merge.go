package transforms

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/shard"
)

func init() {
	registerElement[*binder.Binder]()
	registerElement[piecesAccumulator]()
	registerElement[mergedPieces]()
	registerDoFn[mergeBytesFn]()
	registerDoFn[writeMergedFn]()
	for _, fn := range []any{toPiece, toKeyedPiece, toFile, toKeyedFile} {
		beam.RegisterFunction(fn)
	}
}

// maxMergeBytes keeps the result well within what a runner can pass in one message.
const maxMergeBytes = 1_000_000_000

// MergeBytes combines a PCollection of [Piece], of *[binder.Binder], or of []byte that
// are DocBin or pack files, into PCollection<[]byte>: one such file for each window.
//
// The parts go in the order of their positions, or where those are equal or missing, of
// their contents' hashes, so the result does not depend on how they arrive. It works in
// memory, and fails beyond 1 GB of compressed data.
func MergeBytes(s beam.Scope, parts beam.PCollection, options ...Option) beam.PCollection {
	s = enter(s, "MergeBytes", options)
	return beam.ParDo(s, toFile, beam.Combine(s, &mergeBytesFn{JobID: jobID(options)}, beam.ParDo(s, toPiece, parts)))
}

// MergeBytesPerKey is [MergeBytes] for PCollection<KV<K, …>>, and gives a file for each key.
func MergeBytesPerKey(s beam.Scope, parts beam.PCollection, options ...Option) beam.PCollection {
	s = enter(s, "MergeBytesPerKey", options)
	return beam.ParDo(s, toKeyedFile, beam.CombinePerKey(s, &mergeBytesFn{JobID: jobID(options)}, beam.ParDo(s, toKeyedPiece, parts)))
}

// WriteMerged is [Write] to a single shard, which the combiner of [MergeBytes] makes.
func WriteMerged(s beam.Scope, folder string, pieces beam.PCollection, options ...Option) beam.PCollection {
	id := jobID(options)
	s = enter(s, "WriteMerged", options)
	failures := failuresForFusing(s)
	return beam.ParDo(s, &writeMergedFn{JobID: id, Run: runOf(options), Folder: []byte(folder)}, beam.Combine(s, &mergeBytesFn{JobID: id}, pieces), failures)
}

func toPiece(part beam.T) (piece Piece, err error) {
	switch part := part.(type) {
	case Piece:
		return part, nil
	case *binder.Binder:
		var bound format.DocBinPiece
		bound.Piece, err = part.Piece()
		piece.contents = shard.Contents{Format: format.DocBin, Piece: bound}
	case []byte:
		f := format.Detect("", part)
		piece.contents.Format = f.Info().Name
		piece.contents.Piece, err = f.Parse(part)
	default:
		err = fmt.Errorf("a %T cannot be merged; give MergeBytes pieces, binders or the bytes of files", part)
	}
	return piece, err
}

func toKeyedPiece(key beam.X, part beam.T) (beam.X, Piece, error) {
	piece, err := toPiece(part)
	return key, piece, err
}

func toFile(merged mergedPieces) ([]byte, error) {
	if len(merged.Piece.contents.Vectors) > 0 {
		return nil, errors.New("one file has no place for vectors; use Write or WriteMerged, which store them beside the shard")
	}
	return merged.Piece.File()
}

func toKeyedFile(key beam.X, merged mergedPieces) (beam.X, []byte, error) {
	file, err := toFile(merged)
	return key, file, err
}

type mergeBytesFn struct{ JobID string }

type piecesAccumulator struct {
	Pieces []Piece
	Size   int64
}

type mergedPieces struct {
	Piece     Piece
	Positions []document.Position // of the pieces, in order
}

func (*mergeBytesFn) CreateAccumulator() piecesAccumulator { return piecesAccumulator{} }

func (fn *mergeBytesFn) AddInput(a piecesAccumulator, piece Piece) (piecesAccumulator, error) {
	return fn.MergeAccumulators(a, piecesAccumulator{[]Piece{piece}, piece.size() + piece.vectorSize()})
}

const useShards = "write shards instead, by leaving out --merge or with Write"

func (fn *mergeBytesFn) MergeAccumulators(a, b piecesAccumulator) (piecesAccumulator, error) {
	if a.Size+b.Size > maxMergeBytes {
		return a, findJob(fn.JobID).fail(afterInput, fmt.Errorf("a merge in a pipeline holds at most %d bytes in memory, and this one has more; %s", maxMergeBytes, useShards))
	}
	return piecesAccumulator{append(a.Pieces, b.Pieces...), a.Size + b.Size}, nil
}

func (fn *mergeBytesFn) ExtractOutput(a piecesAccumulator) (merged mergedPieces, err error) {
	sorted, err := sortPieces(a.Pieces)
	for _, piece := range sorted {
		merged.Positions = append(merged.Positions, piece.Position)
	}
	if err == nil {
		merged.Piece, err = joinPieces(sorted)
	}
	if errors.Is(err, binder.ErrTooLarge) {
		err = fmt.Errorf("%w, or %s", err, useShards)
	}
	return merged, findJob(fn.JobID).fail(afterInput, err)
}

// sortPieces hashes only the pieces that their positions leave undecided.
func sortPieces(pieces []Piece) (sorted []Piece, err error) {
	type hashed struct {
		Piece
		hash func() []byte
	}
	all := make([]hashed, len(pieces))
	for i, piece := range pieces {
		all[i] = hashed{piece, sync.OnceValue(func() []byte {
			file, fileErr := piece.File()
			err = cmp.Or(err, fileErr)
			return new(sha256.Sum256(file))[:]
		})}
	}
	slices.SortFunc(all, func(x, y hashed) int {
		if order := x.Position.Compare(y.Position); order != 0 {
			return order
		}
		return bytes.Compare(x.hash(), y.hash())
	})
	for _, piece := range all {
		sorted = append(sorted, piece.Piece)
	}
	return sorted, err
}

type writeMergedFn struct {
	JobID  string
	Run    runSetting
	Folder []byte
}

// ProcessElement emits one record, which may span splits. CollectShards sees whether it has them all.
func (fn *writeMergedFn) ProcessElement(ctx context.Context, merged mergedPieces, failures func(*failure) bool, emit func(ShardRecord)) error {
	job := findJob(fn.JobID)
	if err := earliest(failures); err != nil || len(merged.Positions) == 0 {
		return job.fail(afterInput, err) // the pieces are of part of the input
	}
	record := ShardRecord{First: merged.Positions[0], Last: merged.Positions[len(merged.Positions)-1]}
	err := checkConsecutive(merged.Positions)
	if err == nil {
		record, err = shard.Write(fn.Run.fence(ctx), string(fn.Folder), record, merged.Piece.contents)
	}
	if err == nil {
		countingShards(ctx, emit)(0, record)
	}
	return job.fail(afterInput, err)
}
