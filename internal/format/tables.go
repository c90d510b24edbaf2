package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format/table"
	"github.com/corpuspack/corpuspack/internal/row"
	"github.com/corpuspack/corpuspack/internal/spill"
)

// The names of the formats that are tables.
const (
	JSONL   = "jsonl"
	Parquet = "parquet"
)

// The formats for other tools. They differ only in how package table stores a block of rows.
var (
	jsonLines = tableFormat{JSONL, ".jsonl.zst", table.JSONL}
	parquet   = tableFormat{Parquet, ".parquet", table.Parquet}
)

type tableFormat struct {
	name, extension string
	kind            table.Kind
}

func (f tableFormat) Info() Info {
	// Neither format has a limit of its own. This one keeps the index and the footer to a few megabytes.
	const capacity = 4_000_000_000
	return Info{Name: f.name, Extension: f.extension, Capacity: capacity, HasLabelColumns: true}
}

// A storedTable is the [Piece] and the [Reader] of both formats.
type storedTable struct {
	*table.Table
	inFile bool // only its index is in memory
}

func (t storedTable) Usage() int64 { return t.Size() }

func (t storedTable) Header() (Header, error) {
	_, tokens, _ := t.Counts()
	c := t.Columns()
	return Header{Tokenized: c.Tokens, Attrs: c.Attrs, Labels: c.LabelKinds, Tokens: tokens, Joinable: true}, nil
}

// Verify has nothing to add, since opening a table and reading its batches check every byte.
func (storedTable) Verify() error { return nil }

func (f tableFormat) Encode(batch *document.Batch, o EncodeOptions) (Piece, error) {
	columns := row.Columns{LabelKinds: o.Labels, Tokens: o.Tokens}
	if o.Tokens && batch.Tokens() != nil {
		columns.Attrs = batch.Tokens().Attrs()
	}
	t, err := table.Encode(f.kind, batch, columns)
	if _, isMissing := errors.AsType[*table.MissingColumnError](err); isMissing {
		err = fmt.Errorf("%w; if it is CoNLL-U or IOB, name its file .conllu or .conll or pass --input-format conllu or iob, and in Go, give Encode the option LabelColumns", err)
	}
	return storedTable{Table: t}, err
}

func (tableFormat) Join(pieces []Piece) (Piece, error) {
	tables := make([]*table.Table, len(pieces))
	for i, piece := range pieces {
		tables[i] = piece.(storedTable).Table
	}
	joined, err := table.Join(tables...)
	return storedTable{Table: joined}, err
}

func (f tableFormat) Parse(file []byte) (Piece, error) {
	t, err := table.Open(f.kind, io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
	return storedTable{Table: t}, err
}

func (f tableFormat) Open(_ context.Context, file File) (Reader, error) {
	return f.openFile(file.SectionReader)
}

func (f tableFormat) OpenPart(file *io.SectionReader) (Part, error) { return f.openFile(file) }

func (f tableFormat) openFile(file *io.SectionReader) (storedTable, error) {
	t, err := table.Open(f.kind, file)
	return storedTable{Table: t, inFile: true}, err
}

func (tableFormat) CheckFits(document.AttrSet, int64, int64) error { return nil }

func (f tableFormat) NewJoiner(spilled *spill.Buffer, _ *Codebook) Joiner {
	return &tableJoiner{format: f, spilled: spilled}
}

// A tableJoiner keeps all its blocks in files, so a merge's memory does not follow the size of a shard.
type tableJoiner struct {
	format  tableFormat
	spilled *spill.Buffer
	pieces  []Piece
}

func (j *tableJoiner) Add(part Part) error {
	piece := part.(storedTable)
	if !piece.inFile {
		file, err := Spill(j.spilled, piece)
		if err != nil {
			return err
		}
		if piece, err = j.format.openFile(file); err != nil {
			return err
		}
	}
	j.pieces = append(j.pieces, piece)
	return nil
}

func (j *tableJoiner) Finish() (io.WriterTo, error) { return j.format.Join(j.pieces) }
