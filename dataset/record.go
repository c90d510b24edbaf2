package dataset

import (
	"context"
	"iter"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/layout"
)

// A ShardRecord says that the batches from First to Last are safely stored.
type ShardRecord struct {
	First, Last document.Position
	Number      int   // within the split of First
	Shard       Shard // zero if they held no documents, and so needed no file
	// Attrs are the shard's columns, and Dropped those that had values and were left out.
	Attrs, Dropped document.AttrSet
	Losses
	Drops  document.DropCounts
	Labels document.LabelTally
}

func (r ShardRecord) name() string { return layout.RecordName(r.First.Split, r.Number) }

// readRecords yields the files of some shards' records, in order.
func readRecords(ctx context.Context, folder string, records []ShardRecord) iter.Seq2[layout.Record[ShardRecord], error] {
	names := make([]string, len(records))
	for i, record := range records {
		names[i] = record.name()
	}
	return layout.ReadRecords[ShardRecord](ctx, folder, names)
}
