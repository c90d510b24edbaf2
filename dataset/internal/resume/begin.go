// Package resume takes an output folder through a job: it locks the folder, decides which of its
// files the job keeps, removes the rest of an earlier job's, and at the end commits the manifest.
package resume

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/replace"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A Job has the fields of dataset.Job, which describes them.
type Job struct {
	manifest.Settings
	Inputs                                        []manifest.Input
	Reads                                         []string
	Force, Append, Provisional, Entangled, IsPart bool
}

// Begun has the fields of dataset.Begun, which describes them.
type Begun struct {
	Finished                   *manifest.Manifest
	Inputs                     []manifest.Input
	Done, Ahead                []manifest.ShardRecord
	HasCodebook, HasVocabulary bool
	RunID                      string

	resumed          bool
	signatures       []string // the names of the files of the search for duplicates that stay
	ownCodebookGiven bool     // the job is to pack with the codebook that is in its folder already
}

// Begin readies a folder for a job, as dataset.Begin describes.
func Begin(ctx context.Context, folder string, job Job) (*Begun, error) {
	lock := lockOn(folder)
	accepted, err := accept(ctx, folder, job)
	if err != nil {
		return nil, err
	}
	var runID string
	if accepted.begun.Finished == nil {
		var displaced bool
		if runID, displaced, err = lock.newRun(ctx); err == nil && displaced {
			accepted, err = accept(ctx, folder, job) // the earlier run may have written more until now
		}
		if err != nil {
			return nil, err
		}
	}
	if accepted.begun.Finished != nil {
		if lock.adoptLeftovers(ctx) && accepted.folder.hasLeftovers() {
			cleanUp(ctx, folder)
		}
		return accepted.begun, nil
	}
	accepted.begun.RunID = runID
	return accepted.begun, accepted.start(Fence(ctx, folder, runID), job)
}

// An acceptance is what [accept] has decided: that the job is finished, or else which files stay when it starts.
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
	isStalePart := job.IsPart && f.finished != nil && !isThisPart(f.finished, job)
	replaces := job.Force || f.replaced != nil || isStalePart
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
	keep := f.namesToKeep(begun, isFinished)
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
	started := manifest.New(job.Settings, begun.Inputs, nil)
	started.Provisional = job.Provisional
	return writeManifest(ctx, f.join(layout.BegunName), started)
}

// canResume reports whether the job that is under way in the folder is this one.
// An unfinished append of other inputs is given up. That loses nothing, since the manifest lists none of its shards.
func (f *inventory) canResume(job Job) bool {
	if f.begun == nil || len(job.Inputs) == 0 || compare(f.begun, job, unfinished) != nil {
		return false
	}
	return f.finished == nil || f.begun.Inputs[0].Splits[0] == f.finished.NextSplit()
}

// holdsGivenCodebook reports whether the codebook that the job was given is the one in its own output folder.
func (f *inventory) holdsGivenCodebook(job Job) bool {
	if !f.ours[layout.CodebookName] || !formatOf(job.Settings).NeedsCodebook || job.HasParts() {
		return false
	}
	_, found := storage.FindSame(job.Reads, []string{f.join(layout.CodebookName)})
	return found
}

// checkReplaceable fails unless all that is in the job's way may be removed.
func (f *inventory) checkReplaceable(ctx context.Context, job Job, keep map[string]bool) (err error) {
	plan := replace.Plan{Ours: f.removablePaths(keep), Foreign: f.foreign(layout.Unshuffled), Inputs: job.Reads}
	if job.HasParts() {
		if plan.Foreign, err = f.checkRoomForParts(ctx); err != nil {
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
	d := compare(f.finished, job, how)
	if d == nil {
		return cmp.Or(read.CheckFiles(ctx, f.path, f.finished), read.CheckSignatures(ctx, f.path, f.finished))
	} else if d.kind == newInput {
		remedy = "pass --append to add it, or --force to start again"
	}
	return fmt.Errorf("%s: the folder holds another job: %s; %s", f.path, d.text, remedy)
}

// checkUnused decides whether a job may take a folder that has no manifest, and was not begun by it.
func (f *inventory) checkUnused(job Job) error {
	isProvisional := f.begun != nil && f.begun.Provisional && compare(f.begun, job, appending) == nil
	// What a file manager or git leaves in a folder does not make it used.
	visible := slices.IndexFunc(f.names, func(name string) bool { return !layout.IsHidden(name) && f.inner[name] == nil })
	hasShards := f.holdsShards()
	if job.IsPart || isProvisional || visible < 0 && !hasShards {
		return nil
	}
	d := &difference{otherSettings, "nothing says which job it was"}
	if f.begun != nil {
		d = cmp.Or(compare(f.begun, job, unfinished), d)
	}
	switch {
	case d.kind == otherInputs && len(job.Inputs) < len(f.begun.Inputs):
		return fmt.Errorf("%s: the folder holds part of a job that did not finish, and %s; to go on, put back what is missing, even as an empty file, or %s", f.path, d.text, layout.ForceOrMove)
	case hasShards || f.ours[f.names[visible]]:
		return fmt.Errorf("%s: the folder holds part of a job that did not finish, and %s; %s", f.path, d.text, layout.ForceOrMove)
	default:
		return fmt.Errorf("%s: the folder is not empty (it holds %s); choose another --output, or pass --force to write beside what is there", f.path, f.names[visible])
	}
}
