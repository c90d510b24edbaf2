package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/transforms"
)

// DefaultSettle is the default of [WatchOptions].Settle.
const DefaultSettle = 5 * time.Second

// WatchOptions describe a job whose input keeps arriving. Append is implied.
type WatchOptions struct {
	Options
	// Settle is how long a file must keep its size and time before it is taken. The default is [DefaultSettle].
	Settle time.Duration
	// OnWatching, if set, is called once all is checked, OnAppend after each append, and OnWarning for
	// what is odd about the files that are there. They are called on the goroutine of [Watch].
	OnWatching func()
	OnAppend   func(*Result)
	OnWarning  func(string)
}

// Validate reports what is wrong with the options themselves.
func (w WatchOptions) Validate() error {
	switch {
	case w.Force || w.Merge || w.Input.Limit > 0:
		return errors.New("--watch does not go with --force, --merge or --limit; leave one out")
	case slices.Contains(w.Inputs, storage.Stdin):
		return errors.New("--watch is for files that arrive in a folder, and not for standard input; name a folder or a glob")
	case w.Settle < 0:
		return fmt.Errorf("--settle is %v; give a time such as 5s", w.Settle)
	}
	return w.Options.Validate()
}

// Watch appends each file of the inputs to the folder once, when it has stood still. It holds the
// folder's lock, and returns only with an error: that of ctx, if it ends. After any stop, calling it again goes on from there.
func Watch(ctx context.Context, w WatchOptions) error {
	if err := cmp.Or(w.Validate(), checkBeam()); err != nil {
		return err
	}
	w.Append = true
	w.Settle = cmp.Or(w.Settle, DefaultSettle)
	base := newRun(w.Options)
	defer base.close()
	arrivals, err := input.NewArrivals(ctx, base.Inputs, base.Input, w.Settle)
	if err != nil {
		return err
	}
	watcher := &watcher{WatchOptions: w, base: base, arrivals: arrivals}
	if err := watcher.start(ctx); err != nil {
		return err
	}
	for {
		if err := watcher.poll(ctx); err != nil {
			return err
		}
		select {
		case <-time.After(max(w.Settle/4, 20*time.Millisecond)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

type watcher struct {
	WatchOptions
	base     *run // it has the lock, and the job with its tables and caches
	arrivals *input.Arrivals
	stored   *dataset.Manifest // nil until the folder is finished
	warned   []string
}

// start finds now what would otherwise fail only when a file comes.
func (w *watcher) start(ctx context.Context) (err error) {
	r := w.base
	r.plan = w.arrivals.EmptyPlan()
	if r.settings, err = r.loadSettings(ctx); err != nil {
		return err
	}
	if err := r.keepNewFiles(ctx); err != nil {
		return err
	}
	if err := r.chooseLabelColumns(ctx); err != nil {
		return err
	}
	w.stored = r.earlier
	if w.stored != nil {
		if language, inherited := w.stored.Options["language"]; inherited && r.settings.Options["language"] == nil {
			r.settings.Options["language"] = language // only the files can say
		}
		if _, err := r.begin(ctx); err != nil {
			return err
		}
	}
	if w.OnWatching != nil {
		w.OnWatching()
	}
	return nil
}

func (w *watcher) poll(ctx context.Context) error {
	begun, err := dataset.ReadUnfinished(ctx, w.base.Output)
	if errors.Is(err, storage.ErrStore) {
		return err // anything else that is wrong with it is for Begin to judge
	}
	plan, warnings, err := w.arrivals.Next(ctx, w.stored, begun)
	for _, warning := range warnings {
		if w.OnWarning != nil && !slices.Contains(w.warned, warning) {
			w.OnWarning(warning)
		}
	}
	w.warned = warnings
	if err == nil && plan != nil {
		err = w.store(ctx, plan)
	}
	if err != nil && !errors.Is(err, ErrStillRunning) && w.arrivals.HasChanged(ctx) {
		// Its writer had only paused. None of this append is in the manifest, so a later one takes it all.
		w.base.job.Close()
		w.base.job = transforms.NewJob(w.Workers)
		w.stored, err = dataset.ReadManifest(ctx, w.base.Output)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
	}
	return err
}

func (w *watcher) store(ctx context.Context, plan *input.Plan) error {
	r := &run{Options: w.base.Options, job: w.base.job, unlock: w.base.unlock, plan: plan, watching: true}
	result, err := r.finish(ctx)
	if err != nil {
		return err
	}
	w.stored = result.Manifest
	if w.OnAppend != nil && !result.AlreadyDone {
		w.OnAppend(result)
	}
	return nil
}
