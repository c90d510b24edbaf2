package resume

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/commit"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/shard"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// An inventory is what an output folder holds, and which of that its manifests and records prove to be a job's.
type inventory struct {
	path  string
	names []string // sorted

	// Each of these is nil if the folder lacks it. Replaced counts only if there is no finished one.
	finished, begun, replaced *manifest.Manifest
	records                   []manifest.ShardRecord // that can be read, in input order

	ours  map[string]bool       // the files that are proved, by name
	inner map[string]*inventory // the folders that the job has made in this one, by name
}

func (f *inventory) has(name string) bool {
	_, found := slices.BinarySearch(f.names, name)
	return found
}

func (f *inventory) join(name string) string { return storage.Join(f.path, name) }

// manifests returns those that the folder has.
func (f *inventory) manifests() []*manifest.Manifest {
	return slices.DeleteFunc([]*manifest.Manifest{f.finished, f.begun, f.replaced}, func(m *manifest.Manifest) bool { return m == nil })
}

// checkIsFolder fails if the path exists and is not a folder.
func checkIsFolder(ctx context.Context, path string) error {
	info, err := storage.Stat(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && info.Kind != storage.Folder {
		return fmt.Errorf("%s: this is not a folder; choose another --output", path)
	}
	return err
}

// listOutput lists a folder. It leaves out the run's id, which belongs to the folder's lock and not to a job.
func listOutput(ctx context.Context, folder string) ([]string, error) {
	if err := checkIsFolder(ctx, folder); err != nil {
		return nil, err
	}
	names, err := storage.List(ctx, folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	// The workers of a command that was killed may still be writing. A listing takes time,
	// so it can miss a record and have the shard that followed. A second look has the record.
	if err == nil && slices.Contains(names, layout.BegunName) {
		var hidden []string
		hidden, err = storage.ListPrefix(ctx, folder, ".")
		names = slices.Compact(slices.Sorted(slices.Values(append(names, hidden...))))
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == layout.RunName }), err
}

// takeInventory reads a folder, and changes nothing. A manifest.json that cannot be read is an error, since it may be another program's.
func takeInventory(ctx context.Context, folder string) (f *inventory, err error) {
	f = &inventory{path: folder, ours: map[string]bool{}, inner: map[string]*inventory{}}
	if f.names, err = listOutput(ctx, folder); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{f.readManifests, f.readRecords, f.readFileRecords, f.findInnerFolders} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	for _, m := range []*manifest.Manifest{f.finished, f.replaced} {
		f.prove(folderFiles(m)...)
	}
	for _, name := range f.names {
		target, isTemporary := commit.Unfinished(name)
		if isTemporary && layout.IsJobFile(target) || f.isWorkFile(name) {
			f.prove(name)
		}
	}
	return f, nil
}

// prove marks files as written by a job, which allows them to be removed.
func (f *inventory) prove(names ...string) {
	for _, name := range names {
		f.ours[name] = true
	}
}

func (f *inventory) readManifests(ctx context.Context) (err error) {
	if f.has(layout.ManifestName) {
		if f.finished, err = manifest.Read(ctx, f.path); err != nil {
			return err
		}
		f.prove(layout.ManifestName)
	}
	for name, m := range map[string]**manifest.Manifest{layout.BegunName: &f.begun, layout.ReplacedName: &f.replaced} {
		if !f.has(name) {
			continue
		}
		if *m, err = manifest.ReadFile(ctx, f.join(name)); err == nil {
			f.prove(name)
		} else if !errors.Is(err, manifest.ErrNotManifest) && !errors.Is(err, manifest.ErrDamaged) {
			return err
		}
	}
	if f.finished != nil {
		f.replaced = nil // the removal never started
	}
	return nil
}

// readRecords proves each shard by its record, which is committed before any of the shard's files.
func (f *inventory) readRecords(ctx context.Context) error {
	names := slices.DeleteFunc(slices.Clone(f.names), func(name string) bool { return !layout.RecordPattern.MatchString(name) })
	next := 0
	for stored, err := range shard.ReadRecords(ctx, f.path, names) {
		name := names[next]
		next++
		switch r := stored.ShardRecord; {
		case err == nil && shard.RecordName(r) == name:
			f.records = append(f.records, r)
			f.prove(name)
			f.prove(shardFiles(r.Shard)...)
		case err != nil && !errors.Is(err, layout.ErrBadRecord):
			return err
		case f.begun != nil:
			// The record is damaged or has another version. Its name still says which shard the job was writing.
			f.prove(name)
			f.prove(namesForShard(f.begun.Settings, name[1:])...)
		}
	}
	return nil
}

// readFileRecords proves the codebook, the vocabulary and the lists of skips and drops, which no manifest lists until the job is finished.
func (f *inventory) readFileRecords(ctx context.Context) error {
	for _, name := range layout.RecordedNames {
		if !f.has(layout.FileRecordName(name)) {
			continue
		}
		matches, err := layout.IsRecorded(ctx, f.path, name)
		if errors.Is(err, layout.ErrBadRecord) {
			continue
		} else if err != nil {
			return err
		}
		f.prove(layout.FileRecordName(name))
		f.ours[name] = matches
	}
	// A shard is written only after the codebook and the vocabulary that it needs.
	if m := f.begun; m != nil && slices.ContainsFunc(f.names, layout.RecordPattern.MatchString) {
		if formatOf(m.Settings).NeedsCodebook {
			f.prove(layout.CodebookName)
		}
		if m.Options[layout.TokenRowsOption] != nil && m.Options["vectors"] == nil {
			f.prove(layout.VocabularyName)
		}
	}
	return nil
}

// isWorkFile reports whether the job that is under way writes a work file of this name.
// Such a file is its own, since the job would not have begun if one had been there.
func (f *inventory) isWorkFile(name string) bool {
	switch {
	case layout.DealtPattern.MatchString(name):
		return slices.ContainsFunc(f.manifests(), shuffles)
	case f.begun == nil:
		return false
	case layout.CountsPattern.MatchString(name):
		return true
	case layout.IsDedupFile(name):
		return f.begun.Options[layout.DedupOption] != nil
	case name == layout.FoundLabelsName:
		return hasAnyOption(f.begun, "cats-key", "cats-columns", "cats-from-folder")
	default:
		return layout.SpoolPattern.MatchString(name) && slices.ContainsFunc(f.begun.Inputs, manifest.Input.IsStream)
	}
}

func hasAnyOption(m *manifest.Manifest, options ...string) bool {
	return slices.ContainsFunc(options, func(option string) bool { return m.Options[option] != nil })
}

// findInnerFolders adds the inventories of the folders that a job here makes, unless they now hold another job.
func (f *inventory) findInnerFolders(ctx context.Context) error {
	for _, name := range append([]string{layout.Unshuffled}, manifest.PartNames()...) {
		makers := slices.DeleteFunc(f.manifests(), func(m *manifest.Manifest) bool { return !makesFolder(m, name) })
		if len(makers) == 0 || !f.has(name) {
			continue
		}
		info, err := storage.Stat(ctx, f.join(name))
		if errors.Is(err, fs.ErrNotExist) || err == nil && info.Kind != storage.Folder {
			continue
		} else if err != nil {
			return err
		}
		inner, err := takeInventory(ctx, f.join(name))
		if err != nil {
			return err
		}
		isAnotherJob := func(m *manifest.Manifest) bool {
			return !slices.ContainsFunc(makers, func(outer *manifest.Manifest) bool { return isInnerOf(m, outer, name) })
		}
		if !slices.ContainsFunc(inner.manifests(), isAnotherJob) {
			f.inner[name] = inner
		}
	}
	return nil
}

// foreign returns the paths of the files that have our names and are not proved to be ours. They would be
// replaced, or taken for a part of the output. The inner folders count too, if they are among those given.
func (f *inventory) foreign(innerNames ...string) (paths []string) {
	for _, name := range f.names {
		switch inner := f.inner[name]; {
		case inner != nil && slices.Contains(innerNames, name):
			paths = append(paths, inner.foreign(layout.Unshuffled)...)
		case inner == nil && name == layout.Unshuffled, layout.IsJobFile(name) && !f.ours[name]:
			paths = append(paths, f.join(name))
		}
	}
	return paths
}

// holdsShards reports whether the folder or an inner one has a shard.
func (f *inventory) holdsShards() bool {
	for _, inner := range f.inner {
		if inner.holdsShards() {
			return true
		}
	}
	return slices.ContainsFunc(f.names, layout.IsShard)
}

// folderFiles returns the files that a finished job has in its own folder, besides the manifest.
func folderFiles(m *manifest.Manifest) (names []string) {
	if m == nil {
		return nil
	}
	if read.HasCodebook(m) {
		names = append(names, layout.CodebookName)
	}
	if m.Vocabulary != nil {
		names = append(names, layout.VocabularyName)
	}
	for _, file := range m.Signatures {
		names = append(names, file.Name)
	}
	for _, l := range lists {
		if l.Lines(m) > 0 {
			names = append(names, l.Name)
		}
	}
	for _, shard := range m.Shards {
		names = append(names, shardFiles(shard)...)
	}
	return names
}

func shardFiles(s manifest.Shard) (names []string) {
	for _, file := range s.AllFiles() {
		if layout.IsShard(file.Name) || layout.BesidePattern.MatchString(file.Name) {
			names = append(names, file.Name)
		}
	}
	return names
}

// namesForShard returns the names that the job would give to a shard and its files, given any name with the shard's stem.
func namesForShard(s manifest.Settings, name string) []string {
	names := []string{layout.Beside(name, formatOf(s).Extension)}
	if s.Options[layout.TokenRowsOption] != nil {
		for _, ending := range layout.VectorEndings {
			names = append(names, layout.Beside(name, ending))
		}
	}
	return names
}
