package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// Arrivals follows inputs in which files keep arriving. It remembers only those that are not stored yet.
type Arrivals struct {
	inputs  []string
	options Options
	settle  time.Duration

	waiting map[string]*arrival // by path
	offered []File              // in the last plan
}

type arrival struct {
	File
	since time.Time // when it was first seen with this size and time

	examined, cutShort, hasText bool
}

// NewArrivals takes inputs as [NewPlan] does. They may be empty, but a local one that is not a glob must be there.
func NewArrivals(ctx context.Context, inputs []string, options Options, settle time.Duration) (*Arrivals, error) {
	if err := check(inputs, options); err != nil {
		return nil, err
	}
	for _, input := range inputs {
		info, err := storage.Stat(ctx, input)
		if errors.Is(err, fs.ErrNotExist) && (isGlob(input) || storage.IsRemote(input)) {
			continue
		} else if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w; check the path, or make the folder first", err)
		} else if err != nil {
			return nil, err
		} else if info.Kind == storage.Stream {
			return nil, fmt.Errorf("%s: a pipe cannot be watched; name a folder or a glob", input)
		}
	}
	return &Arrivals{inputs: inputs, options: options.withDefaults(), settle: settle}, nil
}

// EmptyPlan returns a plan without files, with the same options as the plans of [Arrivals.Next].
func (a *Arrivals) EmptyPlan() *Plan { return &Plan{Options: a.options} }

// unfinishedName matches what downloaders and copiers call a file that they will rename.
var unfinishedName = regexp.MustCompile(`(?i)(\.(tmp|temp|part|partial|filepart|crdownload|download|inprogress)|_\.gstmp)(/|$)`)

// isNamedUnfinished matches unfinishedName against the part of a file's path that is below the input.
func (a *Arrivals) isNamedUnfinished(file File) bool {
	below := file.Name
	for _, input := range a.inputs {
		if rest, found := strings.CutPrefix(storage.Absolute(file.Path), storage.Absolute(input)); found && rest != "" {
			below = filepath.ToSlash(rest)
		}
	}
	return unfinishedName.MatchString(below)
}

// Next looks at the inputs once. It returns a plan of the files that a folder lacks and that are ready, or nil if there are none.
// A file is ready once calls of Next have found it unchanged for the settling time, unless it is empty or visibly cut short.
//
// stored is the folder's manifest, and begun that of a job that is unfinished there. Either may be nil.
func (a *Arrivals) Next(ctx context.Context, stored, begun *dataset.Manifest) (plan *Plan, warnings []string, err error) {
	a.offered = nil
	found, err := findFiles(ctx, a.inputs, a.options.Exclude, true)
	if err != nil {
		return nil, nil, err
	}
	warnings = found.warnings()
	has := cmp.Or(stored, &dataset.Manifest{})
	if err := checkNotReplaced(has, found.uncommitted); err != nil {
		return nil, warnings, err
	}
	files, absent, changed := unstoredFiles(has, found.files)
	if changed != nil {
		return nil, warnings, fmt.Errorf("%s: the file has changed since it was stored, or another was stored as %s; move it out of the input, put only its new records in a file of a new name, and raise --settle if its writer pauses", changed, changed.Name)
	}
	ready, held, err := a.readyFiles(ctx, files, begun)
	warnings = append(warnings, held...)
	if err != nil || len(ready) == 0 {
		return nil, warnings, err
	} else if err := checkNotMoved(ready, absent); err != nil {
		return nil, warnings, err
	}
	if stored == nil && !slices.ContainsFunc(ready, func(f File) bool { return a.waiting[f.Path].hasText }) {
		return nil, append(warnings, fmt.Sprintf("%s gives no document with any text, so it waits for a file that does; --dry-run shows why", ready[0])), nil
	}
	a.offered = resumable(ready, begun)
	plan = &Plan{Options: a.options, ReachesExcluded: found.reachesExcluded}
	return plan, warnings, plan.addFiles(ctx, a.offered)
}

// checkNotMoved keeps a stored file that has been renamed from being stored again.
func checkNotMoved(files []File, absent map[stamp][]string) error {
	gone := map[version]string{}
	for key, names := range absent {
		if len(names) > 0 && key.bytes > 0 {
			gone[key.version] = names[0]
		}
	}
	for _, file := range files {
		if name, found := gone[file.version()]; found {
			return fmt.Errorf("%s: this has the size and time of %s, which is stored and has gone; if it is that file, move it out of the input, and if it is new, touch it", file, name)
		}
	}
	return nil
}

// readyFiles returns the files that are ready, and a warning for each that has settled but must still wait.
func (a *Arrivals) readyFiles(ctx context.Context, files []File, begun *dataset.Manifest) (ready []File, warnings []string, err error) {
	type namedVersion struct {
		name string
		version
	}
	accepted := map[namedVersion]bool{} // by the unfinished job, as they are
	for _, input := range cmp.Or(begun, &dataset.Manifest{}).Inputs {
		accepted[namedVersion{input.Name, versionOf(input)}] = true
	}
	before, now := a.waiting, time.Now()
	a.waiting = map[string]*arrival{}
	for _, file := range files {
		w := before[file.Path]
		if w == nil || w.version() != file.version() {
			w = &arrival{File: file, since: now}
		}
		a.waiting[file.Path] = w
		switch {
		case accepted[namedVersion{file.Name, file.version()}]:
			w.hasText = true
			ready = append(ready, file)
			continue
		case now.Sub(w.since) < a.settle || w.since.Equal(now) || file.Size == 0:
			continue
		case a.isNamedUnfinished(file):
			warnings = append(warnings, fmt.Sprintf("%s is named as unfinished, so it waits until it is renamed", file))
			continue
		case !w.examined:
			if err := w.examine(ctx, a.options); err != nil {
				a.offered = []File{file}
				return nil, warnings, err
			}
		}
		if w.cutShort {
			warnings = append(warnings, fmt.Sprintf("%s ends in the middle of its data, so it waits until it is complete; if it is, end it with a line break", file))
		} else {
			ready = append(ready, file)
		}
	}
	return ready, warnings, nil
}

// resumable returns just the files of an unfinished job if they are all ready, so that its shards are kept.
// Otherwise it returns all that are ready.
func resumable(ready []File, begun *dataset.Manifest) []File {
	if begun == nil {
		return ready
	}
	names := map[string]bool{}
	for _, input := range begun.Inputs {
		names[input.Name] = true
	}
	own := slices.DeleteFunc(slices.Clone(ready), func(f File) bool { return !names[f.Name] })
	if len(own) == len(begun.Inputs) && len(own) > 0 {
		return own
	}
	return ready
}

// HasChanged reports whether a file of the last plan has changed or gone since.
func (a *Arrivals) HasChanged(ctx context.Context) bool {
	return slices.ContainsFunc(a.offered, func(file File) bool {
		err := checkUnchanged(ctx, file)
		return errors.Is(err, errChanged) || errors.Is(err, fs.ErrNotExist)
	})
}
