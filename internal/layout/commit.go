package layout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/corpuspack/corpuspack/internal/storage"
)

// CheckNotFinished fails if a folder has a manifest, unless an append has begun there.
func CheckNotFinished(ctx context.Context, folder string) error {
	if _, err := storage.Stat(ctx, storage.Join(folder, ManifestName)); err != nil {
		return nil //nolint:nilerr // any real fault shows in the writing
	}
	_, err := storage.Stat(ctx, storage.Join(folder, BegunName))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: the folder holds a finished job; %s", folder, ForceOrMove)
	}
	return err
}

// CommitUnfinished commits a file in a folder that is not finished.
func CommitUnfinished(ctx context.Context, folder, name string, write func(io.Writer) error) error {
	if err := CheckNotFinished(ctx, folder); err != nil {
		return err
	}
	if slices.Contains(RecordedNames, name) {
		return CommitRecorded(ctx, folder, name, write)
	}
	return storage.Commit(ctx, storage.Join(folder, name), write)
}

// Writing returns a function that writes some contents.
func Writing(contents io.WriterTo) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := contents.WriteTo(w)
		return err
	}
}

// A File is described as a manifest lists it.
type File struct {
	Name     string
	Bytes    int64
	Checksum string
}

// CommitFile commits a file, and describes it.
func CommitFile(ctx context.Context, path string, write func(io.Writer) error) (file File, err error) {
	file.Name = filepath.Base(path)
	err = storage.Commit(ctx, path, func(w io.Writer) (err error) {
		file.Bytes, file.Checksum, err = Measure(w, write)
		return err
	})
	return file, err
}
