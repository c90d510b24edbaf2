package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/corpuspack/corpuspack/internal/fault"
)

// ErrLocked means that another process holds the lock.
var ErrLocked = errors.New("it is locked")

// A Lock is a file that is held against other callers, until it is released or the process ends.
type Lock struct {
	file        *flock.Flock // nil if nothing is held
	ownsFile    bool
	madeFolders []string // the deepest first
}

// NewLock makes a file and its folder, if need be, and holds the file.
// Where nothing can be written or locked, and in an object store, it holds nothing, and succeeds.
func NewLock(ctx context.Context, path string) (*Lock, error) {
	l := &Lock{}
	if IsRemote(path) {
		return l, nil
	}
	for folder := filepath.Dir(path); isMissing(folder) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		l.madeFolders = append(l.madeFolders, folder)
	}
	for l.file == nil {
		switch err := l.try(ctx, path); {
		case errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, errors.ErrUnsupported):
			return l, nil
		case errors.Is(err, ErrLocked):
			return nil, err
		case err != nil:
			l.Release()
			return nil, withPath(filepath.Dir(path), err)
		}
	}
	return l, nil
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// try locks the file and sets l.file. It leaves that nil if the last holder has just removed the file, so that the caller tries again.
func (l *Lock) try(ctx context.Context, path string) error {
	if err := fault.Check(ctx); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	l.ownsFile = isMissing(path)
	file := flock.New(path, flock.SetPermissions(0o666))
	if locked, err := file.TryLock(); err != nil {
		return err
	} else if !locked {
		return ErrLocked
	}
	// Some systems cannot describe the held file, and the lock holds all the same.
	held, heldErr := file.Stat()
	if named, err := os.Stat(path); heldErr != nil || err == nil && os.SameFile(held, named) {
		l.file = file
		return nil //nolint:nilerr // as said above
	}
	return file.Close()
}

// Adopt lets [Lock.Release] remove a file that was there before, if it is empty, as a killed holder leaves it.
func (l *Lock) Adopt() {
	if l.file == nil {
		return
	}
	if info, err := os.Lstat(l.file.Path()); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		l.ownsFile = true
	}
}

// Release ends the lock. It removes the file and the folders that were made for it, unless those are now in use.
func (l *Lock) Release() {
	if l.file != nil {
		if l.ownsFile {
			_ = os.Remove(l.file.Path())
		}
		_ = l.file.Close()
		if l.ownsFile && runtime.GOOS == "windows" {
			_ = os.Remove(l.file.Path()) // Windows removes no file that anyone has open, so this cannot take the next holder's
		}
	}
	for _, folder := range l.madeFolders {
		RemoveIfEmpty(folder)
	}
	*l = Lock{}
}

// RemoveIfEmpty removes a local folder that has nothing in it. A link to one stays.
func RemoveIfEmpty(folder string) {
	if !IsRemote(folder) {
		_ = syscall.Rmdir(folder)
	}
}
