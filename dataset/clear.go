package dataset

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/internal/commit"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// clear removes all that jobs have written, except what is finished or is kept for this one.
func (f *usedFolder) clear(ctx context.Context, begun *Begun) error {
	if !begun.resumed {
		if err := f.clearParts(ctx); err != nil {
			return err
		}
	}
	keep := map[string]bool{
		layout.BegunName:    true,
		layout.CodebookName: begun.HasCodebook,
		VocabularyName:      begun.HasVocabulary,
		layout.ManifestName: f.finished != nil,
		SkippedName:         f.finished != nil,
	}
	var shards []Shard
	if f.finished != nil {
		shards = slices.Clone(f.finished.Shards)
	}
	for _, record := range slices.Concat(begun.Done, begun.Ahead) {
		keep[record.name()] = true
		shards = append(shards, record.Shard)
	}
	for _, shard := range shards {
		for _, file := range shard.allFiles() {
			keep[file.Name] = true
		}
	}
	return removeInOrder(ctx, f.path, slices.DeleteFunc(slices.Clone(f.names), func(name string) bool { return !isOurs(name) || keep[name] }))
}

// clearParts removes the folders that earlier jobs made inside this one.
func (f *usedFolder) clearParts(ctx context.Context) error {
	for _, name := range f.names {
		if f.isInner(name) {
			if err := removeFolder(ctx, storage.Join(f.path, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeFolder removes what jobs wrote in a folder, and the folder if nothing is left.
func removeFolder(ctx context.Context, folder string) error {
	names, err := storage.List(ctx, folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if slices.Contains(names, layout.Unshuffled) {
		if err := removeFolder(ctx, storage.Join(folder, layout.Unshuffled)); err != nil {
			return err
		}
	}
	if err := removeInOrder(ctx, folder, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isOurs(name) })); err != nil {
		return err
	}
	if storage.IsRemote(folder) || slices.ContainsFunc(names, func(name string) bool { return !isOurs(name) && name != layout.Unshuffled }) {
		return nil
	}
	return storage.Remove(ctx, folder)
}

// removeInOrder removes the manifest before all that it lists, and records before their shards.
func removeInOrder(ctx context.Context, folder string, gone []string) error {
	for _, isDue := range []func(string) bool{func(name string) bool { return name == layout.ManifestName }, isHidden, isOurs} {
		if err := removeAll(ctx, folder, gone, isDue); err != nil {
			return err
		}
		gone = slices.DeleteFunc(gone, isDue)
	}
	return nil
}

func removeAll(ctx context.Context, folder string, names []string, chosen func(string) bool) error {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !chosen(name) })
	remove := func(name string) (any, error) { return nil, storage.Remove(ctx, storage.Join(folder, name)) }
	for _, err := range storage.Each(names, storage.IsRemote(folder), remove) {
		if err != nil {
			return err
		}
	}
	return nil
}

// clearUp removes the hidden files of a job that has finished. Beside a manifest they mean nothing, so it is no fault if some stay.
func clearUp(ctx context.Context, folder string) {
	ctx = context.WithoutCancel(ctx)
	names, err := storage.List(ctx, folder)
	if err == nil && slices.Contains(names, layout.Unshuffled) {
		err = removeFolder(ctx, storage.Join(folder, layout.Unshuffled))
	}
	if err == nil {
		err = removeAll(ctx, folder, names, func(name string) bool { return isHidden(name) && isOurs(name) && name != layout.BegunName })
	}
	if err == nil {
		_ = storage.Remove(ctx, storage.Join(folder, layout.BegunName)) // last, as the sign that there is more to do
	}
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

func isOurs(name string) bool {
	if target, unfinished := commit.Unfinished(name); unfinished {
		name = target
	}
	return slices.Contains([]string{layout.ManifestName, layout.BegunName, layout.CodebookName, SkippedName, VocabularyName}, name) ||
		shardName.MatchString(name) || besideName.MatchString(name) || recordName.MatchString(name) || isWorkFile(name)
}

func isWorkFile(name string) bool {
	return name == layout.FoundLabelsName || strings.HasPrefix(name, layout.SpoolPrefix) || strings.HasPrefix(name, layout.DealtPrefix)
}
