package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A Dataset is the shards at a path, in order.
type Dataset struct {
	Path     string
	Manifest *manifest.Manifest // nil if they have none
	Shards   []ShardFile
	Warnings []string // about what was passed over
}

// Find returns the shards at a path, which is an output folder, any other folder, or one shard.
func Find(ctx context.Context, path string) (*Dataset, error) {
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
			file.FindListing(ctx, info.Size, map[string]*manifest.Manifest{})
		}
		return &Dataset{Path: path, Shards: []ShardFile{file}}, nil
	}
	d := &Dataset{Path: path}
	if d.Manifest, err = d.addFolder(ctx, path, filepath.Base(storage.Identity(path)), map[string]bool{}); err != nil {
		return nil, err
	}
	if d.Manifest == nil && len(d.Shards) == 0 {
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

// addFolder adds the shards in and below a folder. It returns the folder's manifest, if it has one.
func (d *Dataset) addFolder(ctx context.Context, folder, name string, seen map[string]bool) (*manifest.Manifest, error) {
	names, err := storage.List(ctx, folder)
	if seen[storage.Identity(folder)] || err != nil {
		return nil, err
	}
	seen[storage.Identity(folder)] = true
	hasOurShards, hasManifest := slices.ContainsFunc(names, layout.IsShard), slices.Contains(names, layout.ManifestName)
	// An output folder has no shards of its own if it has parts. A manifest.json beside other DocBins is another program's.
	isNamedWithoutShards := folder == d.Path && !slices.ContainsFunc(names, layout.IsStandalone)
	switch {
	case hasManifest && (hasOurShards || isNamedWithoutShards):
		return d.addOutputFolder(ctx, folder, name, names, seen)
	case slices.ContainsFunc(names, isStandaloneShard) || isUnderWay(names):
		return nil, errUnfinished(folder)
	}
	for _, entry := range slices.DeleteFunc(names, layout.IsHidden) {
		found := ShardFile{Path: storage.Join(folder, entry), Name: path.Join(name, entry)}
		info, err := storage.Stat(ctx, found.Path)
		if err == nil && info.Kind == storage.Folder {
			_, err = d.addFolder(ctx, found.Path, found.Name, seen)
		} else if layout.IsStandalone(entry) {
			d.Shards = append(d.Shards, found)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (d *Dataset) addOutputFolder(ctx context.Context, folder, name string, names []string, seen map[string]bool) (*manifest.Manifest, error) {
	m, err := manifest.Read(ctx, folder)
	if err != nil {
		return nil, err
	}
	for i, shard := range m.Shards {
		d.Shards = append(d.Shards, ShardFile{storage.Join(folder, shard.Name), path.Join(name, shard.Name), &m.Shards[i], m})
	}
	d.Warnings = append(d.Warnings, unlistedWarning(folder, m.Shards, names)...)
	if _, err := readParts(ctx, folder, m); err != nil {
		return nil, err
	}
	for _, part := range m.Parts {
		if _, err := d.addFolder(ctx, storage.Join(folder, part.Name), path.Join(name, part.Name), seen); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// unlistedWarning warns of the first shard among an output folder's names that its manifest does not list.
func unlistedWarning(folder string, listed []manifest.Shard, names []string) []string {
	isListed := map[string]bool{}
	for _, shard := range listed {
		isListed[shard.Name] = true
	}
	for _, name := range names {
		if layout.IsStandalone(name) && !isListed[name] && !layout.IsHidden(name) {
			return []string{fmt.Sprintf("%s is not in its folder's manifest, so it is not read, though spacy train would read it; name it as well, or move it away", storage.Join(folder, name))}
		}
	}
	return nil
}

// ShardsIn implements dataset.ShardsIn.
func ShardsIn(ctx context.Context, folder string, names []string) (shards []manifest.Shard, warnings []string, err error) {
	switch hasManifest := slices.Contains(names, layout.ManifestName); {
	case hasManifest && slices.ContainsFunc(names, layout.IsShard):
		var m *manifest.Manifest
		if m, err = manifest.Read(ctx, folder); err == nil {
			shards = m.Shards
			err = checkSizes(ctx, folder, m)
		} else if errors.Is(err, manifest.ErrNotManifest) && !slices.ContainsFunc(names, isStandaloneShard) {
			err = nil // the folder is another program's
		}
	case hasManifest && slices.ContainsFunc(names, func(name string) bool { return slices.Contains(manifest.PartNames(), name) }):
		shards, err = shardsOfParts(ctx, folder)
	case !hasManifest && isUnderWay(names):
		err = fmt.Errorf("%s: this is the output of a job that has not finished; finish it, or leave it out", folder)
	}
	if err != nil || shards == nil {
		return nil, nil, err
	}
	return shards, unlistedWarning(folder, shards, names), nil
}

// shardsOfParts returns nil unless a folder's manifest has parts. The shards' names start with those of their folders.
func shardsOfParts(ctx context.Context, folder string) (shards []manifest.Shard, _ error) {
	m, err := manifest.Read(ctx, folder)
	if errors.Is(err, manifest.ErrNotManifest) {
		return nil, nil // it is another program's
	} else if err != nil {
		return nil, err
	}
	parts, err := readParts(ctx, folder, m)
	for i, part := range parts {
		for _, shard := range part.Shards {
			shard.Name = m.Parts[i].Name + "/" + shard.Name
			shards = append(shards, shard)
		}
	}
	return shards, cmp.Or(err, CheckFiles(ctx, folder, m))
}
