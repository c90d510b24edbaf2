package replace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/corpuspack/corpuspack/internal/commit"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// CheckFile fails unless a command that reads these inputs may write the file that the user has named.
func CheckFile(ctx context.Context, path string, inputs []string, force bool) error {
	info, err := storage.Stat(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return CheckNameIsFree(ctx, path)
	} else if err != nil {
		return err
	}
	if err := (Plan{Ours: []string{path}, Inputs: inputs}).Check(); err != nil {
		return err
	}
	switch err := CheckNameIsFree(ctx, path); {
	case err != nil:
		return err
	case info.Kind != storage.Regular:
		return fmt.Errorf("%s: this is there already, and is not a regular file; choose another name", path)
	case !force:
		return fmt.Errorf("%s: this is there already; pass --force to replace it, or choose another name", path)
	}
	return nil
}

// CheckNameIsFree fails if a path is in an output folder, and has one of the names that jobs use there.
func CheckNameIsFree(ctx context.Context, path string) error {
	if !layout.IsJobFile(filepath.Base(path)) {
		return nil
	}
	inUse, err := layout.HoldsJob(ctx, storage.Parent(path))
	if inUse {
		return fmt.Errorf("%s: this name belongs to the job whose output folder it is in; choose another name", path)
	}
	return err
}

// File commits a file that [CheckFile] has allowed.
func File(ctx context.Context, path string, write func(io.Writer) error) error {
	if err := RemoveTemporaries(ctx, storage.Parent(path), filepath.Base(path)); err != nil {
		return err
	}
	return storage.Commit(ctx, path, write)
}

// RemoveTemporaries removes what killed commits of these names have left in a folder.
// The random name of a temporary file is the proof that we wrote it.
func RemoveTemporaries(ctx context.Context, folder string, targets ...string) error {
	return RemoveTemporariesFunc(ctx, folder, func(target string) bool { return slices.Contains(targets, target) })
}

// RemoveTemporariesFunc is [RemoveTemporaries] for the names that a function accepts.
func RemoveTemporariesFunc(ctx context.Context, folder string, isTarget func(string) bool) error {
	if storage.IsRemote(folder) {
		return nil // an object needs no temporary name
	}
	names, err := storage.List(ctx, folder)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil // a folder that cannot be listed may still be written
	} else if err != nil {
		return err
	}
	var paths []string
	for _, name := range names {
		if target, isTemporary := commit.Unfinished(name); isTemporary && isTarget(target) {
			paths = append(paths, storage.Join(folder, name))
		}
	}
	return Remove(ctx, paths...)
}
