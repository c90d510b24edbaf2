package resume

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/coverage"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// sumCoverage describes the shards' vectors, or returns nil if they have none. It adds in input order, so the result is the same on any runner.
func sumCoverage(ctx context.Context, folder string, earlier *manifest.VectorInfo, records []manifest.ShardRecord) (info *manifest.VectorInfo, err error) {
	records = slices.DeleteFunc(slices.Clone(records), func(r manifest.ShardRecord) bool { return r.Shard.Documents == 0 })
	if earlier != nil {
		info = manifest.NewVectorInfo(earlier.VectorLayout)
	}
	if slices.ContainsFunc(records, func(r manifest.ShardRecord) bool { return len(r.Shard.Files) != len(records[0].Shard.Files) }) {
		return nil, fmt.Errorf("%s: %w", folder, layout.ErrMixedVectors)
	} else if len(records) == 0 || len(records[0].Shard.Files) == 0 {
		return info, nil
	}
	var total coverage.Tally
	for stored, err := range readRecords(ctx, folder, records) {
		if err != nil {
			return nil, err
		}
		if info == nil {
			info = manifest.NewVectorInfo(stored.Layout)
		} else if info.VectorLayout != stored.Layout {
			return nil, fmt.Errorf("%s: %w", folder, layout.ErrMixedVectors)
		}
		total.Add(&stored.Tally)
	}
	// After an append there is no coverage, since word types cannot be added up.
	if total.Tokens > 0 && earlier == nil {
		info.Coverage = new(total.Coverage())
	}
	return info, nil
}

// describeVocabulary returns nil unless the folder's token rows are those of a vocabulary.
func describeVocabulary(ctx context.Context, folder string, m *manifest.Manifest) (*manifest.File, error) {
	if m.Vectors == nil || m.Vectors.Width > 0 {
		return nil, nil
	}
	file, err := storage.ReadFile(ctx, storage.Join(folder, layout.VocabularyName))
	return &manifest.File{Name: layout.VocabularyName, Bytes: int64(len(file)), Checksum: layout.FormatChecksum(crc32.ChecksumIEEE(file))}, err
}
