// Package footprint adds up the bytes that a dataset stores, so that messages and reports agree on them.
package footprint

import (
	"context"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// Shards returns the size of the shards at path, with that of their codebook if they need one and their folder has it.
func Shards(ctx context.Context, path string, m *dataset.Manifest) (bytes int64, withCodebook bool) {
	for _, shard := range m.Shards {
		bytes += shard.Bytes
	}
	if !format.InfoOf(m.Format).NeedsCodebook {
		return bytes, false
	}
	codebook, err := storage.Stat(ctx, dataset.CodebookPath(path))
	if err != nil {
		return bytes, false
	}
	return bytes + codebook.Size, true
}

// Beside returns the size of the vectors, rows and ids beside the shards.
func Beside(m *dataset.Manifest) (bytes int64) {
	for _, shard := range m.Shards {
		for _, file := range shard.Files {
			bytes += file.Bytes
		}
	}
	return bytes
}
