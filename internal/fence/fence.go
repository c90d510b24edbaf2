// Package fence keeps a run that has been cancelled or replaced from changing an output folder.
//
// The folder holds the id of the one run that may write to it. Every process of a run reads
// that id before each commit and each removal, and fails if it is not its own. To stop a run
// on machines that cannot be reached, it is therefore enough to remove or replace the id.
//
// In an object store, which has no locks, the id is also a [Lease] that keeps a second job out.
package fence

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/replace"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// ErrFenced means that the folder no longer holds the run's id.
var ErrFenced = errors.New("this run has been cancelled, or another has taken its place, so it changes nothing more; unless another job is writing here, run the same command to go on")

// A record is the content of the file with the id. docs/formats.md describes it.
type record struct {
	Format  string    `json:"format"`
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Host    string    `json:"host"`
	Process int       `json:"process"`
	Started time.Time `json:"started"`
	// Renewals changes while the holder lives. After LeaseSeconds without a change, it counts as dead.
	Renewals     int `json:"renewals"`
	LeaseSeconds int `json:"lease_seconds"`
}

const (
	recordFormat  = "corpuspack-run"
	recordVersion = 1
)

func pathIn(folder string) string { return storage.Join(folder, layout.RunName) }

// A state is what a folder's file held at one moment.
type state struct {
	storage.Snapshot
	record // zero if there is no file, or it is not one of ours
}

func read(ctx context.Context, folder string) (s state, err error) {
	s.Snapshot, err = storage.ReadSnapshot(ctx, pathIn(folder))
	if json.Unmarshal(s.Data, &s.record) != nil || s.Format != recordFormat {
		s.record = record{}
	}
	return s, err
}

// checkReplaceable fails if the file is another program's, or a later release's.
func (s state) checkReplaceable(folder string) error {
	switch {
	case !s.Exists:
		return nil
	case s.ID == "":
		return replace.Plan{Foreign: []string{pathIn(folder)}}.Check()
	case s.Version > recordVersion:
		return fmt.Errorf("%s: a later release is writing here, or has been; use that release, or remove this file once its job has ended", pathIn(folder))
	}
	return nil
}

// Guard returns a context under which files are committed and removed only while a folder holds a run's id.
func Guard(ctx context.Context, folder, id string) context.Context {
	return storage.WithGuard(ctx, func(ctx context.Context) error {
		s, err := read(ctx, folder)
		if err == nil && s.ID != id {
			return ErrFenced
		}
		return err
	})
}

// timeToWithdraw keeps a store that is failing from holding up a command that has ended.
const timeToWithdraw = 10 * time.Second

// Withdraw removes a run's id from a folder, unless another has taken its place. It works after ctx has ended.
func Withdraw(ctx context.Context, folder, id string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeToWithdraw)
	defer cancel()
	if err := replace.Remove(Guard(ctx, folder, id), pathIn(folder)); !errors.Is(err, ErrFenced) {
		return err
	}
	return nil
}
