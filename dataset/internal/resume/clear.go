package resume

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/replace"
	"github.com/corpuspack/corpuspack/internal/shard"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// The keep arguments in this file hold the names of the files and the inner folders that stay.

// namesToKeep returns the names that stay when a job begins: those of a finished job that it appends to, and what it resumes.
func (f *inventory) namesToKeep(begun *Begun, appends bool) map[string]bool {
	names := []string{layout.BegunName} // it is replaced in one step
	names = append(names, begun.signatures...)
	if appends {
		names = append(append(names, layout.ManifestName), folderFiles(f.finished)...)
	}
	if begun.resumed {
		names = slices.AppendSeq(names, maps.Keys(f.inner))
	}
	for _, record := range slices.Concat(begun.Done, begun.Ahead) {
		names = append(append(names, shard.RecordName(record)), shardFiles(record.Shard)...)
	}
	if begun.HasCodebook {
		names = append(names, layout.CodebookName, layout.FileRecordName(layout.CodebookName))
	}
	if begun.HasVocabulary {
		names = append(names, layout.VocabularyName, layout.FileRecordName(layout.VocabularyName))
	}
	keep := map[string]bool{}
	for _, name := range names {
		keep[name] = true
	}
	return keep
}

// removable returns the names of the job's files that do not stay.
func (f *inventory) removable(keep map[string]bool) []string {
	return slices.DeleteFunc(slices.Clone(f.names), func(name string) bool { return !f.ours[name] || keep[name] })
}

// removablePaths returns the paths of those files, and of the files of the inner folders.
func (f *inventory) removablePaths(keep map[string]bool) (paths []string) {
	for _, name := range f.removable(keep) {
		paths = append(paths, f.join(name))
	}
	for name, inner := range f.inner {
		if !keep[name] {
			paths = append(paths, inner.removablePaths(nil)...)
		}
	}
	return paths
}

// clear removes the job's files, except those that stay. Records and manifests are removed after the files
// that they list, so that after a stop at any point, the next job can still tell that the rest are ours.
func (f *inventory) clear(ctx context.Context, keep map[string]bool) error {
	names := f.removable(keep)
	if slices.Contains(names, layout.ManifestName) {
		if err := f.withdrawManifest(ctx); err != nil {
			return err
		}
		names = append(names, layout.ReplacedName)
	}
	for _, name := range slices.Sorted(maps.Keys(f.inner)) {
		if keep[name] {
			continue
		}
		if err := f.inner[name].clear(ctx, nil); err != nil {
			return err
		}
		storage.RemoveIfEmpty(f.join(name))
	}
	var files, records, manifests []string
	for _, name := range names {
		switch {
		case name == layout.ManifestName:
		case name == layout.BegunName || name == layout.ReplacedName:
			manifests = append(manifests, f.join(name))
		case layout.IsRecord(name):
			records = append(records, f.join(name))
		default:
			files = append(files, f.join(name))
		}
	}
	for _, paths := range [][]string{files, records, manifests} {
		if err := replace.Remove(ctx, paths...); err != nil {
			return err
		}
	}
	return nil
}

// withdrawManifest gives the manifest a hidden name. The folder then no longer passes for complete, and the proof remains.
func (f *inventory) withdrawManifest(ctx context.Context) error {
	manifest, err := storage.ReadFile(ctx, f.join(layout.ManifestName))
	if err != nil {
		return err
	}
	if err := storage.Commit(ctx, f.join(layout.ReplacedName), layout.Writing(bytes.NewReader(manifest))); err != nil {
		return err
	}
	return replace.Remove(ctx, f.join(layout.ManifestName))
}

// hasLeftovers reports whether a job was stopped just after its manifest, or just before it would have withdrawn that.
func (f *inventory) hasLeftovers() bool {
	if f.begun == nil {
		return f.ours[layout.ReplacedName]
	}
	return f.begun.NextSplit() <= f.finished.NextSplit() // else an append is under way
}

// cleanUp removes what a job that has finished no longer needs. Its manifest lists none of that, so it is no fault if some stays.
func cleanUp(ctx context.Context, folder string) {
	ctx = context.WithoutCancel(ctx)
	f, err := takeInventory(ctx, folder)
	if err != nil || f.finished == nil {
		return
	}
	keep := map[string]bool{}
	for _, name := range f.names {
		keep[name] = name == layout.ManifestName || layout.DealtPattern.MatchString(name)
	}
	for _, name := range folderFiles(f.finished) {
		keep[name] = true
	}
	for _, part := range f.finished.Parts {
		keep[part.Name] = true
		if inner := f.inner[part.Name]; inner != nil && inner.begun != nil {
			cleanUp(ctx, inner.path) // it was stopped just after its own manifest
		}
	}
	_ = f.clear(ctx, keep)
}
