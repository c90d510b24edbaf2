package transforms

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window/trigger"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/extsort"
	"github.com/corpuspack/corpuspack/vocab"
)

func init() {
	registerElement[arrangedRecord]()
	registerDoFn[keyRecordFn]()
	registerDoFn[markSplitsFn]()
	registerDoFn[batchSplitFn]()
	beam.RegisterFunction(anyOf)
}

// Arrange turns a PCollection of [document.Record] or of string into batches with positions, which can go
// on to [Write], or under windows to [WriteWindows]. Give the plan that it returns to [CollectShards] or WriteWindows.
//
// A PCollection has no order, so Arrange makes one that is the same on any runner. It divides the records of each window among so
// many splits by a hash, and sorts each split by id and text. Choose about as many splits as there are cores. All the records
// cross a shuffle. A batch has the end of its window as its time. Arrange panics on sessions, triggers and allowed lateness.
func Arrange(s beam.Scope, splits int, records beam.PCollection, options ...Option) (beam.PCollection, *input.Plan) {
	mustUseAll("Arrange", options)
	mustFireOnce("Arrange", records)
	if splits < 1 {
		panic(fmt.Sprintf("transforms.Arrange: there cannot be %d splits; give a number from 1", splits))
	}
	s = s.Scope("corpuspack.Arrange")
	keyed, seen := beam.ParDo2(s, &keyRecordFn{JobID: jobID(options), Splits: splits}, asRecords(s, records))
	// A split that gets no record still needs its one batch, as the proof that nothing is lost.
	var oncePerWindow beam.PCollection
	if isWindowed(records) {
		oncePerWindow = beam.Combine(s, anyOf, seen)
	} else {
		oncePerWindow = beam.Impulse(s) // the global window exists even without records
	}
	marks := beam.ParDo(s, &markSplitsFn{Splits: splits}, oncePerWindow)
	batches := beam.ParDo(s, &batchSplitFn{JobID: jobID(options)}, beam.GroupByKey(s, beam.Flatten(s, keyed, marks)))

	plan := &input.Plan{Options: input.Options{SplitSize: document.BatchBytes}}
	for number := range splits {
		name := fmt.Sprint("records/", number)
		plan.Splits = append(plan.Splits, input.Split{Number: number, Files: []input.File{{Path: name, Name: name, Stream: true}}})
	}
	return batches, plan
}

// mustFireOnce panics unless each window of a PCollection gives its elements all at once. Otherwise the shards of a
// later pane would replace those of the first.
func mustFireOnce(transform string, col beam.PCollection) {
	w := col.WindowingStrategy()
	hasTrigger := true
	switch w.Trigger.(type) {
	case nil, trigger.DefaultTrigger, *trigger.DefaultTrigger:
		hasTrigger = false
	}
	if hasTrigger || w.AllowedLateness > 0 || w.Fn.Kind == window.Sessions {
		panic(fmt.Sprintf("transforms.%s needs each window once, and whole; use fixed or sliding windows, with no trigger and no allowed lateness", transform))
	}
}

// An arrangedRecord is a record, or a mark that only makes its split exist.
type arrangedRecord struct {
	Record document.Record
	IsMark bool
}

type keyRecordFn struct {
	JobID  string
	Splits int
}

func (fn *keyRecordFn) ProcessElement(record document.Record, emit func(int, arrangedRecord), seen func(bool)) error {
	if err := checkRecord(record); err != nil {
		return findJob(fn.JobID).fail(document.Position{}, err)
	}
	emit(int((vocab.ID(record.ID)^vocab.ID(record.Text)>>1)%uint64(fn.Splits)), arrangedRecord{Record: record})
	seen(true)
	return nil
}

func anyOf(a, b bool) bool { return a || b }

type markSplitsFn struct{ Splits int }

func (fn *markSplitsFn) ProcessElement(_ beam.T, emit func(int, arrangedRecord)) {
	for split := range fn.Splits {
		emit(split, arrangedRecord{IsMark: true})
	}
}

var recordsByID = extsort.Format[document.Record]{
	Compare: func(a, b document.Record) int {
		return cmp.Or(strings.Compare(a.ID, b.ID), strings.Compare(a.Text, b.Text), strings.Compare(a.Meta, b.Meta))
	},
	Append: func(dst []byte, r document.Record) []byte {
		return extsort.AppendString(extsort.AppendString(extsort.AppendString(dst, r.ID), r.Text), r.Meta)
	},
	Decode: func(d *extsort.Decoder) document.Record {
		return document.Record{ID: string(d.Bytes()), Text: string(d.Bytes()), Meta: string(d.Bytes())}
	},
	Size: func(r document.Record) int { return len(r.Text) + document.DataSize(r, &document.Extras{}) },
}

// sortMemory is how much of a split is sorted without a temporary file.
const sortMemory = 32 << 20

type batchSplitFn struct{ JobID string }

func (fn *batchSplitFn) ProcessElement(ctx context.Context, split int, next func(*arrangedRecord) bool, emit func(*document.Batch)) error {
	job, sorter := findJob(fn.JobID), extsort.New(recordsByID, sortMemory, "")
	defer sorter.Close()
	for r := range values(next) {
		if r.IsMark {
			continue
		}
		if err := sorter.Add(r.Record); err != nil {
			return job.fail(afterInput, err)
		}
	}
	open := openBatch{Batch: &document.Batch{Position: document.Position{Split: split, Sequence: 1}}}
	for record, err := range sorter.Sorted(ctx) {
		if err != nil {
			return job.fail(afterInput, err)
		}
		if !open.hasRoomFor(record) {
			countRead(ctx, open.Batch)
			emit(open.Batch)
			open = openBatch{Batch: &document.Batch{Position: open.Position.Next()}}
		}
		open.add(record)
	}
	open.Position.Last = true
	countRead(ctx, open.Batch)
	emit(open.Batch)
	return nil
}
