// Package table stores documents as rows that other tools read: in JSON Lines under zstd, or in Parquet.
//
// Each batch is encoded alone, as a block: a zstd frame, or a row group. Joining only copies blocks.
// An index, in a place that other readers pass over, gives each block's size, counts and checksum.
//
//	jsonl   = block* index
//	parquet = "PAR1" block* index footer footerSize[4] "PAR1"
//	block   = rows corrections?
//	index   = skippable(json crc[4] jsonSize[4] "CPTB")
//
// A correction has the exact metadata of a document whose row spells it otherwise. docs/formats.md has the details.
package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/row"
)

// A Kind is a way to store rows.
type Kind int

// The kinds of table.
const (
	JSONL Kind = iota
	Parquet
)

// A rowWriter encodes the rows of one block.
type rowWriter interface {
	// add returns the metadata that a reader will find in the row, which is valid until the next call.
	add(*row.Row) (meta string, err error)
	finish() (data []byte, chunks []chunk, err error)
}

// A rowReader decodes the rows of one block.
type rowReader interface {
	// next fills a row, whose strings are valid until the next call.
	next(*row.Row) error
	isAtEnd() bool
}

func (k Kind) newWriter(c row.Columns, textBytes int) rowWriter {
	if k == Parquet {
		return newGroupWriter(c, textBytes)
	}
	return newLineWriter(c, textBytes)
}

func (k Kind) newReader(c row.Columns, data []byte, chunks []chunk) (rowReader, error) {
	if k == Parquet {
		return newGroupReader(c, data, chunks)
	}
	return newLineReader(c, data, chunks)
}

// A Table is blocks of rows, in memory or in files. It never changes, and may be shared between goroutines.
type Table struct {
	kind    Kind
	columns row.Columns
	blocks  []block
}

type block struct {
	entry
	file   io.ReaderAt
	offset int64
}

// A MissingColumnError says that a document has a kind of label for which the table has no column.
type MissingColumnError struct{ ID, Column string }

func (e *MissingColumnError) Error() string {
	return fmt.Sprintf("document %q has %s, and the output has no column for them", e.ID, e.Column)
}

// Encode makes a table of one batch, which must have tokens if the columns do.
func Encode(kind Kind, batch *document.Batch, columns row.Columns) (*Table, error) {
	t := &Table{kind: kind, columns: columns}
	if batch.Len() == 0 {
		return t, nil
	}
	e := entry{Documents: int64(batch.Len()), TextBytes: int64(batch.TextBytes())}
	if columns.Tokens {
		if err := batch.CheckTokens(); err != nil {
			return nil, err
		}
		e.Tokens = int64(len(batch.Tokens().Words))
	}
	rows, exact := kind.newWriter(columns, batch.TextBytes()), corrections{}
	var r row.Row
	for i := range batch.Len() {
		err := r.Fill(batch.Doc(i), columns)
		if r.Text == "" && !columns.Entities {
			r.Labels.HasEntities = false // an empty document counts as annotated wherever its batch has the attribute
		}
		if lost := r.Labels.Kinds().Without(columns.LabelKinds); lost.Any() {
			return nil, &MissingColumnError{r.ID, lost.Names()[0]}
		}
		var meta string
		if err = cmp.Or(err, r.Check(), r.CheckLabels()); err == nil {
			meta, err = rows.add(&r)
		}
		if err != nil {
			return nil, fmt.Errorf("document %q: %w", r.ID, err)
		}
		if meta != r.Meta {
			exact[i] = r.Meta
		}
	}
	data, chunks, err := rows.finish()
	if err != nil {
		return nil, err
	}
	data, e.Corrections = exact.appendTo(data)
	e.Chunks, e.Bytes, e.CRC = chunks, int64(len(data)), crc32.ChecksumIEEE(data)
	t.blocks = []block{{entry: e, file: bytes.NewReader(bytes.Clone(data))}} // without the buffer's spare room
	return t, nil
}

// Join makes one table of one or more of the same kind. It copies no rows.
func Join(tables ...*Table) (*Table, error) {
	joined := &Table{kind: tables[0].kind, columns: tables[0].columns}
	for _, t := range tables {
		switch {
		case len(t.blocks) == 0:
		case t.kind != joined.kind:
			return nil, errors.New("JSON Lines and Parquet cannot be joined")
		case len(joined.blocks) > 0 && t.columns != joined.columns:
			return nil, fmt.Errorf("a table of the columns %v cannot be joined to one of %v", t.columns, joined.columns)
		default:
			joined.columns = t.columns
			joined.blocks = append(joined.blocks, t.blocks...)
		}
	}
	joined.blocks = slices.Clip(joined.blocks)
	return joined, nil
}

// Columns returns the columns that every row has.
func (t *Table) Columns() row.Columns { return t.columns }

// Counts returns the numbers of documents, of stored tokens, and of bytes of text.
func (t *Table) Counts() (documents, tokens, textBytes int64) {
	for _, b := range t.blocks {
		documents += b.Documents
		tokens += b.Tokens
		textBytes += b.TextBytes
	}
	return documents, tokens, textBytes
}

// Size returns the bytes of the blocks.
func (t *Table) Size() (size int64) {
	for _, b := range t.blocks {
		size += b.Bytes
	}
	return size
}

// Checksum tells tables of different rows apart.
func (t *Table) Checksum() (sum uint32) {
	for _, b := range t.blocks {
		sum = crc32.Update(sum, crc32.IEEETable, littleEndian.AppendUint32(nil, b.CRC))
	}
	return sum
}

// WriteTo writes the table as a file. It checks each block that it copies.
func (t *Table) WriteTo(w io.Writer) (written int64, err error) {
	write := func(data []byte) {
		if err == nil {
			var n int
			n, err = w.Write(data)
			written += int64(n)
		}
	}
	var footer, data []byte
	if t.kind == Parquet {
		footer, err = t.parquetFooter()
		write([]byte(parquetMagic))
	}
	for i := 0; i < len(t.blocks) && err == nil; i++ {
		data, err = t.blocks[i].read(data)
		write(data)
	}
	write(append(t.appendIndex(nil, footer), footer...))
	return written, err
}
