package layout

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/npy"
)

// The files beside a shard have its name, with these endings.
const (
	MeansEnding   = ".vectors.npy"
	RowsEnding    = ".rows.npy"
	OffsetsEnding = ".offsets.npy"
	IDsEnding     = ".ids.jsonl"
)

// VectorEndings lists them all. The last two are only for token rows.
var VectorEndings = []string{MeansEnding, IDsEnding, RowsEnding, OffsetsEnding}

// Beside returns a shard's name or path with another ending.
func Beside(shard, ending string) string {
	extension := cmp.Or(format.InfoOfPath(shard).Extension, filepath.Ext(shard))
	return shard[:len(shard)-len(extension)] + ending
}

// IsBeside reports whether a name is that of a vector file, which belongs to a standalone shard among some sorted names.
func IsBeside(name string, names []string) bool {
	for _, ending := range VectorEndings {
		if stem, found := strings.CutSuffix(name, ending); found {
			return slices.ContainsFunc(format.StandaloneExtensions(), func(extension string) bool {
				_, hasShard := slices.BinarySearch(names, stem+extension)
				return hasShard
			})
		}
	}
	return false
}

// ArrayHeader describes the NumPy file of this ending beside a shard.
func ArrayHeader(ending string, documents, tokens int64, width int) (h npy.Header, rowBytes int64) {
	switch ending {
	case MeansEnding:
		return npy.Header{Type: npy.Float32, Rows: documents, Width: int64(width)}, 4 * int64(width)
	case RowsEnding:
		return npy.Header{Type: npy.Int32, Rows: tokens}, 4
	default:
		return npy.Header{Type: npy.Int64, Rows: documents + 1}, 8
	}
}
