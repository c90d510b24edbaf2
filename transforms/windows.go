package transforms

import (
	"context"
	"errors"
	"fmt"
	"hash/crc64"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

func init() {
	registerElement[storedSplit]()
	registerDoFn[writeSplitFn]()
	registerDoFn[finishWindowFn]()
	beam.RegisterFunction(keyPieceBySplit)
}

// WriteWindows is [Write] and [CollectShards] for a PCollection<Piece> that has come from [Arrange] under windows. Each window
// that has records becomes an output folder inside the given one, named by its start in UTC, such as 2024-05-01T09-00-00Z.
// It returns PCollection<string>, with the path of each folder once that has its manifest.
//
// A window that is replayed finds its folder finished, and writes nothing. If the folder has other documents, the pipeline
// fails. Packs need a codebook in the given folder, which each window's gets a copy of. A worker holds one split of one window in memory.
func WriteWindows(s beam.Scope, folder string, shardSize int64, plan *input.Plan, settings dataset.Settings, pieces beam.PCollection, options ...Option) beam.PCollection {
	mustUseAll("WriteWindows", options)
	if mustFireOnce("WriteWindows", pieces); !isWindowed(pieces) {
		panic("transforms.WriteWindows: the pieces have no windows; use Write and CollectShards")
	}
	s = s.Scope("corpuspack.WriteWindows")
	to := destination{JobID: jobID(options), Run: runOf(options), Folder: []byte(folder), ShardSize: shardSize}
	stored := beam.ParDo(s, &writeSplitFn{To: to}, beam.GroupByKey(s, beam.ParDo(s, keyPieceBySplit, pieces)))
	finish := &finishWindowFn{To: to, Manifest: newManifestSetting(s, plan, settings, options)}
	return beam.ParDo(s, finish, beam.GroupByKey(s, beam.AddFixedKey(s, stored)))
}

func keyPieceBySplit(piece Piece) (int, Piece) { return piece.Position.Split, piece }

// ofWindow returns the destination inside this one for a window, and whether that is finished.
func (d destination) ofWindow(ctx context.Context, w beam.Window) (_ destination, isFinished bool, _ error) {
	start := w.(window.IntervalWindow).Start.ToTime().UTC().Format("2006-01-02T15:04:05.999Z")
	d.Folder = []byte(storage.Join(string(d.Folder), strings.ReplaceAll(start, ":", "-"))) // Windows allows no colon
	_, err := storage.Stat(ctx, storage.Join(string(d.Folder), layout.ManifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return d, false, nil
	}
	return d, err == nil, err
}

// A storedSplit has the shards of one split of a window. It has none if the window's folder was finished already.
type storedSplit struct {
	Split   int
	Records []ShardRecord
	// Checksums are those of its pieces, in order. They tell a replay from other documents.
	Checksums []uint32
}

type writeSplitFn struct{ To destination }

func (fn *writeSplitFn) ProcessElement(ctx context.Context, w beam.Window, split int, next func(*Piece) bool) (storedSplit, error) {
	pieces := slices.SortedFunc(values(next), func(a, b Piece) int { return a.Position.Compare(b.Position) })
	stored := storedSplit{Split: split}
	for _, piece := range pieces {
		stored.Checksums = append(stored.Checksums, piece.checksum())
	}
	to, isFinished, err := fn.To.ofWindow(ctx, w)
	if err == nil && pieces[0].contents.Codebook != "" && !isFinished {
		err = copyCodebook(to.Run.fence(ctx), string(fn.To.Folder), string(to.Folder))
	}
	if err != nil || isFinished {
		return stored, findJob(to.JobID).fail(afterInput, err)
	}
	writer, a := newShardWriter(to), to.newAssembler(split)
	keep := func(record ShardRecord) { stored.Records = append(stored.Records, record) }
	for _, piece := range pieces {
		if err := writer.add(ctx, a, piece, keep); err != nil {
			return stored, err
		}
	}
	err = writer.drain(ctx, keep)
	return stored, err
}

func copyCodebook(ctx context.Context, from, to string) error {
	_, codebook, err := dataset.ReadCodebook(ctx, format.CodebookPath(from))
	if err != nil {
		return err
	}
	return dataset.WriteCodebook(ctx, to, codebook)
}

type finishWindowFn struct {
	To       destination
	Manifest manifestSetting
}

func (fn *finishWindowFn) ProcessElement(ctx context.Context, w beam.Window, _ int, next func(*storedSplit) bool) (string, error) {
	to, isFinished, err := fn.To.ofWindow(ctx, w)
	if err == nil {
		err = fn.finish(to.Run.fence(ctx), string(to.Folder), isFinished, slices.Collect(values(next)))
	}
	return string(to.Folder), findJob(to.JobID).fail(afterInput, err)
}

func (fn *finishWindowFn) finish(ctx context.Context, folder string, isFinished bool, splits []storedSplit) error {
	plan, settings, err := fn.Manifest.load(ctx)
	if err != nil {
		return err
	}
	slices.SortFunc(splits, func(a, b storedSplit) int { return a.Split - b.Split })
	var records []ShardRecord
	sum := crc64.New(crc64.MakeTable(crc64.ECMA))
	for _, split := range splits {
		records = append(records, split.Records...)
		_, _ = fmt.Fprint(sum, split.Checksums) // a hash takes any bytes
	}
	documents := fmt.Sprintf("%016x", sum.Sum64())
	if isFinished {
		m, err := dataset.ReadManifest(ctx, folder)
		if err == nil && m.Fingerprints["documents"] != documents {
			return fmt.Errorf("%s: this window has been written before, with other documents or another number of splits; remove its folder, or write to another", folder)
		}
		return err
	}
	if records, err = covering(plan, records); err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	fingerprints := map[string]string{"documents": documents}
	maps.Copy(fingerprints, settings.Fingerprints)
	settings.Fingerprints = fingerprints
	return dataset.Commit(ctx, folder, settings, plan.Inputs(), records)
}
