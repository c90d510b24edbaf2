// Package storage is the only way to the files that a job reads and writes: on a
// local disk, or in an object store under gs:// or s3://. Its operations are those
// that both can offer: list, read a range, and commit a whole file at once.
package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/corpuspack/corpuspack/internal/fault"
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

// A File is open for reading. Only a regular file can be read at an offset.
type File interface {
	io.ReadCloser
	io.ReaderAt
}

// A store is the local disk or a bucket. Its methods take whole paths.
type store interface {
	stat(ctx context.Context, path string) (Info, error)
	list(ctx context.Context, folder, prefix string) ([]fs.DirEntry, error)
	open(ctx context.Context, path string) (File, Info, error)
	ranges(ctx context.Context, path string) (io.ReaderAt, Info, error)
	mapFile(ctx context.Context, path string) (data []byte, release func() error, err error)
	commit(ctx context.Context, path string, write func(io.Writer) error) error
	remove(ctx context.Context, path string) error
	snapshot(ctx context.Context, path string) (Snapshot, error)
	swap(ctx context.Context, path string, old Snapshot, data []byte) error
	files(ctx context.Context, folder string) fs.FS
}

func storeOf(path string) store {
	if IsRemote(path) {
		return buckets{}
	}
	return disk{}
}

// ErrChanged means that a file is no longer the one that was opened.
var ErrChanged = errors.New("the file has changed while it was being read; try again once nothing is writing to it")

func check(ctx context.Context, path string) error { return withPath(path, fault.Check(ctx)) }

// withPath words an error as "path: cause", without the name of the system call.
func withPath(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &Error{path, err}
}

// An Error is a fault of one file.
type Error struct {
	Path string
	Err  error
}

func (e *Error) Error() string { return e.Path + ": " + e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Stat describes a path. If there is nothing there, the error is [fs.ErrNotExist].
func Stat(ctx context.Context, path string) (Info, error) { return storeOf(path).stat(ctx, path) }

// List returns the names in a folder, sorted.
func List(ctx context.Context, folder string) ([]string, error) {
	return ListPrefix(ctx, folder, "")
}

// ListPrefix is [List] for the names that start with a prefix. An object store sends only those.
func ListPrefix(ctx context.Context, folder, prefix string) ([]string, error) {
	entries, err := storeOf(folder).list(ctx, folder, prefix)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// Open opens a file, and describes it as it is now.
func Open(ctx context.Context, path string) (File, Info, error) { return storeOf(path).open(ctx, path) }

// Ranges returns a reader of a regular file that holds nothing open between reads,
// so that a caller can keep any number of them. Read it in large steps.
func Ranges(ctx context.Context, path string) (*io.SectionReader, error) {
	file, info, err := storeOf(path).ranges(ctx, path)
	if err == nil && info.Kind != Regular {
		err = fmt.Errorf("%s: this is not a regular file", path)
	}
	return io.NewSectionReader(file, 0, info.Size), err
}

// ReadFile returns all of a file.
func ReadFile(ctx context.Context, path string) ([]byte, error) {
	file, _, err := Open(ctx, path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(file)
	if !IsRemote(path) {
		err = withPath(path, err)
	}
	return data, errors.Join(err, file.Close())
}

// Map returns a file's bytes, which are valid until release is called. They take no memory
// until they are used: a local file is not read, and an object is copied to a temporary file.
func Map(ctx context.Context, path string) (data []byte, release func() error, err error) {
	return storeOf(path).mapFile(ctx, path)
}

// Commit makes a file, and its folder, of what write writes. The file appears
// whole and durable, or not at all. Several commits of one path may run at once.
func Commit(ctx context.Context, path string, write func(io.Writer) error) error {
	return storeOf(path).commit(ctx, path, write)
}

// Remove deletes a file.
func Remove(ctx context.Context, path string) error { return storeOf(path).remove(ctx, path) }

// FS returns the files below a folder. Those that it opens can be read at an offset.
func FS(ctx context.Context, folder string) fs.FS { return storeOf(folder).files(ctx, folder) }
