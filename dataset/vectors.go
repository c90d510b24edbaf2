package dataset

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/npy"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vectors"
)

// The files beside a shard have its name, with these endings.
const (
	meansEnding   = ".vectors.npy"
	rowsEnding    = ".rows.npy"
	offsetsEnding = ".offsets.npy"
	idsEnding     = ".ids.jsonl"
)

// vectorEndings end with the two that only token rows have.
var vectorEndings = []string{meansEnding, idsEnding, rowsEnding, offsetsEnding}

// arrayHeader describes the NumPy file of this ending beside a shard.
func arrayHeader(ending string, counts Shard, width int) (h npy.Header, rowBytes int64) {
	switch ending {
	case meansEnding:
		return npy.Header{Type: npy.Float32, Rows: counts.Documents, Width: int64(width)}, 4 * int64(width)
	case rowsEnding:
		return npy.Header{Type: npy.Int32, Rows: counts.Tokens}, 4
	default:
		return npy.Header{Type: npy.Int64, Rows: counts.Documents + 1}, 8
	}
}

func beside(shard, ending string) string {
	return strings.TrimSuffix(shard, filepath.Ext(shard)) + ending
}

// VectorInfo is what a manifest says of a folder's vectors.
type VectorInfo struct {
	document.VectorLayout
	// With token rows, these are the two after the table's last.
	UnknownRow *int              `json:"unknown_row,omitempty"`
	PaddingRow *int              `json:"padding_row,omitempty"`
	Coverage   *vectors.Coverage `json:"coverage,omitempty"`
}

func newVectorInfo(layout document.VectorLayout) *VectorInfo {
	info := &VectorInfo{VectorLayout: layout}
	if layout.TokenRows && layout.Rows > 0 {
		info.UnknownRow, info.PaddingRow = new(layout.Rows), new(layout.Rows+1)
	}
	return info
}

// VectorData is what goes beside a shard for some of its documents.
type VectorData struct {
	Layout  document.VectorLayout
	IDs     []byte // a JSON string on each line
	Means   []float32
	Rows    []int32 // by token, if the layout has token rows
	Lengths []int32 // in tokens, by document
	Tally   *vectors.Tally
}

// NewVectorData returns the data of a batch that has vectors.
func NewVectorData(batch *document.Batch) *VectorData {
	v := batch.Vectors()
	data := &VectorData{Layout: v.Layout, Means: v.Means, Tally: vectors.NewTally(batch)}
	for doc := range batch.Docs() {
		data.IDs, _ = jsontext.AppendQuote(data.IDs, doc.ID()) // the shard's writer refuses an id that is not UTF-8
		data.IDs, data.Lengths = append(data.IDs, '\n'), append(data.Lengths, int32(doc.Len()))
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

// Checksum tells data of different content apart, short of malice.
func (d *VectorData) Checksum() uint32 {
	return crc32.Update(crc32.ChecksumIEEE(view.Bytes(d.Means)), crc32.IEEETable, view.Bytes(d.Rows))
}

var errMixedVectors = errors.New("some documents have vectors and others none, or those of another table; attach the same to every batch")

// writeVectors commits the files that go beside the shard, given the data of all its documents in order.
func (r *storedRecord) writeVectors(ctx context.Context, folder string, parts []*VectorData) error {
	files, err := r.vectorFiles(parts)
	if err != nil {
		return fmt.Errorf("%s: %w", storage.Join(folder, r.Shard.Name), err)
	}
	for _, file := range files {
		written, err := commitFile(ctx, storage.Join(folder, beside(r.Shard.Name, file.ending)), writing(file.contents))
		if err != nil {
			return err
		}
		r.Shard.Files = append(r.Shard.Files, written)
	}
	return nil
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

func (r *storedRecord) vectorFiles(parts []*VectorData) (files []vectorFile, err error) {
	r.Layout = parts[0].Layout
	begin := func(ending string) byteParts {
		header, _ := arrayHeader(ending, r.Shard, r.Layout.Width)
		return byteParts{header.Bytes()}
	}
	means, rows := begin(meansEnding), begin(rowsEnding)
	ids, offsets := byteParts{}, []int64{0}
	for _, part := range parts {
		if part.Layout != r.Layout {
			return nil, errMixedVectors
		}
		means, rows, ids = append(means, view.Bytes(part.Means)), append(rows, view.Bytes(part.Rows)), append(ids, part.IDs)
		for _, length := range part.Lengths {
			offsets = append(offsets, offsets[len(offsets)-1]+int64(length))
		}
		if part.Tally != nil {
			r.Tally.Add(part.Tally)
		}
	}
	if int64(len(offsets)-1) != r.Shard.Documents {
		return nil, errMixedVectors
	}
	if r.Layout.Width > 0 {
		files = append(files, vectorFile{meansEnding, means})
	}
	files = append(files, vectorFile{idsEnding, ids})
	if r.Layout.TokenRows {
		files = append(files, vectorFile{rowsEnding, rows}, vectorFile{offsetsEnding, append(begin(offsetsEnding), view.Bytes(offsets))})
	}
	return files, nil
}

// sumTallies returns nil for shards without vectors. It adds in input order, so the result is the same on any runner.
func sumTallies(ctx context.Context, folder string, earlier *VectorInfo, records []ShardRecord) (info *VectorInfo, err error) {
	records = slices.DeleteFunc(slices.Clone(records), func(r ShardRecord) bool { return r.Shard.Documents == 0 })
	if earlier != nil {
		info = newVectorInfo(earlier.VectorLayout)
	}
	if slices.ContainsFunc(records, func(r ShardRecord) bool { return len(r.Shard.Files) != len(records[0].Shard.Files) }) {
		return nil, fmt.Errorf("%s: %w", folder, errMixedVectors)
	} else if len(records) == 0 || len(records[0].Shard.Files) == 0 {
		return info, nil
	}
	var total vectors.Tally
	for stored, err := range readRecords(ctx, folder, records) {
		if err != nil {
			return nil, err
		}
		if info == nil {
			info = newVectorInfo(stored.Layout)
		} else if info.VectorLayout != stored.Layout {
			return nil, fmt.Errorf("%s: %w", folder, errMixedVectors)
		}
		total.Add(&stored.Tally)
	}
	// After an append there is no coverage, since word types cannot be added up.
	if total.Tokens > 0 && earlier == nil {
		info.Coverage = new(total.Coverage())
	}
	return info, nil
}
