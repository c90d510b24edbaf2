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
// Each keeps its time and its window. So only those in the global window that come in a row with the
// same time share a batch, and for speed it is best to call this before giving them times or windows.
//
// The batches have no position. They can go to [MergeBytes] by way of [Bind] or [Pack], or to [ToDocs], but not to [Write].
func FromRecords(s beam.Scope, records beam.PCollection, options ...Option) beam.PCollection {
	s = enter(s, "FromRecords", options)
	if records.Type().Type() == reflect.TypeFor[string]() {
		records = beam.ParDo(s, textToRecord, records)
	}
	return beam.ParDo(s, &fromRecordsFn{JobID: jobID(options), Windowed: isWindowed(records)}, records)
}

func textToRecord(text string) document.Record { return document.Record{Text: text} }

type fromRecordsFn struct {
	JobID    string
	Windowed bool

	open  *document.Batch
	time  beam.EventTime
	bytes int
}

func (fn *fromRecordsFn) StartBundle(func(beam.EventTime, *document.Batch)) { fn.open = nil }

func (fn *fromRecordsFn) ProcessElement(ctx context.Context, time beam.EventTime, record document.Record, emit func(beam.EventTime, *document.Batch)) error {
	if err := record.Check(); err != nil {
		return findJob(fn.JobID).fail(document.Position{}, fmt.Errorf("the record with the id %.80q and the text %.40q: %w", record.ID, record.Text, err))
	}
	size := len(record.ID) + len(record.Text) + len(record.Meta)
	if time != fn.time || fn.bytes+size > document.BatchBytes {
		fn.FinishBundle(ctx, emit)
	}
	if fn.open == nil {
		fn.open = document.NewBatch()
		fn.time = time
		fn.bytes = 0
	}
	fn.open.Append(record)
	// What is emitted in a later call would land in that call's window.
	fn.bytes += size
	if fn.Windowed || fn.open.Len() == document.BatchDocs {
		fn.FinishBundle(ctx, emit)
	}
	return nil
}

func (fn *fromRecordsFn) FinishBundle(ctx context.Context, emit func(beam.EventTime, *document.Batch)) {
	if batch := fn.open; batch != nil {
		fn.open = nil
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
