package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"path/filepath"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A Dataset is a finished folder, a folder of spaCy's DocBins, or one shard. It may be shared
// between goroutines. The documents that it returns stay valid after [Dataset.Close].
type Dataset struct {
	path     string
	manifest *Manifest
	shards   []ShardFile
	warnings []string

	random randomAccess
}

// Open opens an output folder or a single shard. Any other folder is the DocBins and
// packs in it, at any depth and in the order in which spacy train would read them.
func Open(ctx context.Context, path string) (*Dataset, error) {
	ctx = storage.TrustingListings(ctx)
	info, err := storage.Stat(ctx, path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w; check the path", err)
	case err != nil:
		return nil, err
	case info.Kind == storage.Stream:
		return nil, fmt.Errorf("%s: a shard cannot be read from a stream; save it to a file first", path)
	case info.Kind == storage.Regular:
		file := ShardFile{Path: path, Name: filepath.Base(path)}
		if !layout.IsStandalone(path) && layout.IsShard(file.Name) {
			file.FindListing(ctx, info.Size, map[string]*Manifest{})
		}
		return &Dataset{path: path, shards: []ShardFile{file}}, nil
	}
	d := &Dataset{path: path}
	if d.manifest, err = d.addFolder(ctx, path, filepath.Base(storage.Identity(path)), map[string]bool{}); err != nil {
		return nil, err
	}
	if d.manifest == nil && len(d.shards) == 0 {
		return nil, errUnfinished(path)
	}
	return d, nil
}

// isStandaloneShard reports whether a name shows that a job has written to its folder. Other programs may number their files as we do.
func isStandaloneShard(name string) bool { return layout.IsShard(name) && layout.IsStandalone(name) }

// isUnderWay reports whether a folder with these names is being written, or being cleared for another job.
func isUnderWay(names []string) bool {
	return slices.Contains(names, layout.BegunName) || slices.Contains(names, layout.ReplacedName)
}

func errUnfinished(folder string) error {
	return fmt.Errorf("%s: there is no %s, so no job has finished here; run the job again, or name the shards themselves", folder, layout.ManifestName)
}

// addFolder returns the folder's manifest, if it has one.
func (d *Dataset) addFolder(ctx context.Context, folder, name string, seen map[string]bool) (*Manifest, error) {
	names, err := storage.List(ctx, folder)
	if seen[storage.Identity(folder)] || err != nil {
		return nil, err
	}
	seen[storage.Identity(folder)] = true
	hasOurShards, hasManifest := slices.ContainsFunc(names, layout.IsShard), slices.Contains(names, layout.ManifestName)
	switch {
	case hasManifest && (hasOurShards || !slices.ContainsFunc(names, layout.IsStandalone) && folder == d.path):
		return d.addOutputFolder(ctx, folder, name, names, seen)
	case slices.ContainsFunc(names, isStandaloneShard) || isUnderWay(names):
		return nil, errUnfinished(folder)
	}
	for _, entry := range slices.DeleteFunc(names, isHidden) {
		found := ShardFile{Path: storage.Join(folder, entry), Name: path.Join(name, entry)}
		info, err := storage.Stat(ctx, found.Path)
		if err == nil && info.Kind == storage.Folder {
			_, err = d.addFolder(ctx, found.Path, found.Name, seen)
		} else if layout.IsStandalone(entry) {
			d.shards = append(d.shards, found)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (d *Dataset) addOutputFolder(ctx context.Context, folder, name string, names []string, seen map[string]bool) (*Manifest, error) {
	manifest, err := ReadManifest(ctx, folder)
	if err != nil {
		return nil, err
	}
	for i, shard := range manifest.Shards {
		d.shards = append(d.shards, ShardFile{storage.Join(folder, shard.Name), path.Join(name, shard.Name), &manifest.Shards[i], manifest})
	}
	d.warnings = append(d.warnings, unlistedWarning(folder, manifest.Shards, names)...)
	if _, err := manifest.readParts(ctx, folder); err != nil {
		return nil, err
	}
	for _, part := range manifest.Parts {
		if _, err := d.addFolder(ctx, storage.Join(folder, part.Name), path.Join(name, part.Name), seen); err != nil {
			return nil, err
		}
	}
	return manifest, nil
}

// unlistedWarning has an entry if an output folder has a shard among its names that its manifest lacks.
func unlistedWarning(folder string, listed []Shard, names []string) []string {
	isListed := map[string]bool{}
	for _, shard := range listed {
		isListed[shard.Name] = true
	}
	for _, name := range names {
		if layout.IsStandalone(name) && !isListed[name] && !isHidden(name) {
			return []string{fmt.Sprintf("%s is not in its folder's manifest, so it is not read, though spacy train would read it; name it as well, or move it away", storage.Join(folder, name))}
		}
	}
	return nil
}

// Warnings says what was passed over in opening the dataset.
func (d *Dataset) Warnings() []string { return d.warnings }

// ShardsIn is for a walk that has listed a folder, and takes the names in it. If that is an output folder, it returns
// its shards in order, and a warning of any that its manifest lacks. A job that has not finished there is an error.
func ShardsIn(ctx context.Context, folder string, names []string) (shards []Shard, warnings []string, err error) {
	switch hasManifest := slices.Contains(names, layout.ManifestName); {
	case hasManifest && slices.ContainsFunc(names, layout.IsShard):
		var manifest *Manifest
		if manifest, err = ReadManifest(ctx, folder); err == nil {
			shards = manifest.Shards
			err = manifest.checkSizes(ctx, folder)
		} else if errors.Is(err, errNotManifest) && !slices.ContainsFunc(names, isStandaloneShard) {
			err = nil // the folder is another program's
		}
	case hasManifest && slices.ContainsFunc(names, func(name string) bool { return slices.Contains(partNames, name) }):
		shards, err = shardsOfParts(ctx, folder)
	case !hasManifest && isUnderWay(names):
		err = fmt.Errorf("%s: this is the output of a job that has not finished; finish it, or leave it out", folder)
	}
	if err != nil || shards == nil {
		return nil, nil, err
	}
	return shards, unlistedWarning(folder, shards, names), nil
}

// Manifest returns the folder's manifest, or nil for shards that have none. Do not change it.
func (d *Dataset) Manifest() *Manifest { return d.manifest }

// Paths returns those of the dataset's manifest and shards, and those at which each shard's codebook and vectors would be.
func (d *Dataset) Paths() (paths []string) {
	if d.manifest != nil {
		paths = append(paths, storage.Join(d.path, layout.ManifestName))
	}
	for _, shard := range d.shards {
		paths = append(paths, shard.Paths()...)
	}
	return paths
}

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
				return fmt.Errorf("%w; %s", err, layout.RestoreFile)
			}
		}
	}
	return nil
}

// Batches yields the documents in the order of the job's input. Each shard is
// checked against the manifest before any of it is yielded. An error ends the sequence.
func (d *Dataset) Batches(ctx context.Context) iter.Seq2[*document.Batch, error] {
	return d.batchesOf(ctx, d.shards)
}

// BatchesByShard is [Dataset.Batches] with a sequence for each shard, so that they can be read in parallel.
func (d *Dataset) BatchesByShard(ctx context.Context) (shards []iter.Seq2[*document.Batch, error]) {
	for file := range slices.Chunk(d.shards, 1) {
		shards = append(shards, d.batchesOf(ctx, file))
	}
	return shards
}

func (d *Dataset) batchesOf(ctx context.Context, files []ShardFile) iter.Seq2[*document.Batch, error] {
	return func(yield func(*document.Batch, error) bool) {
		for _, file := range files {
			for batch, err := range file.Batches(ctx) {
				if !yield(batch, err) || err != nil {
					return
				}
			}
		}
	}
}

// Docs is [Dataset.Batches], a document at a time.
func (d *Dataset) Docs(ctx context.Context) iter.Seq2[document.Doc, error] {
	return document.Each(d.Batches(ctx))
}

// OpenShard opens one shard as a job's input. Documents without an id derive one from the
// name. If listed is not nil, the shard has to be the one that this entry of a manifest describes.
func OpenShard(path, name string, listed *Shard) *Dataset {
	return &Dataset{path: path, shards: []ShardFile{{Path: path, Name: name, Listed: listed}}}
}
