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

// Lock makes a file, and its folder, and holds it against other callers until unlock is called or
// the process ends. Where nothing can be written or locked, as in an object store, it holds nothing, and succeeds.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if IsRemote(path) {
		return func() {}, nil
	}
	for {
		if err = fault.Check(ctx); err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o777)
		}
		lock, locked := flock.New(path, flock.SetPermissions(0o666)), false
		if err == nil {
			locked, err = lock.TryLock()
		}
		switch {
		case errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, errors.ErrUnsupported):
			return func() {}, nil
		case err != nil:
			return nil, plain(filepath.Dir(path), err)
		case !locked:
			return nil, ErrLocked
		}
		// The last holder removes the file, perhaps after it was opened here.
		held, heldErr := lock.Stat()
		if named, err := os.Stat(path); heldErr != nil || err == nil && os.SameFile(held, named) {
			return func() { release(lock) }, nil //nolint:nilerr // some systems cannot describe the held file, and the lock holds all the same
		}
		_ = lock.Close()
	}
}

// release removes the file, though if it stays, it means nothing.
func release(lock *flock.Flock) {
	_ = os.Remove(lock.Path())
	_ = lock.Close()
	if runtime.GOOS == "windows" {
		_ = os.Remove(lock.Path()) // it removes no file that anyone has open, so this cannot take the next holder's
	}
}
