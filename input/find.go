package input

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input/internal/datalake"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A finder turns the inputs that a user names into files.
type finder struct {
	exclude string          // the identity of a folder, or empty
	seen    map[string]bool // files and folders, by identity
	// watching means that files come and go, so there need not be any.
	watching bool

	// These are for the input that is being added.
	tables *tableFinder
	below  map[string]string // the path from its folder of each file that may be in a partition, by [File].Path

	files                     []File
	matched                   int // files reached, repeats included
	hidden, repeated, vectors []string
	leftovers                 []string
	uncommitted               []File
	folderWarnings            []string // about output folders and tables
	reachesExcluded           bool
}

func findFiles(ctx context.Context, inputs []string, exclude string, watching bool) (*finder, error) {
	ctx = storage.TrustingListings(ctx)
	f := &finder{seen: map[string]bool{}, watching: watching}
	if exclude != "" {
		f.exclude = storage.Identity(exclude)
	}
	for _, input := range inputs {
		before, first := f.matched, len(f.files)
		f.below = map[string]string{}
		if err := f.addInput(ctx, input); err != nil {
			return nil, err
		}
		f.addListings(ctx, first)
		f.addPartitions(first)
		if err := f.dropEarlierOutput(ctx, first); err != nil {
			return nil, err
		}
		if f.matched == before && !watching {
			return nil, fmt.Errorf("%s: there are no files to read here (hidden files, the output folder and what Spark or Hadoop has not committed do not count); check the path", input)
		}
	}
	return f, nil
}

func (f *finder) addInput(ctx context.Context, input string) error {
	info, err := storage.Stat(ctx, input)
	switch {
	case err == nil && f.isExcluded(storage.Identity(input)) && input != storage.Stdin:
		return fmt.Errorf("%s: this input is in the output folder; give --output a folder that holds no input", input)
	case err == nil:
		if info.Kind == storage.Folder {
			f.tables = newTableFinder(ctx, input)
		}
		return f.add(ctx, candidate{path: input, name: lastComponent(input), below: ".", identity: storage.Identity(input), info: info})
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case !isGlob(input) && f.watching:
		return nil
	case !isGlob(input):
		return fmt.Errorf("%w; check the path", err)
	}
	return f.addGlob(ctx, input)
}

func (f *finder) addGlob(ctx context.Context, pattern string) error {
	folder, matches, err := storage.Glob(ctx, pattern)
	if err != nil || len(matches) == 0 {
		return err
	}
	f.tables = newTableFinder(ctx, folder)
	// A link back to the glob's folder is not followed, as it would not be in a walk of that.
	if top := storage.Identity(folder); !f.seen[top] && !slices.Contains(matches, ".") {
		f.seen[top] = true
		defer delete(f.seen, top)
	}
	// In the order of a walk, where a folder's files come before its next sibling.
	slices.SortFunc(matches, func(a, b string) int { return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/")) })
	var found []candidate
	walked := ""
	for _, match := range matches {
		if walked == "." || strings.HasPrefix(match, walked+"/") {
			continue // it was in a folder that matched too
		}
		walked = match
		if err := f.tables.listUpTo(ctx, match); err != nil {
			return err
		}
		found = append(found, candidate{path: folder, name: lastComponent(folder)}.child(match))
	}
	return f.addFound(ctx, found...)
}

// addListings finds the manifests of jsonl and parquet shards that one input names alone or by a glob.
// Read as any other such files, they would give their labels and their column "meta" as metadata.
func (f *finder) addListings(ctx context.Context, first int) {
	listed, isRead := map[[2]string]*dataset.Shard{}, map[string]bool{} // by folder and name; by folder
	for i, file := range f.files[first:] {
		name, folder := filepath.Base(file.Path), storage.Parent(file.Path)
		if file.Listed != nil || !layout.IsShard(name) || layout.IsStandalone(name) {
			continue
		}
		if !isRead[folder] {
			isRead[folder] = true
			m, _ := dataset.ReadManifest(ctx, folder) // another program may number its files as we do
			for n := 0; m != nil && n < len(m.Shards); n++ {
				listed[[2]string{folder, m.Shards[n].Name}] = &m.Shards[n]
			}
		}
		f.files[first+i].Listed = listed[[2]string{folder, name}]
	}
}

// addPartitions gives the files of one input, from the first on, the columns that their folders name.
func (f *finder) addPartitions(first int) {
	var partitions datalake.Partitions
	for _, file := range f.files[first:] {
		partitions.Add(f.below[file.Path])
	}
	for i := first; i < len(f.files); i++ {
		f.files[i].Partition = partitions.Of(f.below[f.files[i].Path])
	}
}

func isGlob(input string) bool { return strings.ContainsAny(input, "*?[{") }

// dropEarlierOutput leaves out an output folder that lies among the files that it was made from, since they would count twice.
func (f *finder) dropEarlierOutput(ctx context.Context, first int) error {
	folders, raw := map[string]bool{}, map[stamp]bool{}
	for _, file := range f.files[first:] {
		if file.Listed != nil {
			folders[storage.Parent(file.Path)] = true
		} else {
			raw[file.stamp()] = true
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		m, err := dataset.ReadManifest(ctx, folder)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(m.Inputs, func(in dataset.Input) bool { return raw[stampOf(in)] }) {
			f.folderWarnings = append(f.folderWarnings, folder+" is not read, since it was made from files beside it")
			kept := slices.DeleteFunc(f.files[first:], func(file File) bool { return file.Listed != nil && storage.Parent(file.Path) == folder })
			f.files = f.files[:first+len(kept)]
		}
	}
	return nil
}

func lastComponent(input string) string {
	name := filepath.Base(input)
	if name == ".." || storage.IsRemote(input) {
		return filepath.Base(storage.Identity(input))
	}
	return name
}

func (f *finder) isExcluded(identity string) bool {
	return f.exclude != "" && storage.Within(identity, f.exclude)
}

// A candidate is a path that may be read, with the result of its Stat.
type candidate struct {
	path, name, identity string
	below                string // the path from the input's folder, with slashes
	info                 storage.Info
	err                  error
}

func (s candidate) child(name string) candidate {
	return candidate{path: storage.Join(s.path, name), name: path.Join(s.name, name), below: path.Join(s.below, name)}
}

func (s candidate) file() File {
	return File{Path: s.path, Name: asText(s.name), Size: s.info.Size, Modified: s.info.Modified, Stream: s.info.Kind == storage.Stream}
}

// addFound adds what a folder or a glob turned up. It looks at many at once, since the job waits for it.
func (f *finder) addFound(ctx context.Context, found ...candidate) error {
	const groupSize = 256
	look := func(group []candidate) ([]candidate, error) {
		for i := range group {
			s := &group[i]
			s.info, s.err = storage.Stat(ctx, s.path)
			s.identity = storage.Identity(s.path)
		}
		return group, nil
	}
	groups := slices.Collect(slices.Chunk(found, groupSize))
	for group := range storage.Each(groups, len(groups) > 1, look) {
		for _, s := range group {
			if err := f.addCandidate(ctx, s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *finder) addCandidate(ctx context.Context, s candidate) error {
	if leftover := datalake.Leftover(s.below, s.info.Kind == storage.Folder); leftover != "" && !f.isExcluded(s.identity) {
		f.leftovers = append(f.leftovers, storage.Join(f.tables.root, leftover))
		return nil
	}
	switch err := s.err; {
	case errors.Is(err, fs.ErrNotExist) && f.watching:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; it is a broken link or has just gone, so restore or remove it", err)
	case err != nil:
		return err
	case s.info.Kind == storage.Stream:
		return fmt.Errorf("%s: this is a pipe or a device, not a file; move it away, or name it as an input of its own", s.path)
	}
	if s.info.Kind == storage.Folder || f.isExcluded(s.identity) {
		return f.add(ctx, s)
	}
	return f.addIfCommitted(ctx, s)
}

// addIfCommitted adds a file that was found, unless the logs of its table leave it out.
func (f *finder) addIfCommitted(ctx context.Context, s candidate) error {
	switch committed, fault := f.tables.isCommitted(s.below); {
	case fault != nil && fault.MayPass && f.watching:
		f.folderWarnings = append(f.folderWarnings, f.tables.explain(fault).Error())
		return nil
	case fault != nil:
		return f.tables.explain(fault)
	case !committed:
		f.uncommitted = append(f.uncommitted, s.file())
		return nil
	}
	before := len(f.files)
	err := f.add(ctx, s)
	if len(f.files) > before {
		f.files[before].Found = true
		if datalake.DependsOnOthers(s.below) {
			f.below[s.path] = s.below
		}
	}
	return err
}

func (f *finder) add(ctx context.Context, s candidate) error {
	isStream := s.info.Kind == storage.Stream
	if f.isExcluded(s.identity) && !isStream {
		f.reachesExcluded = true
		return nil
	}
	if f.seen[s.identity] {
		f.matched++
		f.repeated = append(f.repeated, s.path)
		return nil
	}
	f.seen[s.identity] = true
	if s.info.Kind == storage.Folder {
		return f.addFolder(ctx, s)
	}
	f.matched++
	f.files = append(f.files, s.file())
	return nil
}

func (f *finder) addFolder(ctx context.Context, folder candidate) error {
	entries, err := storage.List(ctx, folder.path)
	if errors.Is(err, fs.ErrNotExist) && f.watching {
		return nil
	} else if err != nil {
		return err
	}
	if err := f.tables.addFolder(ctx, folder.below, entries); err != nil {
		return err
	}
	shards, warnings, err := dataset.ShardsIn(ctx, folder.path, entries)
	if err != nil {
		return err
	}
	f.folderWarnings = append(f.folderWarnings, warnings...)
	for _, shard := range shards {
		entries = nil // an output folder is its shards, and not whatever else is in it
		before := len(f.files)
		if err := f.addFound(ctx, folder.child(shard.Name)); err != nil {
			return err
		}
		if len(f.files) > before {
			f.files[before].Listed = &shard
		}
	}
	if entries, err = f.withoutDescriptions(ctx, folder.path, entries); err != nil {
		return err
	}
	var within []candidate
	for _, entry := range entries {
		if strings.HasPrefix(entry, ".") {
			f.hidden = append(f.hidden, storage.Join(folder.path, entry))
		} else if layout.IsBeside(entry, entries) {
			f.vectors = append(f.vectors, storage.Join(folder.path, entry))
		} else {
			within = append(within, folder.child(entry))
		}
	}
	return f.addFound(ctx, within...)
}
