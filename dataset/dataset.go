package dataset

import (
	"context"
	"iter"
	"runtime"
	"slices"

	"github.com/corpuspack/corpuspack/dataset/internal/lookup"
	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A Dataset is a finished folder, a folder of spaCy's DocBins, or one shard. It may be shared
// between goroutines. The documents that it returns stay valid after [Dataset.Close].
type Dataset struct {
	found read.Dataset
	index lookup.Index
	// stableBatches means that batches end in the same places in every release, which a job needs in order to resume.
	// Otherwise they end wherever the shard is fastest to read.
	stableBatches bool
}

// Open opens an output folder or a single shard. Any other folder is the DocBins and
// packs in it, at any depth and in the order in which spacy train would read them.
func Open(ctx context.Context, path string) (*Dataset, error) {
	return OpenDetail(ctx, path, document.Everything)
}

// OpenDetail is [Open] for a caller that needs less of each document. From packs, the rest is then not decoded.
func OpenDetail(ctx context.Context, path string, detail document.Detail) (*Dataset, error) {
	found, err := read.Find(ctx, path)
	if err != nil {
		return nil, err
	}
	d := newDataset(*found)
	d.index.Detail = detail
	return d, nil
}

func newDataset(found read.Dataset) *Dataset {
	d := &Dataset{found: found}
	d.index.Dataset = &d.found
	return d
}

// Warnings says what was passed over in opening the dataset.
func (d *Dataset) Warnings() []string { return d.found.Warnings }

// Manifest returns the folder's manifest, or nil for shards that have none. Do not change it.
func (d *Dataset) Manifest() *Manifest { return d.found.Manifest }

// Paths returns the paths of the dataset's manifest and shards, and the paths at which each shard's codebook and vectors would be.
func (d *Dataset) Paths() (paths []string) {
	if d.found.Manifest != nil {
		paths = append(paths, storage.Join(d.found.Path, layout.ManifestName))
	}
	for _, shard := range d.found.Shards {
		paths = append(paths, shard.Paths()...)
	}
	return paths
}

// Batches yields the documents in the order of the job's input. Each shard is
// checked against the manifest before any of it is yielded. Packs are decoded on every core. An error ends the sequence.
func (d *Dataset) Batches(ctx context.Context) iter.Seq2[*document.Batch, error] {
	return d.batchesOf(ctx, d.found.Shards, d.index.Detail, runtime.GOMAXPROCS(0))
}

// BatchesByShard is [Dataset.Batches] with a sequence for each shard, so that they can be read in parallel.
func (d *Dataset) BatchesByShard(ctx context.Context) (shards []iter.Seq2[*document.Batch, error]) {
	for file := range slices.Chunk(d.found.Shards, 1) {
		shards = append(shards, d.batchesOf(ctx, file, d.index.Detail, runtime.GOMAXPROCS(0)/len(d.found.Shards)))
	}
	return shards
}

func (d *Dataset) batchesOf(ctx context.Context, files []read.ShardFile, detail document.Detail, workers int) iter.Seq2[*document.Batch, error] {
	return func(yield func(*document.Batch, error) bool) {
		for _, file := range files {
			batches := file.Scan(ctx, detail, workers)
			if d.stableBatches {
				batches = file.Batches(ctx)
			}
			for batch, err := range batches {
				if !yield(batch, err) || err != nil {
					return
				}
			}
		}
	}
}

// Print is the fastest way to read the documents' ids, texts and metadata. A form is a function that appends one record
// to a buffer. Print yields those buffers in order, each with some whole records. An error ends the sequence.
//
// Packs and DocBins are printed on every core, and each goroutine calls newForm for a form of its own.
// A record is valid until the form returns, and a buffer until the next is yielded.
func (d *Dataset) Print(ctx context.Context, newForm func() func(dst []byte, r document.Record) ([]byte, error)) iter.Seq2[[]byte, error] {
	return read.Print(ctx, d.found.Shards, newForm, runtime.GOMAXPROCS(0))
}

// Docs is [Dataset.Batches], a document at a time.
func (d *Dataset) Docs(ctx context.Context) iter.Seq2[document.Doc, error] {
	return document.Each(d.Batches(ctx))
}

// OpenShard opens one shard as a job's input. Documents without an id derive one from the
// name. If listed is not nil, the shard has to be the one that this entry of a manifest describes.
func OpenShard(path, name string, listed *Shard) *Dataset {
	d := newDataset(read.Dataset{Path: path, Shards: []read.ShardFile{{Path: path, Name: name, Listed: listed}}})
	d.stableBatches = true
	return d
}

// ShardsIn returns the shards of an output folder in order, given the names in it, and nil for any other folder.
// It warns of a shard that the manifest does not list. A job that has not finished there is an error.
func ShardsIn(ctx context.Context, folder string, names []string) (shards []Shard, warnings []string, err error) {
	return read.ShardsIn(ctx, folder, names)
}

// Verify reads every byte and decodes every document. It returns the first fault
// of each file that has one, or only the codebook's, without which no pack can be decoded.
func (d *Dataset) Verify(ctx context.Context) (faults []error) { return d.found.Verify(ctx) }

// Skips yields the records that the folder's job has skipped, in input order. An error ends the sequence.
func (d *Dataset) Skips(ctx context.Context) iter.Seq2[document.Skip, error] {
	return read.Entries[document.Skip](ctx, &d.found, read.Skips)
}

// Drops yields the documents that the steps of the folder's job have dropped, in input order. An error ends the sequence.
func (d *Dataset) Drops(ctx context.Context) iter.Seq2[document.Drop, error] {
	return read.Entries[document.Drop](ctx, &d.found, read.Drops)
}
