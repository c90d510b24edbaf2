package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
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
	since time.Time // it has been seen with this size and time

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

// Nothing returns a plan without files, which has the options of the others.
func (a *Arrivals) Nothing() *Plan { return &Plan{Options: a.options} }

// unfinishedName matches what downloaders and copiers call a file that they will rename.
var unfinishedName = regexp.MustCompile(`(?i)(\.(tmp|temp|part|partial|filepart|crdownload|download|inprogress|_COPYING_)|_\.gstmp)$|/_temporary/`)

// Next looks at the inputs once. It returns a plan of the files that a folder lacks and that are ready, or nil if there are none.
// A file is ready once calls of Next have found it unchanged for the settling time, unless it is empty or visibly cut short.
//
// stored is the folder's manifest, and begun that of a job that is unfinished there. Either may be nil.
func (a *Arrivals) Next(ctx context.Context, stored, begun *dataset.Manifest) (plan *Plan, warnings []string, err error) {
	a.offered = nil
	files, warnings, err := findFiles(ctx, a.inputs, a.options.Exclude, true)
	if err != nil {
		return nil, nil, err
	}
	files, changed := lackedBy(cmp.Or(stored, &dataset.Manifest{}), files)
	if changed != nil {
		return nil, warnings, fmt.Errorf("%s: the file has changed since it was stored; move it out of the input, put only its new records in a new file, and raise --settle if its writer pauses", changed)
	}
	ready, held, err := a.sortOut(ctx, files)
	warnings = append(warnings, held...)
	// A folder cannot be made of no documents.
	if err != nil || !slices.ContainsFunc(ready, func(f File) bool { return stored != nil || a.waiting[f.Path].hasText }) {
		return nil, warnings, err
	}
	a.offered = resumable(ready, begun)
	plan, err = newPlan(ctx, a.offered, a.options, nil)
	return plan, warnings, err
}

func (a *Arrivals) sortOut(ctx context.Context, files []File) (ready []File, warnings []string, err error) {
	before, now := a.waiting, time.Now()
	a.waiting = map[string]*arrival{}
	for _, file := range files {
		w := before[file.Path]
		if w == nil || w.Size != file.Size || !w.Modified.Equal(file.Modified) {
			w = &arrival{File: file, since: now}
		}
		if a.waiting[file.Path] = w; now.Sub(w.since) < a.settle || w.since.Equal(now) || file.Size == 0 {
			continue
		} else if unfinishedName.MatchString(file.Name) {
			warnings = append(warnings, fmt.Sprintf("%s is named as unfinished, so it waits until it is renamed", file))
			continue
		}
		if !w.examined {
			if err := w.examine(ctx, a.options); err != nil {
				a.offered = []File{file}
				return nil, warnings, err
			}
		}
		if w.cutShort {
			warnings = append(warnings, fmt.Sprintf("%s ends in the middle of its data, so it waits until it is complete", file))
		} else {
			ready = append(ready, file)
		}
	}
	return ready, warnings, nil
}

// resumable returns just the files of a job that was begun, if they are all ready, so that its shards are kept.
func resumable(ready []File, begun *dataset.Manifest) []File {
	if begun == nil {
		return ready
	}
	names := map[string]bool{}
	for _, input := range begun.Inputs {
		names[input.Name] = true
	}
	if own := slices.DeleteFunc(slices.Clone(ready), func(f File) bool { return !names[f.Name] }); len(own) == len(begun.Inputs) && len(own) > 0 {
		return own
	}
	return ready
}

// examine reads a local file through, without decoding more of it than it must. An object is whole, so only its start is read.
func (w *arrival) examine(ctx context.Context, o Options) error {
	strict := o
	o.SkipErrors = true
	var last *Block
	for block, err := range (Split{Options: o, Files: []File{w.File}}).Blocks(ctx) {
		if err != nil {
			return err
		}
		if last = block; !w.hasText {
			batch, _ := block.Batch() // errors are skipped
			w.hasText = batch.TextBytes() > 0 || len(batch.Account.Skips) > 0 && !strict.SkipErrors
		}
		if w.hasText && storage.IsRemote(w.Path) {
			break
		}
	}
	if w.examined = true; storage.IsRemote(w.Path) || len(last.records) == 0 {
		return nil
	}
	var err error
	w.cutShort, err = last.endsAbruptly(ctx, w.File)
	return err
}

// endsAbruptly reports whether a file's last block ends as the file would if its writer had paused: with a decoder
// that finds it cut short, or with a bad record that no line ending follows.
func (b *Block) endsAbruptly(ctx context.Context, file File) (bool, error) {
	final, start := *b, 0
	if n := len(b.records); n > 1 {
		start = b.records[n-2].end
	}
	record := b.records[len(b.records)-1]
	record.end -= start
	final.records, final.data, final.options.ReplaceInvalid = []rawRecord{record}, b.data[start:], false
	batch, _ := final.Batch() // errors are skipped
	if len(batch.Account.Skips) == 0 {
		return false, nil
	} else if skip := batch.Account.Skips[0]; skip.RestOfFile {
		return strings.Contains(skip.Cause, "cut short"), nil
	}
	if _, compressed := extension(file.Path); compressed || record.entry != nil && (record.depth > 0 || record.number > 0) {
		return false, nil // these would have been found cut short
	}
	whole, err := storage.Ranges(ctx, file.Path)
	var end [1]byte
	if err == nil {
		_, err = whole.ReadAt(end[:], file.Size-1)
	}
	return end[0] != '\n', err
}

// HasMoved reports whether a file of the last plan has changed or gone since.
func (a *Arrivals) HasMoved(ctx context.Context) bool {
	return slices.ContainsFunc(a.offered, func(file File) bool {
		err := checkUnchanged(ctx, file)
		return errors.Is(err, errChanged) || errors.Is(err, fs.ErrNotExist)
	})
}
