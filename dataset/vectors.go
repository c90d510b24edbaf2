package dataset

import (
	"context"
	"fmt"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/coverage"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/vectors"
)

// VectorInfo is what a manifest says of a folder's vectors.
type VectorInfo struct {
	document.VectorLayout
	// With token rows, these are the two after the table's last.
	UnknownRow *int              `json:"unknown_row,omitempty"`
	PaddingRow *int              `json:"padding_row,omitempty"`
	Coverage   *vectors.Coverage `json:"coverage,omitempty"`
}

func newVectorInfo(shape document.VectorLayout) *VectorInfo {
	info := &VectorInfo{VectorLayout: shape}
	if shape.TokenRows && shape.Rows > 0 {
		info.UnknownRow = new(shape.Rows)
		info.PaddingRow = new(shape.Rows + 1)
	}
	return info
}

// sumTallies returns nil for shards without vectors. It adds in input order, so the result is the same on any runner.
func sumTallies(ctx context.Context, folder string, earlier *VectorInfo, records []ShardRecord) (info *VectorInfo, err error) {
	records = slices.DeleteFunc(slices.Clone(records), func(r ShardRecord) bool { return r.Shard.Documents == 0 })
	if earlier != nil {
		info = newVectorInfo(earlier.VectorLayout)
	}
	if slices.ContainsFunc(records, func(r ShardRecord) bool { return len(r.Shard.Files) != len(records[0].Shard.Files) }) {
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
			info = newVectorInfo(stored.Layout)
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
