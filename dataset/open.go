package dataset

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"iter"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A Dataset is a finished folder, or one shard on its own. It holds no file
// open, and may be shared between goroutines.
type Dataset struct {
	path     string
	manifest *Manifest
}

// Open opens an output folder or a single .spacy file.
func Open(ctx context.Context, path string) (*Dataset, error) {
	info, err := storage.Stat(ctx, path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w; check the path", err)
	case err != nil:
		return nil, err
	case info.Kind == storage.Stream:
		return nil, fmt.Errorf("%s: a DocBin cannot be read from a stream; save it to a file first", path)
	case info.Kind == storage.Regular:
		return &Dataset{path: path}, nil
	}
	manifest, err := ReadManifest(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: there is no %s, so no job has finished here; run the job again, or name the .spacy files themselves", path, manifestName)
	} else if err != nil {
		return nil, err
	}
	return &Dataset{path, manifest}, nil
}

// Manifest returns the folder's manifest, or nil for a single file.
func (d *Dataset) Manifest() *Manifest { return d.manifest }

// checkSizes fails unless every shard in the manifest is there, with the size that it gives.
func (m *Manifest) checkSizes(ctx context.Context, folder string) error {
	for _, shard := range m.Shards {
		path := storage.Join(folder, shard.Name)
		info, err := storage.Stat(ctx, path)
		if err == nil && info.Size != shard.Bytes {
			err = fmt.Errorf("%s: the shard has %d bytes, and the manifest says %d", path, info.Size, shard.Bytes)
		}
		if err != nil {
			return fmt.Errorf("%w; %s", err, restoreShard)
		}
	}
	return nil
}

const restoreShard = "restore the shard, or run the job again with --force"

// Docs yields the documents in the order of the job's input. Each shard is
// checked against the manifest before any of it is yielded. An error ends the sequence.
func (d *Dataset) Docs(ctx context.Context) iter.Seq2[document.Doc, error] {
	return func(yield func(document.Doc, error) bool) {
		if d.manifest == nil {
			yieldShard(ctx, d.path, nil, yield)
			return
		}
		if err := d.manifest.checkSizes(ctx, d.path); err != nil {
			yield(document.Doc{}, err)
			return
		}
		for _, shard := range d.manifest.Shards {
			if !yieldShard(ctx, storage.Join(d.path, shard.Name), &shard, yield) {
				return
			}
		}
	}
}

// yieldShard reports whether to go on. listed is the manifest's entry, if there is one.
func yieldShard(ctx context.Context, path string, listed *Shard, yield func(document.Doc, error) bool) bool {
	fail := func(err error) bool {
		yield(document.Doc{}, err)
		return false
	}
	file, info, err := storage.Open(ctx, path)
	if err != nil {
		return fail(err)
	}
	defer func() { _ = file.Close() }()
	if listed != nil {
		if err := listed.verify(file); err != nil {
			return fail(fmt.Errorf("%s: %w; %s", path, err, restoreShard))
		}
	}
	for batch, err := range binder.Read(file, info.Size) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return fail(fmt.Errorf("%s: %w", path, err))
		}
		for doc := range batch.Docs() {
			if !yield(doc, nil) {
				return false
			}
		}
	}
	return true
}

func (s *Shard) verify(file io.Reader) error {
	crc := crc32.New(castagnoli)
	_, err := io.Copy(crc, file)
	if sum := formatChecksum(crc.Sum32()); err == nil && sum != s.Checksum {
		return fmt.Errorf("the shard has the checksum %s, and the manifest says %s", sum, s.Checksum)
	}
	return err
}
