package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A Dataset is a finished folder, or one shard on its own. It may be shared
// between goroutines. The documents that it returns stay valid after [Dataset.Close].
type Dataset struct {
	path     string
	manifest *Manifest
	ends     []int64 // by shard: the number of documents up to its end

	codebook atomic.Pointer[huffman.Packer]
	random   randomAccess
}

// Open opens an output folder or a single shard.
func Open(ctx context.Context, path string) (*Dataset, error) {
	info, err := storage.Stat(ctx, path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w; check the path", err)
	case err != nil:
		return nil, err
	case info.Kind == storage.Stream:
		return nil, fmt.Errorf("%s: a shard cannot be read from a stream; save it to a file first", path)
	case info.Kind == storage.Regular:
		return &Dataset{path: path}, nil
	}
	manifest, err := ReadManifest(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: there is no %s, so no job has finished here; run the job again, or name the shards themselves", path, manifestName)
	} else if err != nil {
		return nil, err
	}
	d, documents := &Dataset{path: path, manifest: manifest}, int64(0)
	for _, shard := range manifest.Shards {
		documents += shard.Documents
		d.ends = append(d.ends, documents)
	}
	return d, nil
}

// ShardsIn returns the shards of an output folder, in order, or nil if a folder
// with these names in it is not one. A job that has not finished there is an error.
func ShardsIn(ctx context.Context, folder string, names []string) ([]Shard, error) {
	switch hasManifest := slices.Contains(names, manifestName); {
	case hasManifest && slices.ContainsFunc(names, shardName.MatchString):
		manifest, err := ReadManifest(ctx, folder)
		if err != nil {
			return nil, err
		}
		return manifest.Shards, manifest.checkSizes(ctx, folder)
	case !hasManifest && slices.Contains(names, begunName):
		return nil, fmt.Errorf("%s: this is the output of a job that has not finished; finish it, or leave it out", folder)
	default:
		return nil, nil
	}
}

// Manifest returns the folder's manifest, or nil for a single file.
func (d *Dataset) Manifest() *Manifest { return d.manifest }

// checkSizes fails unless every file in the manifest is there, with the size that it gives.
func (m *Manifest) checkSizes(ctx context.Context, folder string) error {
	for _, shard := range m.Shards {
		for _, file := range shard.allFiles() {
			path := storage.Join(folder, file.Name)
			info, err := storage.Stat(ctx, path)
			if err == nil && info.Size != file.Bytes {
				err = fmt.Errorf("%s: the file has %d bytes, and the manifest says %d", path, info.Size, file.Bytes)
			}
			if err != nil {
				return fmt.Errorf("%w; %s", err, restoreShard)
			}
		}
	}
	return nil
}

const restoreShard = "restore the file, or run the job again with --force"

func (d *Dataset) shardCount() int {
	if d.manifest == nil {
		return 1
	}
	return len(d.manifest.Shards)
}

func (d *Dataset) packer(ctx context.Context, folder string) (*huffman.Packer, error) {
	if packer := d.codebook.Load(); packer != nil {
		return packer, nil
	}
	packer, _, err := ReadCodebook(ctx, CodebookPath(folder))
	d.codebook.Store(packer)
	return packer, err
}

// eachShard maps the shards one at a time, so that reading a corpus through takes little memory.
func (d *Dataset) eachShard(ctx context.Context, use func(*openShard) error) error {
	for i := range d.shardCount() {
		s, err := d.open(ctx, i)
		if err != nil {
			return err
		}
		if err := cmp.Or(use(s), s.release()); err != nil {
			return err
		}
	}
	return nil
}

var errStopped = errors.New("the caller wants no more")

// Batches yields the documents in the order of the job's input. Each shard is
// checked against the manifest before any of it is yielded. An error ends the sequence.
func (d *Dataset) Batches(ctx context.Context) iter.Seq2[*document.Batch, error] {
	return func(yield func(*document.Batch, error) bool) {
		err := d.eachShard(ctx, func(s *openShard) error {
			if err := s.checkListed(); err != nil {
				return err
			}
			for batch, err := range s.batches() {
				if err = cmp.Or(ctx.Err(), s.blame(err)); err != nil {
					return err
				}
				if !yield(batch, nil) {
					return errStopped
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

// Docs is [Dataset.Batches], a document at a time.
func (d *Dataset) Docs(ctx context.Context) iter.Seq2[document.Doc, error] {
	return func(yield func(document.Doc, error) bool) {
		for batch, err := range d.Batches(ctx) {
			if err != nil {
				yield(document.Doc{}, err)
				return
			}
			for doc := range batch.Docs() {
				if !yield(doc, nil) {
					return
				}
			}
		}
	}
}
