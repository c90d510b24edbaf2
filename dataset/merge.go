package dataset

import (
	"context"

	"github.com/corpuspack/corpuspack/dataset/internal/merge"
)

// DefaultShardSize is how much text a shard holds at most, unless a size is given.
const DefaultShardSize = merge.DefaultShardSize

// MergeOptions describe a merge.
type MergeOptions struct {
	// Inputs are anything that [Open] takes. They are merged in this order, repeats included.
	Inputs []string
	// Output is one shard if it ends in .spacy or .pack, and otherwise a folder.
	Output string
	// Format is the format of a folder's shards. The default is that of the first input.
	Format string
	// ShardSize is the most text in a shard of a folder, unless one document is longer. The default is [DefaultShardSize].
	ShardSize int64
	// Force replaces an earlier output.
	Force bool
}

// Validate reports what is wrong with the options themselves. It looks at no file.
func (o MergeOptions) Validate() error { return merge.Options(o).Validate() }

// A MergeResult describes a finished merge.
type MergeResult struct {
	// Manifest is the folder's. For one file it is not stored, and its TextBytes may be too low.
	Manifest *Manifest
	// Copied counts the input's shards that did not have to be compressed anew.
	Copied int
	// AlreadyDone means that the folder held this very merge, and nothing was written.
	AlreadyDone bool
	// Warnings say what is odd about the inputs, or was not carried over.
	Warnings []string
}

// Merge joins shards into one file, or into a folder of shards of a given size, with
// the vector files beside them. Shards of ours that need no cutting or converting are
// copied without being decompressed. Memory grows with the distinct strings of one output shard.
// A fault that shows at the start of an input is reported before anything is written.
func Merge(ctx context.Context, o MergeOptions) (*MergeResult, error) {
	result, err := merge.Run(ctx, merge.Options(o))
	return (*MergeResult)(result), err
}
