package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/internal/commit"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// An inventory is what an output folder holds, and which of that its manifests and records prove to be a job's.
type inventory struct {
	path  string
	names []string // sorted

	// Each of these is nil if the folder lacks it. Replaced counts only if there is no finished one.
	finished, begun, replaced *Manifest
	records                   []ShardRecord // that can be read, in input order

	ours  map[string]bool       // the files that are proved, by name
	inner map[string]*inventory // the folders that the job has made in this one, by name
}

func (f *inventory) has(name string) bool {
	_, found := slices.BinarySearch(f.names, name)
	return found
}

func (f *inventory) join(name string) string { return storage.Join(f.path, name) }

// manifests returns those that the folder has.
func (f *inventory) manifests() []*Manifest {
	return slices.DeleteFunc([]*Manifest{f.finished, f.begun, f.replaced}, func(m *Manifest) bool { return m == nil })
}

// checkIsFolder passes a path where there is nothing yet.
func checkIsFolder(ctx context.Context, path string) error {
	info, err := storage.Stat(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && info.Kind != storage.Folder {
		return fmt.Errorf("%s: this is not a folder; choose another --output", path)
	}
	return err
}

// listOutput leaves out the run's id, which belongs to the folder's lock and not to a job.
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

// takeInventory changes nothing. A manifest.json that cannot be read is an error, since it may be another program's.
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
	for _, m := range []*Manifest{f.finished, f.replaced} {
		f.prove(m.fileNames()...)
	}
	for _, name := range f.names {
		target, isTemporary := commit.Unfinished(name)
		if isTemporary && layout.IsJobFile(target) || f.isWorkFile(name) {
			f.prove(name)
		}
	}
	return f, nil
}

func (f *inventory) prove(names ...string) {
	for _, name := range names {
		f.ours[name] = true
	}
}

func (f *inventory) readManifests(ctx context.Context) (err error) {
	if f.has(layout.ManifestName) {
		if f.finished, err = ReadManifest(ctx, f.path); err != nil {
			return err
		}
		f.prove(layout.ManifestName)
	}
	for name, m := range map[string]**Manifest{layout.BegunName: &f.begun, layout.ReplacedName: &f.replaced} {
		if !f.has(name) {
			continue
		}
		if *m, err = readManifest(ctx, f.join(name)); err == nil {
			f.prove(name)
		} else if !errors.Is(err, errNotManifest) && !errors.Is(err, errDamagedManifest) {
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
	for stored, err := range layout.ReadRecords[ShardRecord](ctx, f.path, names) {
		name := names[next]
		next++
		switch r := stored.ShardRecord; {
		case err == nil && r.name() == name:
			f.records = append(f.records, r)
			f.prove(name)
			f.prove(r.Shard.fileNames()...)
		case err != nil && !errors.Is(err, layout.ErrBadRecord):
			return err
		case f.begun != nil:
			// The record is damaged or has another version. Its name still says which shard the job was writing.
			f.prove(name)
			f.prove(f.begun.namesForShard(name[1:])...)
		}
	}
	return nil
}

// readFileRecords proves the codebook, the vocabulary and the list of skips of a job that has no manifest to list them yet.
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
		if m.formatInfo().NeedsCodebook {
			f.prove(layout.CodebookName)
		}
		if m.Options[layout.TokenRowsOption] != nil && m.Options["vectors"] == nil {
			f.prove(VocabularyName)
		}
	}
	return nil
}

// isWorkFile reports whether the job that is under way writes a hidden file of this name.
// Such a file is its own, since the job would not have begun if one had been there.
func (f *inventory) isWorkFile(name string) bool {
	switch {
	case layout.DealtPattern.MatchString(name):
		return slices.ContainsFunc(f.manifests(), (*Manifest).shuffles)
	case f.begun == nil:
		return false
	case layout.CountsPattern.MatchString(name):
		return true
	case name == layout.FoundLabelsName:
		return f.begun.Options["cats-key"] != nil
	default:
		return layout.SpoolPattern.MatchString(name) && slices.ContainsFunc(f.begun.Inputs, Input.isStream)
	}
}

// findInnerFolders takes those that a job here makes, unless they now hold another job.
func (f *inventory) findInnerFolders(ctx context.Context) error {
	for _, name := range append([]string{layout.Unshuffled}, partNames...) {
		makers := slices.DeleteFunc(f.manifests(), func(m *Manifest) bool { return !m.makesFolder(name) })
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
		isAnotherJob := func(m *Manifest) bool {
			return !slices.ContainsFunc(makers, func(outer *Manifest) bool { return m.isInnerOf(outer, name) })
		}
		if !slices.ContainsFunc(inner.manifests(), isAnotherJob) {
			f.inner[name] = inner
		}
	}
	return nil
}

// strangers returns the paths of the files that have our names and are not proved to be ours. They would be
// replaced, or taken for a part of the output. The inner folders count too, if they are among those given.
func (f *inventory) strangers(innerNames ...string) (paths []string) {
	for _, name := range f.names {
		switch inner := f.inner[name]; {
		case inner != nil && slices.Contains(innerNames, name):
			paths = append(paths, inner.strangers(layout.Unshuffled)...)
		case inner == nil && name == layout.Unshuffled, layout.IsJobFile(name) && !f.ours[name]:
			paths = append(paths, f.join(name))
		}
	}
	return paths
}

// holdsShards looks in the inner folders too.
func (f *inventory) holdsShards() bool {
	for _, inner := range f.inner {
		if inner.holdsShards() {
			return true
		}
	}
	return slices.ContainsFunc(f.names, layout.IsShard)
}

// fileNames returns the files that a finished job has in its own folder, besides the manifest.
func (m *Manifest) fileNames() (names []string) {
	if m == nil {
		return nil
	}
	if m.hasCodebook() {
		names = append(names, layout.CodebookName)
	}
	if m.Vocabulary != nil {
		names = append(names, VocabularyName)
	}
	for _, l := range lists {
		if l.inFolder(m) > 0 {
			names = append(names, l.name)
		}
	}
	for _, shard := range m.Shards {
		names = append(names, shard.fileNames()...)
	}
	return names
}

func (s Shard) fileNames() (names []string) {
	for _, file := range s.allFiles() {
		if layout.IsShard(file.Name) || layout.BesidePattern.MatchString(file.Name) {
			names = append(names, file.Name)
		}
	}
	return names
}

// namesForShard returns the names that the job would give to a shard and its files, given any name with the shard's stem.
func (s Settings) namesForShard(name string) []string {
	names := []string{layout.Beside(name, s.formatInfo().Extension)}
	if s.Options[layout.TokenRowsOption] != nil {
		for _, ending := range layout.VectorEndings {
			names = append(names, layout.Beside(name, ending))
		}
	}
	return names
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }
