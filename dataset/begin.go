package dataset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/replace"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A Job is what is to be written to a folder.
type Job struct {
	Settings
	// Inputs are those of its plan, as input.Plan.Inputs gives them.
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

// Begun is what a folder has of a job.
type Begun struct {
	// Finished is the manifest, if the folder has all of it.
	Finished *Manifest
	// Inputs have the splits that they must keep.
	Inputs []Input
	// Done are the shards that each split starts with, in order. Ahead are those that follow a gap.
	Done, Ahead []ShardRecord
	// HasCodebook means that the folder has the one to pack with, and HasVocabulary the one to give rows by.
	HasCodebook, HasVocabulary bool
	// Run is this attempt at the job. It is the zero value if the job is finished, or the process does not hold the folder's [Lock].
	Run Run

	resumed          bool
	ownCodebookGiven bool // the job is to pack with the codebook that is in its folder already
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
	lock := lockOn(folder)
	accepted, err := accept(ctx, folder, job)
	if err != nil {
		return nil, err
	}
	var run Run
	if accepted.begun.Finished == nil {
		var displaced bool
		if run, displaced, err = lock.newRun(ctx); err == nil && displaced {
			accepted, err = accept(ctx, folder, job) // the earlier run may have written more until now
		}
		if err != nil {
			return nil, err
		}
	}
	if accepted.begun.Finished != nil {
		if lock.adoptLeftovers(ctx) && accepted.folder.hasLeftovers() {
			clearUp(ctx, folder)
		}
		return accepted.begun, nil
	}
	accepted.begun.Run = run
	return accepted.begun, accepted.start(run.Fence(ctx), job)
}

// An acceptance is a folder that a job may write to, or that has the job finished.
type acceptance struct {
	folder *inventory
	begun  *Begun
	keep   map[string]bool // the names of the files and the inner folders that stay
}

// accept decides what [Begin] is to do, and changes nothing.
func accept(ctx context.Context, folder string, job Job) (*acceptance, error) {
	ctx = storage.TrustingListings(ctx)
	f, err := takeInventory(ctx, folder)
	if err != nil {
		return nil, err
	}
	replaces := job.Force || f.replaced != nil || job.IsPart && f.finished != nil && !f.finished.isThisPart(job)
	isFinished := f.finished != nil && !replaces
	if isFinished {
		if err := f.checkFinished(ctx, job); err != nil {
			return nil, err
		}
	}
	if isFinished && (!job.Append || len(job.Inputs) == 0) {
		return &acceptance{folder: f, begun: &Begun{Finished: f.finished}}, nil
	}
	if job.Append && !replaces && len(job.Inputs) > 0 && job.Inputs[0].Splits[0] != f.nextSplit() {
		return nil, fmt.Errorf("%s: the new inputs do not follow those that the folder has, so another job has changed it meanwhile; run the command again", folder)
	}

	begun := &Begun{Inputs: job.Inputs}
	resumes := !replaces && f.canResume(job)
	if resumes {
		if begun, err = f.resume(ctx, job); err != nil {
			return nil, err
		}
	}
	if isFinished {
		begun.HasCodebook, begun.HasVocabulary = true, true // an append has the folder's
	} else if f.holdsGivenCodebook(job) {
		begun.HasCodebook, begun.ownCodebookGiven = true, true
	}
	keep := f.keeping(begun, isFinished)
	if err := f.checkReplaceable(ctx, job, keep); err != nil {
		return nil, err
	}
	if !replaces && !resumes && !isFinished {
		if err := f.checkUnused(job); err != nil {
			return nil, err
		}
	}
	return &acceptance{f, begun, keep}, nil
}

// nextSplit returns the number at which an append starts.
func (f *inventory) nextSplit() int {
	if f.finished == nil {
		return 0
	}
	return f.finished.NextSplit()
}

// start clears the folder, and records that the job is under way.
func (a *acceptance) start(ctx context.Context, job Job) error {
	f, begun := a.folder, a.begun
	if begun.ownCodebookGiven {
		if err := layout.RecordFile(ctx, f.path, layout.CodebookName); err != nil {
			return err
		}
	}
	if err := f.clear(ctx, a.keep); err != nil {
		return err
	}
	started := newManifest(job.Settings, begun.Inputs, nil)
	started.provisional = job.Provisional
	return started.write(ctx, f.join(layout.BegunName))
}

// canResume reports whether the job that is under way in the folder is this one.
// Nothing is lost by giving up another append, since the manifest has none of it.
func (f *inventory) canResume(job Job) bool {
	if f.begun == nil || len(job.Inputs) == 0 || f.begun.difference(job, unfinished) != "" {
		return false
	}
	return f.finished == nil || f.begun.Inputs[0].Splits[0] == f.finished.NextSplit()
}

// holdsGivenCodebook reports whether the job is to pack with the very file that it would write.
func (f *inventory) holdsGivenCodebook(job Job) bool {
	if !f.ours[layout.CodebookName] || !job.formatInfo().NeedsCodebook || job.hasParts() {
		return false
	}
	_, found := storage.FindSame(job.Reads, []string{f.join(layout.CodebookName)})
	return found
}

// checkReplaceable fails unless all that is in the job's way may be removed.
func (f *inventory) checkReplaceable(ctx context.Context, job Job, keep map[string]bool) (err error) {
	plan := replace.Plan{Ours: f.surplusPaths(keep), Strangers: f.strangers(layout.Unshuffled), Inputs: job.Reads}
	if job.hasParts() {
		if plan.Strangers, err = f.checkRoomForParts(ctx); err != nil {
			return err
		}
	}
	return plan.Check()
}

// checkFinished fails unless the folder is whole, and is the job's own or one that the job can be appended to.
func (f *inventory) checkFinished(ctx context.Context, job Job) error {
	how, remedy := finished, layout.ForceOrMove
	if job.Append {
		how = appending
		remedy = "give --append the options that the folder was made with"
	}
	if difference := f.finished.difference(job, how); strings.HasSuffix(difference, isNew) {
		return fmt.Errorf("%s: the folder holds another job: %s; pass --append to add it, or --force to start again", f.path, difference)
	} else if difference != "" {
		return fmt.Errorf("%s: the folder holds another job: %s; %s", f.path, difference, remedy)
	}
	return f.finished.checkFiles(ctx, f.path)
}

// checkUnused decides whether a job may take a folder that has no manifest, and was not begun by it.
func (f *inventory) checkUnused(job Job) error {
	isProvisional := f.begun != nil && f.begun.provisional && f.begun.difference(job, appending) == ""
	// What a file manager or git leaves in a folder does not make it used.
	visible := slices.IndexFunc(f.names, func(name string) bool { return !isHidden(name) && f.inner[name] == nil })
	hasShards := f.holdsShards()
	if job.IsPart || isProvisional || visible < 0 && !hasShards {
		return nil
	}
	difference := "nothing says which job it was"
	if f.begun != nil {
		difference = f.begun.difference(job, unfinished)
	}
	switch {
	case f.begun != nil && len(job.Inputs) < len(f.begun.Inputs) && strings.Contains(difference, "input "):
		return fmt.Errorf("%s: the folder holds part of a job that did not finish, and %s; to go on, put back what is missing, even as an empty file, or %s", f.path, difference, layout.ForceOrMove)
	case hasShards || f.ours[f.names[visible]]:
		return fmt.Errorf("%s: the folder holds part of a job that did not finish, and %s; %s", f.path, difference, layout.ForceOrMove)
	default:
		return fmt.Errorf("%s: the folder is not empty (it holds %s); choose another --output, or pass --force to write beside what is there", f.path, f.names[visible])
	}
}
