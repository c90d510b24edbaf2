package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/corpuspack/corpuspack/internal/commit"
	"github.com/corpuspack/corpuspack/internal/mmap"
)

type disk struct{}

func (disk) stat(ctx context.Context, path string) (Info, error) {
	if path == Stdin {
		return Info{Kind: Stream}, nil
	}
	info, err := os.Stat(path)
	switch err = cmp.Or(check(ctx, path), explainMissing(path, err)); {
	case err != nil:
		return Info{}, err
	case info.IsDir():
		return Info{Kind: Folder}, nil
	case info.Mode().IsRegular():
		return Info{Kind: Regular, Size: info.Size(), Modified: info.ModTime().UTC()}, nil
	default:
		return Info{Kind: Stream}, nil
	}
}

func (disk) list(ctx context.Context, folder, prefix string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(folder)
	if err = cmp.Or(check(ctx, folder), withPath(folder, err)); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !strings.HasPrefix(e.Name(), prefix) }), nil
}

type stdin struct{ *os.File }

func (stdin) Close() error { return nil }

func (d disk) open(ctx context.Context, path string) (File, Info, error) {
	info, err := d.stat(ctx, path)
	if err != nil {
		return nil, info, err
	}
	if path == Stdin {
		return stdin{os.Stdin}, info, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, info, withPath(path, err)
	}
	return file, info, nil
}

func (d disk) ranges(ctx context.Context, path string) (io.ReaderAt, Info, error) {
	info, err := d.stat(ctx, path)
	return &reopened{ctx, path, info}, info, err
}

// A reopened is a file that is opened for each read.
type reopened struct {
	ctx  context.Context
	path string
	info Info
}

func (r *reopened) ReadAt(p []byte, offset int64) (int, error) {
	file, now, err := disk{}.open(r.ctx, r.path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	if now.Size != r.info.Size || !now.Modified.Equal(r.info.Modified) {
		return 0, &Error{r.path, ErrChanged}
	}
	return file.ReadAt(p, offset)
}

func (disk) mapFile(ctx context.Context, path string) (data []byte, release func() error, err error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	data, release, err = mmap.Open(path)
	if errno, fromSystem := errors.AsType[syscall.Errno](err); fromSystem {
		err = &Error{path, errno}
	}
	return data, release, err
}

func (disk) commit(ctx context.Context, path string, write func(io.Writer) error) error {
	return commit.FileIf(ctx, path, write, func() error { return checkGuard(ctx) })
}

func (disk) remove(ctx context.Context, path string) error {
	if err := check(ctx, path); err != nil {
		return err
	}
	if err := checkGuard(ctx); err != nil {
		return &Error{path, err}
	}
	return withPath(path, os.Remove(path))
}

func (disk) files(_ context.Context, folder string) fs.FS { return os.DirFS(folder) }
