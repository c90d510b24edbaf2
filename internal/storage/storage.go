// Package storage is the only way to the files that a job reads and writes.
// Its operations are those that an object store can offer too: list, read a
// range, and commit a whole file at once.
package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/corpuspack/corpuspack/internal/commit"
	"github.com/corpuspack/corpuspack/internal/fault"
	"github.com/corpuspack/corpuspack/internal/mmap"
)

// Stdin is the path of standard input.
const Stdin = "-"

// A Kind says what a path names.
type Kind int

// The kinds of path.
const (
	Regular Kind = iota
	Folder
	Stream // standard input, a pipe or a device: it has no size, and can be read once
)

// Info describes what is at a path, after following links.
type Info struct {
	Kind     Kind
	Size     int64
	Modified time.Time
}

var scheme = regexp.MustCompile(`^[a-z][a-z0-9]+://`)

// Stat describes a path. If there is nothing there, the error is [fs.ErrNotExist].
func Stat(ctx context.Context, path string) (Info, error) {
	if path == Stdin {
		return Info{Kind: Stream}, nil
	}
	if scheme.MatchString(path) {
		return Info{}, fmt.Errorf("%s: only local paths are supported; copy the files to this machine, or mount them", path)
	}
	info, err := os.Stat(path)
	if errors.Is(err, syscall.ENOTDIR) {
		return Info{}, fmt.Errorf("%s: part of the path is a file, not a folder; check the path", path)
	}
	if err = cmp.Or(check(ctx, path), plain(path, err)); err != nil {
		return Info{}, err
	}
	return describe(info), nil
}

func describe(info fs.FileInfo) Info {
	switch {
	case info.IsDir():
		return Info{Kind: Folder}
	case info.Mode().IsRegular():
		return Info{Kind: Regular, Size: info.Size(), Modified: info.ModTime().UTC()}
	default:
		return Info{Kind: Stream}
	}
}

func check(ctx context.Context, path string) error { return plain(path, fault.Check(ctx)) }

// plain words an error as "path: cause", without the name of the system call.
func plain(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("%s: %w", path, err)
}

// Join returns the path of a name in a folder.
func Join(folder, name string) string { return filepath.Join(folder, name) }

// Identity returns one spelling for all the paths that lead to the same existing file or folder.
func Identity(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return path
}

// List returns the names in a folder, sorted.
func List(ctx context.Context, folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err = cmp.Or(check(ctx, folder), plain(folder, err)); err != nil {
		return nil, err
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, nil
}

// Glob returns the folder before a pattern's first wildcard, and the matches
// below it, with slashes. As in a shell, a wildcard does not match a leading dot.
func Glob(ctx context.Context, pattern string) (folder string, matches []string, err error) {
	folder, rest := doublestar.SplitPattern(filepath.ToSlash(pattern))
	matches, err = doublestar.Glob(os.DirFS(folder), rest, doublestar.WithFailOnIOErrors(), doublestar.WithNoHidden())
	if err != nil {
		err = fmt.Errorf("%s: %w; check the pattern, and put \\ before a bracket that stands for itself", pattern, err)
	}
	return folder, matches, errors.Join(ctx.Err(), err)
}

// A File is open for reading. Only a regular file can be read at an offset.
type File interface {
	io.ReadCloser
	io.ReaderAt
}

type stdin struct{ *os.File }

func (stdin) Close() error { return nil }

// Open opens a file, and describes it as it is now.
func Open(ctx context.Context, path string) (File, Info, error) {
	info, err := Stat(ctx, path)
	if err != nil {
		return nil, info, err
	}
	if path == Stdin {
		return stdin{os.Stdin}, info, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, info, plain(path, err)
	}
	return file, info, nil
}

// ErrChanged means that a file is no longer the one that was opened.
var ErrChanged = errors.New("the file has changed while it was being read; try again once nothing is writing to it")

// Ranges returns a reader of a regular file that holds nothing open between reads,
// so that any number of files can be at hand. Read it in large steps.
func Ranges(ctx context.Context, path string) (*io.SectionReader, error) {
	info, err := Stat(ctx, path)
	if err == nil && info.Kind != Regular {
		err = fmt.Errorf("%s: this is not a regular file", path)
	}
	return io.NewSectionReader(&ranges{ctx, path, info}, 0, info.Size), err
}

type ranges struct {
	ctx  context.Context
	path string
	info Info
}

func (r *ranges) ReadAt(p []byte, offset int64) (int, error) {
	file, now, err := Open(r.ctx, r.path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	if now.Size != r.info.Size || !now.Modified.Equal(r.info.Modified) {
		return 0, fmt.Errorf("%s: %w", r.path, ErrChanged)
	}
	return file.ReadAt(p, offset)
}

// ReadFile returns all of a file.
func ReadFile(ctx context.Context, path string) ([]byte, error) {
	file, _, err := Open(ctx, path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(file)
	return data, errors.Join(plain(path, err), file.Close())
}

// Map returns a file's bytes without reading them. They are valid until release is called.
func Map(ctx context.Context, path string) (data []byte, release func() error, err error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	data, release, err = mmap.Open(path)
	if errno, fromSystem := errors.AsType[syscall.Errno](err); fromSystem {
		err = fmt.Errorf("%s: %w", path, errno)
	}
	return data, release, err
}

// Parent returns the folder that holds a path.
func Parent(path string) string { return filepath.Dir(path) }

// Commit makes a file, and its folder, of what write writes. The file appears
// whole and durable, or not at all. Several commits of one path may run at once.
func Commit(ctx context.Context, path string, write func(io.Writer) error) error {
	return commit.File(ctx, path, write)
}

// Remove deletes a file.
func Remove(ctx context.Context, path string) error {
	if err := check(ctx, path); err != nil {
		return err
	}
	return plain(path, os.Remove(path))
}
