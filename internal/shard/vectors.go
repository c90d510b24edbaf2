package shard

import (
	"hash/crc32"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/coverage"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/view"
)

// VectorData is what goes beside a shard for some of its documents.
type VectorData struct {
	Layout  document.VectorLayout
	IDs     []byte // a JSON string on each line
	Means   []float32
	Rows    []int32 // by token, if the layout has token rows
	Lengths []int32 // in tokens, by document
	Tally   *coverage.Tally
}

// newVectorData returns the data of a batch that has vectors.
func newVectorData(batch *document.Batch) *VectorData {
	v := batch.Vectors()
	data := &VectorData{Layout: v.Layout, Means: v.Means, Tally: coverage.NewTally(batch)}
	for doc := range batch.Docs() {
		data.IDs, _ = jsontext.AppendQuote(data.IDs, doc.ID()) // the shard's writer refuses an id that is not UTF-8
		data.IDs = append(data.IDs, '\n')
		data.Lengths = append(data.Lengths, int32(doc.Len()))
	}
	if v.Layout.TokenRows {
		data.Rows = make([]int32, len(batch.Tokens().Words))
		for i, word := range batch.Tokens().Words {
			data.Rows[i] = v.Words[word].Row
		}
	}
	return data
}

// Size returns about the bytes of memory that the data holds.
func (d *VectorData) Size() int64 {
	const bytesPerUnknown = 64
	size := len(d.IDs) + 4*(len(d.Means)+len(d.Rows)+len(d.Lengths))
	if d.Tally != nil {
		size += 8*len(d.Tally.Hashes) + bytesPerUnknown*len(d.Tally.Unknown)
	}
	return int64(size)
}

// Checksum tells data of different content apart.
func (d *VectorData) Checksum() uint32 {
	return crc32.Update(crc32.ChecksumIEEE(view.Bytes(d.Means)), crc32.IEEETable, view.Bytes(d.Rows))
}

// describeVectors returns the files that go beside the shard, given the data of all its documents in order, and enters them in the record.
func (w *writer) describeVectors(parts []*VectorData) ([]vectorFile, error) {
	if len(parts) == 0 {
		return nil, nil
	}
	entry := &w.ShardRecord.Shard
	files, err := w.vectorFiles(parts)
	for _, file := range files {
		size, checksum, _ := layout.Measure(io.Discard, layout.Writing(file.contents)) // that writer cannot fail
		entry.Files = append(entry.Files, manifest.File{Name: layout.Beside(entry.Name, file.ending), Bytes: size, Checksum: checksum})
	}
	return files, err
}

type vectorFile struct {
	ending   string
	contents byteParts
}

// byteParts is a file's contents, in parts.
type byteParts [][]byte

func (parts byteParts) WriteTo(w io.Writer) (written int64, err error) {
	for i := 0; i < len(parts) && err == nil; i++ {
		var n int
		n, err = w.Write(parts[i])
		written += int64(n)
	}
	return written, err
}

func (w *writer) vectorFiles(parts []*VectorData) (files []vectorFile, err error) {
	entry := w.ShardRecord.Shard
	w.Layout = parts[0].Layout
	begin := func(ending string) byteParts {
		header, _ := layout.ArrayHeader(ending, entry.Documents, entry.Tokens, w.Layout.Width)
		return byteParts{header.Bytes()}
	}
	means, rows := begin(layout.MeansEnding), begin(layout.RowsEnding)
	ids, offsets := byteParts{}, []int64{0}
	for _, part := range parts {
		if part.Layout != w.Layout {
			return nil, layout.ErrMixedVectors
		}
		means = append(means, view.Bytes(part.Means))
		rows = append(rows, view.Bytes(part.Rows))
		ids = append(ids, part.IDs)
		for _, length := range part.Lengths {
			offsets = append(offsets, offsets[len(offsets)-1]+int64(length))
		}
		if part.Tally != nil {
			w.Tally.Add(part.Tally)
		}
	}
	if int64(len(offsets)-1) != entry.Documents {
		return nil, layout.ErrMixedVectors
	}
	if w.Layout.Width > 0 {
		files = append(files, vectorFile{layout.MeansEnding, means})
	}
	files = append(files, vectorFile{layout.IDsEnding, ids})
	if w.Layout.TokenRows {
		files = append(files, vectorFile{layout.RowsEnding, rows}, vectorFile{layout.OffsetsEnding, append(begin(layout.OffsetsEnding), view.Bytes(offsets))})
	}
	return files, nil
}
