package dataset

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/corpuspack/corpuspack/internal/storage"
)

const lockName = ".lock"

// heldLocks are those of this process, as *storage.Lock by the absolute path of the folder.
var heldLocks sync.Map

// Lock keeps other writers out of a local folder, which it makes if need be, until unlock is called or the process ends.
// If nothing is written in between, unlock leaves the disk as Lock found it.
func Lock(ctx context.Context, folder string) (unlock func(), err error) {
	if _, err := listOutput(ctx, folder); err != nil {
		return nil, err
	}
	lock, err := storage.NewLock(ctx, storage.Join(folder, lockName))
	if errors.Is(err, storage.ErrLocked) {
		return nil, fmt.Errorf("%s: another job is writing to this folder; wait for it to end, or choose another --output", folder)
	} else if err != nil {
		return nil, err
	}
	key := storage.Absolute(folder)
	heldLocks.Store(key, lock)
	return func() {
		heldLocks.CompareAndDelete(key, lock)
		lock.Release()
	}, nil
}

// adoptLock lets a job that has been accepted remove, when it ends, the lock file that a killed job has left.
func adoptLock(folder string) {
	if lock, held := heldLocks.Load(storage.Absolute(folder)); held {
		lock.(*storage.Lock).Adopt()
	}
}
