package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

const lockName = ".lock"

// Lock keeps other writers out of a local folder, which it makes if need be, until unlock is called or the process ends.
func Lock(ctx context.Context, folder string) (unlock func(), err error) {
	if _, err := listOutput(ctx, folder); err != nil {
		return nil, err
	}
	if unlock, err = storage.Lock(ctx, storage.Join(folder, lockName)); errors.Is(err, storage.ErrLocked) {
		err = fmt.Errorf("%s: another job is writing to this folder; wait for it to end, or choose another --output", folder)
	}
	return unlock, err
}

// A Job is what is to be written to a folder.
type Job struct {
	Settings
	// Inputs are those of its plan, as input.Plan.Inputs gives them.
	Inputs []Input
	// Force removes what earlier jobs wrote, and leaves all other files alone.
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

	resumed   bool
	identical bool // the job is resumed with nothing changed, so whatever it has written is right
}

// Begin readies a folder for a job, and finds out whether it can be written.
//
// If the folder holds this same job finished, Begin returns its manifest. If it holds this
// job unfinished, it keeps the shards of the inputs that have not changed. Anything else
// in it is refused, unless the job has Force.
func Begin(ctx context.Context, folder string, job Job) (*Begun, error) {
	ctx = storage.TrustingListings(ctx)
	f, err := examine(ctx, folder)
	if err != nil {
		return nil, err
	}
	begun := &Begun{Inputs: job.Inputs}
	isUnderWay := f.begun != nil && f.begun.difference(job, unfinished) == ""
	givesWay := f.begun != nil && f.begun.provisional && f.begun.difference(job, appending) == ""
	switch {
	case job.Force || job.IsPart && f.finished != nil && !f.finished.isThisPart(job):
		f.finished = nil
	case f.finished != nil && (!job.Append || len(job.Inputs) == 0):
		return &Begun{Finished: f.finished}, f.checkFinished(ctx, job)
	case f.finished != nil:
		if err := f.checkFinished(ctx, job); err != nil {
			return nil, err
		}
		// Nothing is lost by giving up another append, since the manifest has none of it.
		if isUnderWay && f.begun.Inputs[0].Splits[0] == f.finished.NextSplit() {
			begun, err = f.resume(ctx, job)
		}
	case isUnderWay:
		begun, err = f.resume(ctx, job)
	case !job.IsPart && !givesWay:
		err = f.checkUnused(ctx, job)
	}
	if err != nil {
		return nil, err
	}
	if f.finished != nil {
		begun.HasCodebook, begun.HasVocabulary = true, true // an append has the folder's
	}
	// Without a lock, the earlier run may still be going, and about to list files that look like its leavings.
	if !begun.identical || !storage.IsRemote(folder) {
		if err := f.clear(ctx, begun); err != nil {
			return nil, err
		}
	}
	started := newManifest(job.Settings, begun.Inputs, nil)
	started.provisional = job.Provisional
	return begun, started.write(ctx, storage.Join(folder, layout.BegunName))
}

// A usedFolder is an output folder as a job finds it.
type usedFolder struct {
	path            string
	names           []string
	finished, begun *Manifest
	hadParts        bool
}

func (f *usedFolder) has(name string) bool {
	_, found := slices.BinarySearch(f.names, name)
	return found
}

func examine(ctx context.Context, folder string) (f *usedFolder, err error) {
	f = &usedFolder{path: folder}
	if f.names, err = listOutput(ctx, folder); err != nil {
		return nil, err
	}
	if f.has(layout.ManifestName) {
		// Even with force it is read, since it may be another program's.
		if f.finished, err = ReadManifest(ctx, folder); err != nil {
			return nil, err
		}
	}
	if f.has(layout.BegunName) {
		if f.begun, err = ReadUnfinished(ctx, folder); err != nil && !errors.Is(err, errBadManifest) {
			return nil, err
		}
	}
	f.hadParts = f.finished.hasParts() || f.begun.hasParts()
	return f, f.checkNamesAreOurs(ctx)
}

// checkNamesAreOurs keeps a user's own file of an ordinary name from being removed or replaced.
func (f *usedFolder) checkNamesAreOurs(ctx context.Context) error {
	var skips, packs, rows bool
	for _, m := range []*Manifest{f.finished, f.begun} {
		if m != nil {
			skips = skips || m.Skipped > 0 || m.Options[layout.OnErrorOption] != nil
			packs = packs || m.Options["format"] == Pack || m.Format == Pack
			rows = rows || m.Options[layout.TokenRowsOption] != nil && m.Options["vectors"] == nil
		}
	}
	if f.finished == nil && f.begun == nil && slices.ContainsFunc(f.names, shardName.MatchString) {
		return nil // a job was here, and nothing says what it wrote
	}
	const notOurs = "%s: no job here wrote this; move it away, or choose another --output"
	if f.has(SkippedName) && !skips {
		return fmt.Errorf(notOurs, storage.Join(f.path, SkippedName))
	}
	if f.has(VocabularyName) && !rows {
		return fmt.Errorf(notOurs, storage.Join(f.path, VocabularyName))
	}
	if f.has(layout.CodebookName) && !packs {
		if _, _, err := ReadCodebook(ctx, CodebookPath(f.path)); err != nil && ctx.Err() == nil {
			return fmt.Errorf("%s: this is not a corpuspack codebook; move it away, or choose another --output", CodebookPath(f.path))
		}
	}
	return nil
}

// checkFinished fails unless the folder is whole, and is the job's own or one that the job can be appended to.
func (f *usedFolder) checkFinished(ctx context.Context, job Job) error {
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
	if err := f.finished.checkFiles(ctx, f.path); err != nil {
		return err
	}
	if f.begun != nil && f.begun.NextSplit() <= f.finished.NextSplit() {
		clearUp(ctx, f.path) // the job was stopped after its manifest
	}
	return nil
}

// checkUnused decides whether a job may take a folder that has no manifest, and was not begun by it.
func (f *usedFolder) checkUnused(ctx context.Context, job Job) error {
	difference := "nothing says which job it was"
	if f.begun != nil {
		difference = f.begun.difference(job, unfinished)
	}
	// What a file manager or git leaves in a folder does not make it used.
	visible := slices.IndexFunc(f.names, func(name string) bool { return !isHidden(name) && !f.isInner(name) })
	switch hasShards, err := f.holdsShards(ctx); {
	case err != nil:
		return err
	case visible < 0 && !hasShards:
		return nil
	case f.begun != nil && len(job.Inputs) < len(f.begun.Inputs) && strings.Contains(difference, "input "):
		return fmt.Errorf("%s: the folder holds part of a job that did not finish, and %s; to go on, put back what is missing, even as an empty file, or %s", f.path, difference, layout.ForceOrMove)
	case hasShards || isOurs(f.names[visible]):
		return fmt.Errorf("%s: the folder holds part of a job that did not finish, and %s; %s", f.path, difference, layout.ForceOrMove)
	default:
		return fmt.Errorf("%s: the folder is not empty (it holds %s); choose another --output, or pass --force to write beside what is there", f.path, f.names[visible])
	}
}

func listOutput(ctx context.Context, folder string) ([]string, error) {
	info, err := storage.Stat(ctx, folder)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.Kind != storage.Folder:
		return nil, fmt.Errorf("%s: this is not a folder; choose another --output", folder)
	}
	return storage.List(ctx, folder)
}
