package table

import (
	"errors"
	"fmt"
	"hash/crc32"
	"iter"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/row"
)

// Batches yields the documents, a block at a time. An error ends the sequence.
func (t *Table) Batches() iter.Seq2[*document.Batch, error] {
	return func(yield func(*document.Batch, error) bool) {
		var data []byte
		for _, b := range t.blocks {
			var batch *document.Batch
			var err error
			if data, err = b.read(data); err == nil {
				if batch, err = t.decode(b.entry, data); err != nil {
					err = damaged(b.offset, err)
				}
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

// read returns the block's bytes, in the buffer if that has room.
func (b block) read(buffer []byte) ([]byte, error) {
	data, err := readRange(buffer, b.file, b.offset, b.Bytes)
	if err == nil && crc32.ChecksumIEEE(data) != b.CRC {
		return nil, damaged(b.offset, errors.New("a block's checksum is wrong"))
	}
	return data, err
}

// decode makes a batch of a block. [Open] has checked the sizes in its entry.
func (t *Table) decode(e entry, data []byte) (*document.Batch, error) {
	rowsEnd := e.Bytes - e.Corrections.Bytes
	exact, err := readCorrections(data[rowsEnd:], e.Corrections.Plain)
	if err != nil {
		return nil, err
	}
	rows, err := t.kind.newReader(t.columns, data[:rowsEnd], e.Chunks)
	if err != nil {
		return nil, err
	}
	builder := row.NewBuilder(t.columns)
	builder.Grow(int(min(e.TextBytes, maxTrustedSize)))
	var r row.Row
	var tokens int64
	for i := range int(e.Documents) {
		if err = rows.next(&r); err == nil {
			if meta, differs := exact[i]; differs {
				r.Meta = meta
			}
			err = builder.Add(&r)
		}
		if err != nil {
			return nil, fmt.Errorf("row %d of the block: %w", i+1, err)
		}
		tokens += int64(len(r.Tokens))
	}
	batch, err := builder.Batch()
	if err == nil && (!rows.isAtEnd() || tokens != e.Tokens || int64(batch.TextBytes()) != e.TextBytes) {
		return nil, errors.New("a block does not have the counts that the index gives")
	}
	return batch, err
}
