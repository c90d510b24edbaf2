package resume

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/corpuspack/corpuspack/internal/fence"
	"github.com/corpuspack/corpuspack/internal/status"
	"github.com/corpuspack/corpuspack/internal/storage"
)

const lockName = ".lock"

// A folderLock is what [Lock] holds.
type folderLock struct {
	folder string
	file   *storage.Lock
	lease  *fence.Lease
	hasRun bool
}

// heldLocks maps the absolute path of each folder that this process has locked to its *folderLock.
var heldLocks sync.Map

// Lock keeps other writers out of a folder until unlock is called, as dataset.Lock describes.
func Lock(ctx context.Context, folder string) (unlock func(), err error) {
	if err := checkIsFolder(ctx, folder); err != nil {
		return nil, err
	}
	l := &folderLock{folder: folder}
	if l.file, err = storage.NewLock(ctx, storage.Join(folder, lockName)); errors.Is(err, storage.ErrLocked) {
		return nil, fmt.Errorf("%s: another job is writing to this folder; wait for it to end, or choose another --output", folder)
	} else if err != nil {
		return nil, err
	}
	if l.lease, err = fence.Acquire(ctx, folder); err != nil {
		l.file.Release()
		return nil, err
	}
	key := storage.Absolute(folder)
	heldLocks.Store(key, l)
	return sync.OnceFunc(func() {
		heldLocks.CompareAndDelete(key, l)
		l.release(context.WithoutCancel(ctx))
	}), nil
}

// timeToClear limits how long a failing store may hold up the removal of the workers' status files.
const timeToClear = 5 * time.Second

func (l *folderLock) release(ctx context.Context) {
	l.lease.Release(ctx) // first, so that no worker writes another status file
	limited, cancel := context.WithTimeout(ctx, timeToClear)
	defer cancel()
	if l.hasRun && !l.lease.HoldsAnother(limited) {
		_ = status.Clear(limited, l.folder) // the next run removes any that stay
	}
	l.file.Release()
}

// lockOn returns this process's lock on a folder, or nil.
func lockOn(folder string) *folderLock {
	held, _ := heldLocks.Load(storage.Absolute(folder))
	l, _ := held.(*folderLock)
	return l
}

// newRun gives a job that has been accepted a run id. Displaced means that it has replaced that of an earlier run.
func (l *folderLock) newRun(ctx context.Context) (id string, displaced bool, err error) {
	if l == nil {
		return "", false, nil
	}
	id, displaced, err = l.lease.NewRun(ctx)
	if err != nil {
		return "", false, err
	}
	l.file.Adopt()
	l.hasRun = true
	return id, displaced, nil
}

// adoptLeftovers is for a job that is found finished. It lets unlock remove the lock file and the id that a killed process has left.
// It reports false if the folder is not this process's to change, as when it can only be read.
func (l *folderLock) adoptLeftovers(ctx context.Context) bool {
	if l == nil {
		return true
	}
	if l.file.Adopt(); !l.lease.HoldsAnother(ctx) {
		return true
	}
	_, _, err := l.newRun(ctx)
	return err == nil
}

// Fence returns a context under which files are changed only while a folder holds a run's id. An empty id stops nothing.
func Fence(ctx context.Context, folder, runID string) context.Context {
	if runID == "" {
		return ctx
	}
	return fence.Guard(ctx, folder, runID)
}
