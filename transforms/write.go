package transforms

import (
	"context"
	"maps"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
)

func init() {
	registerElement[ShardRecord]()
	registerElement[assembler]()
	registerDoFn[writeFn]()
	registerDoFn[writeRestFn]()
}

// A ShardRecord says that some batches are safely stored.
type ShardRecord = dataset.ShardRecord

// Write commits PCollection<Piece> to a folder as shards of up to shardSize
// bytes of text, and returns PCollection<ShardRecord>. A shard is whole pieces
// of one split, with no gap, and appears under its name only once it is complete.
//
// [dataset.Begin] readies the folder. If that finds part of the job there, pass [Resuming].
func Write(s beam.Scope, folder string, shardSize int64, pieces beam.PCollection, options ...Option) beam.PCollection {
	s = enter(s, "Write", options)
	to := destination{JobID: jobID(options), Run: runOf(options), Folder: []byte(folder), ShardSize: shardSize}
	if begun := settingsOf(options).begun; begun != nil {
		to.Ahead, to.Resumed = begun.Ahead, map[int]ShardRecord{}
		for _, record := range begun.Done {
			to.Resumed[record.Last.Split] = ShardRecord{Last: record.Last, Number: record.Number}
			if record.Last.Last {
				delete(to.Resumed, record.Last.Split) // no piece of that split will come, and the graph stays small
			}
		}
	}
	// A split's pieces arrive in one bundle unless the graph has shuffled them.
	// Only then do pieces reach the grouping. Otherwise it sees just their checksums.
	records, progress := beam.ParDo2(s, &writeFn{To: to}, pieces)
	rest := beam.ParDo(s, &writeRestFn{To: to}, beam.GroupByKey(s, progress))
	return beam.Flatten(s, records, rest)
}

type destination struct {
	JobID     string
	Run       runSetting
	Folder    []byte // as a string it would have to be UTF-8
	ShardSize int64
	// These are shards that an earlier run has stored. Resumed has each split's last shard before any gap, and Ahead has those that follow a gap.
	Resumed map[int]ShardRecord
	Ahead   []ShardRecord
}

func (d destination) newAssembler(split int) *assembler {
	a := &assembler{First: document.Position{Split: split, Sequence: 1}}
	if last, resumed := d.Resumed[split]; resumed {
		a.Shard, a.First = last.Number+1, last.Last.Next()
	}
	a.Due = a.First
	return a
}

// A shardWriter commits the shards that pieces complete.
type shardWriter struct {
	to    destination
	job   *Job
	queue ordered[ShardRecord]
}

func newShardWriter(to destination) *shardWriter {
	job := findJob(to.JobID)
	// No backlog, since each shard that waited would be held whole in memory.
	return &shardWriter{to, job, ordered[ShardRecord]{pool: job.writers, limit: job.writers.size()}}
}

func (w *shardWriter) add(ctx context.Context, a *assembler, piece Piece, emit func(ShardRecord)) error {
	complete, err := a.add(piece, w.to.ShardSize)
	if err != nil {
		return w.job.fail(piece.Position, err)
	}
	for _, shard := range complete {
		err := w.queue.add(ctx, 0, func() (ShardRecord, error) {
			record, err := shard.commit(ctx, w.to)
			return record, w.job.fail(record.First, err)
		}, countingShards(ctx, emit))
		if err != nil {
			return err
		}
	}
	// A failed commit must not wait for the next shard to be noticed.
	return w.queue.emitAllBut(ctx, w.queue.limit, countingShards(ctx, emit))
}

func (w *shardWriter) drain(ctx context.Context, emit func(ShardRecord)) error {
	return w.queue.drain(ctx, countingShards(ctx, emit))
}

func countingShards(ctx context.Context, emit func(ShardRecord)) func(beam.EventTime, ShardRecord) {
	return func(_ beam.EventTime, record ShardRecord) {
		if record.Shard.Documents > 0 {
			shardsWritten.Inc(ctx, 1)
			documentsWritten.Inc(ctx, record.Shard.Documents)
			bytesWritten.Inc(ctx, record.Shard.Bytes)
		}
		emit(record)
	}
}

type writeFn struct {
	To destination

	writer *shardWriter
	splits map[int]*assembler
}

func (fn *writeFn) StartBundle(func(ShardRecord), func(int, assembler)) {
	fn.writer = newShardWriter(fn.To)
	fn.splits = map[int]*assembler{}
}

func (fn *writeFn) ProcessElement(ctx context.Context, piece Piece, emit func(ShardRecord), _ func(int, assembler)) error {
	split := piece.Position.Split
	if piece.Position.Sequence < 1 {
		return fn.writer.job.fail(piece.Position, errNoPosition)
	}
	if fn.splits[split] == nil {
		fn.splits[split] = fn.To.newAssembler(split)
	}
	return fn.writer.add(ctx, fn.splits[split], piece, emit)
}

func (fn *writeFn) FinishBundle(ctx context.Context, emit func(ShardRecord), progress func(int, assembler)) error {
	for split, a := range fn.splits {
		progress(split, *a)
	}
	fn.splits = nil
	return fn.writer.drain(ctx, emit)
}

// writeRestFn finishes a split whose pieces were spread over several bundles, and checks that they agree.
type writeRestFn struct {
	To destination
}

func (fn *writeRestFn) ProcessElement(ctx context.Context, _ int, next func(*assembler) bool, emit func(ShardRecord)) error {
	parts := slices.Collect(values(next))
	farthest := slices.MaxFunc(parts, func(a, b assembler) int { return len(a.Checksums) - len(b.Checksums) }).clone()
	writer := newShardWriter(fn.To)
	for _, part := range parts {
		for _, piece := range slices.AppendSeq(slices.Clone(part.Open), maps.Values(part.Early)) {
			if err := writer.add(ctx, farthest, piece, emit); err != nil {
				return err
			}
		}
	}
	// If a piece is still missing, CollectShards finds the gap.
	return writer.drain(ctx, emit)
}
