package dataset

import (
	"context"

	"github.com/corpuspack/corpuspack/internal/fence"
)

// A Run is one attempt at a job. It may change its folder, and the folders in that, for as long as
// the folder holds its id: until it is withdrawn, the folder is unlocked, or [Begin] accepts another run.
// The zero value is a run that nothing stops.
type Run struct {
	Folder, ID string
}

// Fence returns a context under which this package and the transforms change files only while the folder holds the run's id.
func (r Run) Fence(ctx context.Context) context.Context {
	if r.ID == "" {
		return ctx
	}
	return fence.Guard(ctx, r.Folder, r.ID)
}

// Withdraw removes the run's id, so that its workers fail at their next commit, wherever they are. It works after ctx has ended.
func (r Run) Withdraw(ctx context.Context) error {
	if r.ID == "" {
		return nil
	}
	return fence.Withdraw(ctx, r.Folder, r.ID)
}
