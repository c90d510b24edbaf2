package fence

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/corpuspack/corpuspack/internal/storage"
)

const (
	renewalInterval = 5 * time.Second
	leaseSeconds    = 30
	// watchInterval is how often another run's id is read, to see whether it is being renewed.
	watchInterval = time.Second
)

// A Lease is one process's right to put the ids of its runs in a folder.
//
// On a disk the folder's lock gives that right, so an id that is found there is a dead process's.
// In an object store the holder rewrites its id every few seconds. Another process watches that id,
// and may replace it only once it has stood still for the whole lease. No two clocks are compared.
type Lease struct {
	folder string

	mu sync.Mutex
	// own is the record that this process has written last, if any. It is unused until a run has been given its id.
	own    record
	unused bool
	// earlierID is set if the write of own has failed. It is the id of ours that may still be in the folder.
	earlierID string
	// dead is the record that was found abandoned, if any.
	dead record

	renewing     sync.WaitGroup
	stopRenewing context.CancelFunc
}

// Acquire returns a folder's lease. For a local folder, the caller must hold the lock.
// In an object store it fails if another job is alive there, and may take the length of a lease to find out.
//
// A dead process's id stays until [Lease.NewRun], since its workers may be finishing its job,
// and a command that is then refused must not stop them.
func Acquire(ctx context.Context, folder string) (*Lease, error) {
	l := &Lease{folder: folder, stopRenewing: func() {}}
	if !storage.IsRemote(folder) {
		return l, nil
	}
	found, err := awaitEnd(ctx, folder)
	if err != nil {
		return nil, err
	}
	l.dead = found.record
	if !found.Exists {
		// Credentials that may only read are enough to find a job finished.
		if err = l.write(ctx, found); errors.Is(err, storage.ErrForbidden) {
			l.own = record{}
		} else if err != nil {
			l.Release(ctx) // an interrupted write may have worked
			return nil, err
		}
		l.unused = err == nil
	}
	renewing, stop := context.WithCancel(context.WithoutCancel(ctx))
	l.stopRenewing = stop
	l.renewing.Go(func() { l.keepRenewing(renewing) })
	return l, nil
}

// awaitEnd returns once a folder has no id, or one whose lease has run out.
func awaitEnd(ctx context.Context, folder string) (state, error) {
	first, err := read(ctx, folder)
	if err != nil || first.ID == "" {
		return first, err
	}
	if err := first.checkReplaceable(folder); err != nil {
		return first, err
	}
	started, warned := time.Now(), false
	for {
		select {
		case <-time.After(watchInterval):
		case <-ctx.Done():
			return first, ctx.Err()
		}
		silence := time.Since(started)
		switch now, err := read(ctx, folder); {
		case err != nil || now.ID == "":
			return now, err
		case now.record != first.record:
			return now, errBusy(folder, now.record)
		case silence >= time.Duration(first.LeaseSeconds)*time.Second:
			return now, nil
		case silence > renewalInterval+watchInterval && !warned:
			warned = true
			storage.Warn(fmt.Sprintf("%s: the job that was writing here (%v) shows no sign of life; this one takes over once it has been silent for %d seconds", folder, first.record, first.LeaseSeconds))
		}
	}
}

func (r record) String() string {
	return fmt.Sprintf("process %d on %.100s, since %s UTC", r.Process, r.Host, r.Started.Format(time.DateTime))
}

func errBusy(folder string, holder record) error {
	return fmt.Errorf("%s: another job is writing to this folder (%v); wait for it to end, stop it, or choose another --output", folder, holder)
}

// HoldsAnother reports whether the folder holds the id of another process, dead or alive.
func (l *Lease) HoldsAnother(ctx context.Context) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	found, _ := read(ctx, l.folder)
	return found.ID != "" && !l.owns(found)
}

// owns reports whether this process has written the id that was found.
func (l *Lease) owns(found state) bool {
	return found.ID != "" && (found.ID == l.own.ID || found.ID == l.earlierID)
}

// NewRun puts a new id in the folder, and returns it. From then on no earlier run can change the folder.
// Displaced reports whether one could until now, so that what the caller has seen of the folder may be out of date.
func (l *Lease) NewRun(ctx context.Context) (id string, displaced bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	found, err := read(ctx, l.folder)
	if err != nil {
		return "", false, err
	}
	if err := found.checkReplaceable(l.folder); err != nil {
		return "", false, err
	}
	isOwn, isRemote := l.owns(found), storage.IsRemote(l.folder)
	if isRemote && found.Exists && !isOwn && found.record != l.dead {
		return "", false, errBusy(l.folder, found.record)
	}
	if isOwn && l.unused {
		l.unused = false
		return l.own.ID, false, nil
	}
	if isOwn {
		l.earlierID = found.ID
	}
	l.unused = false
	if err = l.write(ctx, found); err == nil {
		l.earlierID = ""
	}
	// A bucket always counts as displaced. If it had no id of ours, another job may have run there since the caller looked.
	return l.own.ID, found.Exists || isRemote, err
}

// write replaces what was found with a new id.
func (l *Lease) write(ctx context.Context, found state) error {
	host, _ := os.Hostname() // it is only for messages
	l.own = record{
		Format: recordFormat, Version: recordVersion, ID: rand.Text(),
		Host: host, Process: os.Getpid(), Started: time.Now().UTC().Truncate(time.Second), LeaseSeconds: leaseSeconds,
	}
	err := l.own.swap(ctx, l.folder, found)
	if !errors.Is(err, storage.ErrConflict) {
		return err
	}
	switch winner, err := read(ctx, l.folder); {
	case err != nil || winner.ID == l.own.ID:
		return err
	case winner.ID == "":
		return fmt.Errorf("%s: another job was starting or ending here at the same moment; run the command again", l.folder)
	default:
		return errBusy(l.folder, winner.record)
	}
}

func (r record) swap(ctx context.Context, folder string, old state) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return storage.Swap(ctx, pathIn(folder), old.Snapshot, append(data, '\n'))
}

func (l *Lease) keepRenewing(ctx context.Context) {
	for {
		select {
		case <-time.After(renewalInterval):
			l.renew(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// renew does not report a failure. If it fails for a whole lease and another job takes over, the guard stops this one.
func (l *Lease) renew(ctx context.Context) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Starting afresh is quicker than the pauses of a request that has failed many times.
	ctx, cancel := context.WithTimeout(ctx, 2*renewalInterval)
	defer cancel()
	if found, err := read(ctx, l.folder); err == nil && l.owns(found) {
		found.Renewals++
		_ = found.swap(ctx, l.folder, found)
	}
}

// Release withdraws this process's id. If that fails, the id is left to the next job, as a dead process's is.
func (l *Lease) Release(ctx context.Context) {
	l.stopRenewing()
	l.renewing.Wait()
	for _, id := range []string{l.own.ID, l.earlierID} {
		if id != "" {
			_ = Withdraw(ctx, l.folder, id)
		}
	}
}
