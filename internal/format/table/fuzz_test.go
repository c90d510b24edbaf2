package table

import (
	"bytes"
	"hash/crc32"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/row"
)

// Checksums and compression stop nearly every change to a file. So the other targets change what lies under them.
func FuzzOpen(f *testing.F) {
	for _, kind := range []Kind{JSONL, Parquet} {
		f.Add(fileOf(kind, row.Columns{}, document.NewBatch(awkward...)))
	}
	f.Fuzz(func(_ *testing.T, file []byte) {
		_, _ = readAll(JSONL, file)
		_, _ = readAll(Parquet, file)
	})
}

func FuzzIndex(f *testing.F) {
	table := must(Encode(JSONL, document.NewBatch(awkward...), row.Columns{}))
	file := write(table)
	f.Add(file[table.Size()+skippableHeaderBytes : len(file)-indexEndBytes])
	f.Fuzz(func(_ *testing.T, index []byte) {
		ending := littleEndian.AppendUint32(littleEndian.AppendUint32(nil, crc32.ChecksumIEEE(index)), uint32(len(index)))
		content := append(append(bytes.Clone(index), ending...), indexMagic...)
		_, _ = readAll(JSONL, appendSkippable(bytes.Clone(file[:table.Size()]), content))
	})
}

func FuzzLines(f *testing.F) {
	w := newLineWriter(everything, 0)
	addRows(w)
	for line := range bytes.Lines(w.lines) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, lines []byte) {
		checkRows(t, &lineReader{row.NewDecoder(everything), lines})
	})
}

// FuzzPages replaces the body of one page of a row group.
func FuzzPages(f *testing.F) {
	w := newGroupWriter(everything, 0)
	addRows(w)
	var bodies [][]byte
	for i, leaf := range leavesOf(everything) {
		p := &w.pages[i]
		body := p.values
		if leaf.isInList() {
			body = append(p.definitions.appendTo(p.repetitions.appendTo(nil)), p.values...)
		}
		bodies = append(bodies, body)
		f.Add(uint8(i), body)
	}
	f.Fuzz(func(t *testing.T, column uint8, changed []byte) {
		g := &groupReader{columns: everything}
		for i, leaf := range leavesOf(everything) {
			body := bodies[i]
			if i == int(column) {
				body = changed
			}
			g.pages = append(g.pages, readerOfBody(body, leaf.isInList()))
		}
		checkRows(t, g)
	})
}

func addRows(w rowWriter) {
	var r row.Row
	for _, batch := range randomBatches(3, 2) {
		for doc := range batch.Docs() {
			must(0, r.Fill(doc, everything))
			must(w.add(&r))
		}
	}
}

// checkRows fails if rows are read without an error, and are not sound enough to be stored again.
func checkRows(t *testing.T, rows rowReader) {
	builder := row.NewBuilder(everything)
	var r row.Row
	for !rows.isAtEnd() {
		if rows.next(&r) != nil || builder.Add(&r) != nil {
			return
		}
	}
	if batch, err := builder.Batch(); err == nil {
		if _, err := Encode(JSONL, batch, everything); err != nil {
			t.Error(err)
		}
	}
}
