package shuffle

import (
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/extsort"
)

// A batcher gathers documents into batches, and yields one that holds too much data in parts.
type batcher struct {
	yield      func(*document.Batch, error) bool
	attrs      document.AttrSet
	batchBytes int

	// Of the open batch.
	at                          document.Position
	bytes, documents, dropBytes int
	// Of its open part.
	builder             *document.Builder
	account             document.Account
	partStart, dataSize int
}

// addDrop enters a drop in the open batch. All drops must come before the first document. A batch that is full of drops
// is closed without documents.
func (b *batcher) addDrop(drop document.Drop) error {
	const bytesPerDrop = 64
	b.account.Drops = append(b.account.Drops, drop)
	if b.dropBytes += bytesPerDrop + len(drop.ID) + len(drop.Step) + len(drop.Reason); b.dropBytes < document.BatchBytes {
		return nil
	}
	return b.closeBatch()
}

// add takes what [appendDoc] has encoded.
func (b *batcher) add(doc extsort.Decoder) error {
	h, err := decodeHead(&doc)
	if err != nil {
		return err
	}
	size, dataSize := h.textBytes+len(h.meta), document.DataSize(document.Record{ID: h.id, Meta: h.meta}, &h.extras)
	dataLimit := document.MaxBatchData
	if b.partStart > 0 {
		dataLimit = document.PartData
	}
	switch {
	case b.documents == 0:
	case b.bytes+size > b.batchBytes || b.documents == document.BatchDocs:
		err = b.closeBatch()
	case b.dataSize+dataSize > dataLimit:
		err = b.closePart(b.documents)
	}
	decodeTokens(&doc, b.builder)
	b.builder.End(h.id, h.meta, h.extras)
	b.bytes += size
	b.documents++
	b.dataSize += dataSize
	return err
}

// closePart yields the open part. Its position is computed as if the batch were full, since the number of documents is
// not yet known.
func (b *batcher) closePart(end int) error {
	batch, _ := b.builder.Batch().WithAttrs(b.attrs)
	batch.Position = b.at.Part(document.Part{Start: b.partStart, End: end, Of: document.BatchDocs})
	batch.Account = b.account
	b.builder, b.account = document.NewBuilder(), document.Account{}
	b.partStart, b.dataSize = end, 0
	if !b.yield(batch, nil) {
		return errStopped
	}
	return nil
}

func (b *batcher) closeBatch() error {
	err := b.closePart(document.BatchDocs)
	b.at.Sequence++
	b.bytes, b.documents, b.dropBytes, b.partStart = 0, 0, 0, 0
	return err
}
