package dataset

import (
	"context"

	"github.com/corpuspack/corpuspack/dataset/internal/resume"
	"github.com/corpuspack/corpuspack/internal/fence"
)

// A Job is what is to be written to a folder.
type Job struct {
	Settings
	// Inputs are the files in its plan, as input.Plan.Inputs gives them.
	Inputs []Input
	// Reads are the paths of all the files that the job reads. None of them is removed, even with Force.
	Reads []string
	// Force removes what the folder's manifest and records list, and leaves all other files alone.
	Force bool
	// Append adds the inputs to the folder, if it is finished. Their splits must follow its own.
	Append bool
	// Provisional means that until the job is finished, another that differs only in its inputs may take its place.
	Provisional bool
	// Entangled means that each shard depends on all the input, so none is kept if any of that has changed.
	Entangled bool
	// IsPart means that the folder lies in another job's, which has been begun. Whatever other job it holds is replaced.
	IsPart bool
}

// Begun says how much of a job its folder holds already.
type Begun struct {
	// Finished is the manifest, if the job is finished.
	Finished *Manifest
	// Inputs are the job's, with the split numbers that they must keep.
	Inputs []Input
	// Done are the shards that each split starts with, in order. Ahead are those that follow a gap.
	Done, Ahead []ShardRecord
	// HasCodebook and HasVocabulary mean that the folder has the job's codebook or vocabulary already.
	HasCodebook, HasVocabulary bool
	// Run is this attempt at the job. It is the zero value if the job is finished, or the process does not hold the folder's [Lock].
	Run Run
}

// Begin readies a folder for a job, and finds out whether it can be written.
//
// If the folder holds this same job finished, Begin returns its manifest. If it holds this job
// unfinished, it keeps the shards of the inputs that have not changed. Another job is refused,
// unless this one has Force. A file that has a name which jobs use, and that no manifest or record
// there lists, is refused even then. If Begin refuses, it has changed nothing.
//
// Under the folder's [Lock], a job that is accepted gets a new [Run], and the workers of any earlier one can change nothing more.
func Begin(ctx context.Context, folder string, job Job) (*Begun, error) {
	b, err := resume.Begin(ctx, folder, resume.Job(job))
	if b == nil {
		return nil, err
	}
	begun := &Begun{Finished: b.Finished, Inputs: b.Inputs, Done: b.Done, Ahead: b.Ahead, HasCodebook: b.HasCodebook, HasVocabulary: b.HasVocabulary}
	if b.RunID != "" {
		begun.Run = Run{folder, b.RunID}
	}
	return begun, err
}

// Lock keeps other writers out of a folder until unlock is called or the process ends. It makes a local folder if need be.
// If nothing is written in between, unlock leaves the folder as Lock found it.
//
// In an object store it takes a few seconds to refuse a folder that is in use, and half a minute to take over from a process that has died.
func Lock(ctx context.Context, folder string) (unlock func(), err error) {
	return resume.Lock(ctx, folder)
}

// Commit writes the manifest of a job whose records, in input order, cover its inputs. That marks
// the folder as finished. If it was finished already, the job's shards follow those that it had.
// In a pipeline, the transform CollectShards checks the records and calls it.
func Commit(ctx context.Context, folder string, settings Settings, inputs []Input, records []ShardRecord) error {
	return resume.Commit(ctx, folder, settings, inputs, records)
}

// CommitParts writes the manifest above [Train] and [Dev], which must be finished. That marks the folder as finished too.
// The settings must have the option "holdout", and those of each part also "part", with its name.
func CommitParts(ctx context.Context, folder string, settings Settings, inputs []Input) error {
	return resume.CommitParts(ctx, folder, settings, inputs)
}

// A Run is one attempt at a job. It may change its folder, and the folders in that, for as long as
// the folder holds its id: until it is withdrawn, the folder is unlocked, or [Begin] accepts another run.
// The zero value is a run that nothing stops.
type Run struct {
	Folder, ID string
}

// Fence returns a context under which this package and the transforms change files only while the folder holds the run's id.
func (r Run) Fence(ctx context.Context) context.Context {
	return resume.Fence(ctx, r.Folder, r.ID)
}

// Withdraw removes the run's id, so that its workers fail at their next commit, wherever they are. It works after ctx has ended.
func (r Run) Withdraw(ctx context.Context) error {
	if r.ID == "" {
		return nil
	}
	return fence.Withdraw(ctx, r.Folder, r.ID)
}
