package dataset

import (
	"context"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// The types of a manifest. Package [manifest] describes their fields and methods.
type (
	// A Manifest describes a finished folder: its settings, its counts, its inputs and its shards. See [manifest.Manifest].
	Manifest = manifest.Manifest
	// Settings are the options and the fingerprints that shape a job's output. See [manifest.Settings].
	Settings = manifest.Settings
	// An Input is a file that the job read. See [manifest.Input].
	Input = manifest.Input
	// A Shard is one file of documents, with its counts and its checksum. See [manifest.Shard].
	Shard = manifest.Shard
	// A File lies beside a shard, and has vectors or ids for its documents. See [manifest.File].
	File = manifest.File
	// A Part is the folder [Train] or [Dev] inside another. See [manifest.Part].
	Part = manifest.Part
	// Losses count what a job has skipped, replaced or passed over. See [manifest.Losses].
	Losses = manifest.Losses
	// VectorInfo is what a manifest says of a folder's vectors. See [manifest.VectorInfo].
	VectorInfo = manifest.VectorInfo
	// A ShardRecord says that some batches are safely stored. See [manifest.ShardRecord].
	ShardRecord = manifest.ShardRecord
)

// Two of the formats of shards.
const (
	DocBin = format.DocBin
	Pack   = format.Pack
)

// The folders inside that of a job with a held-out set.
const (
	Train = manifest.Train
	Dev   = manifest.Dev
)

// ReadManifest reads a folder's manifest. If it has none, the error is fs.ErrNotExist.
func ReadManifest(ctx context.Context, folder string) (*Manifest, error) {
	return manifest.Read(ctx, folder)
}

// ReadUnfinished reads what [Begin] has recorded of a job: a manifest without shards. If none is under way, the error is fs.ErrNotExist.
func ReadUnfinished(ctx context.Context, folder string) (*Manifest, error) {
	return manifest.ReadFile(ctx, storage.Join(folder, layout.BegunName))
}
