package transforms

import (
	"context"
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
)

func init() {
	registerElement[document.Record]()
	registerElement[document.Doc]()
	registerDoFn[fromRecordsFn]()
	beam.RegisterFunction(textToRecord)
	beam.RegisterFunction(toDocs)
}

// FromRecords turns a PCollection of [document.Record] or of string, bounded or not, into
// PCollection<*document.Batch>. A string is the text of a record without an id. A record that is not valid fails the pipeline.
//
// Each keeps its time and its window. So only those in the global window that come in a row with the same time share a batch.
// The batches have no position. They can go to [MergeBytes] by way of [Bind] or [Pack], or to [ToDocs].
// For full batches under windows, or for batches that can be written to a folder, use [Arrange].
func FromRecords(s beam.Scope, records beam.PCollection, options ...Option) beam.PCollection {
	s = enter(s, "FromRecords", options)
	return beam.ParDo(s, &fromRecordsFn{JobID: jobID(options), Windowed: isWindowed(records)}, asRecords(s, records))
}

// asRecords turns strings into records.
func asRecords(s beam.Scope, records beam.PCollection) beam.PCollection {
	if records.Type().Type() == reflect.TypeFor[string]() {
		return beam.ParDo(s, textToRecord, records)
	}
	return records
}

func textToRecord(text string) document.Record { return document.Record{Text: text} }

func checkRecord(record document.Record) error {
	if err := record.Check(); err != nil {
		return fmt.Errorf("the record with the id %.80q and the text %.40q: %w", record.ID, record.Text, err)
	}
	return nil
}

// An openBatch is being filled with records.
type openBatch struct {
	*document.Batch
	bytes int
}

func recordSize(r document.Record) int { return len(r.ID) + len(r.Text) + len(r.Meta) }

func (b *openBatch) hasRoomFor(r document.Record) bool {
	return b.Len() == 0 || b.Len() < document.BatchDocs && b.bytes+recordSize(r) <= document.BatchBytes
}

func (b *openBatch) add(r document.Record) {
	b.Append(r)
	b.bytes += recordSize(r)
}

type fromRecordsFn struct {
	JobID    string
	Windowed bool

	open openBatch
	time beam.EventTime
}

func (fn *fromRecordsFn) StartBundle(func(beam.EventTime, *document.Batch)) {
	fn.open = openBatch{Batch: document.NewBatch()}
}

func (fn *fromRecordsFn) ProcessElement(ctx context.Context, time beam.EventTime, record document.Record, emit func(beam.EventTime, *document.Batch)) error {
	if err := checkRecord(record); err != nil {
		return findJob(fn.JobID).fail(document.Position{}, err)
	}
	if time != fn.time || !fn.open.hasRoomFor(record) {
		fn.FinishBundle(ctx, emit)
	}
	fn.time = time
	fn.open.add(record)
	// What is emitted in a later call would land in that call's window.
	if fn.Windowed {
		fn.FinishBundle(ctx, emit)
	}
	return nil
}

func (fn *fromRecordsFn) FinishBundle(ctx context.Context, emit func(beam.EventTime, *document.Batch)) {
	if batch := fn.open.Batch; batch.Len() > 0 {
		fn.StartBundle(emit)
		countRead(ctx, batch)
		emit(fn.time, batch)
	}
}

// ToDocs turns PCollection<*document.Batch> into PCollection<document.Doc>. A document that crosses
// a shuffle takes its own tokens and vector with it, and nothing of the others.
func ToDocs(s beam.Scope, batches beam.PCollection, options ...Option) beam.PCollection {
	return beam.ParDo(enter(s, "ToDocs", options), toDocs, batches)
}

func toDocs(batch *document.Batch, emit func(document.Doc)) {
	for doc := range batch.Docs() {
		emit(doc)
	}
}
