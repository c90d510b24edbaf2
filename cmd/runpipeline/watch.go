package main

import (
	"context"
	"strings"
	"time"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/pipeline"
)

func (j *jobCommand) watchForFiles(ctx context.Context) error {
	stopsCleanly.Store(true)
	var started time.Time
	w := pipeline.WatchOptions{Options: j.options, Settle: j.settle}
	w.OnWarning = func(warning string) { warn([]string{warning}) }
	w.OnWatching = func() {
		j.tell("Watching %s for files that have stood still for %v. Ctrl-C stops.", strings.Join(w.Inputs, ", "), w.Settle)
	}
	w.OnPlan = func(plan *input.Plan) {
		started = time.Now()
		warn(plan.Warnings)
	}
	w.OnAppend = func(result *pipeline.Result) {
		m := result.Manifest
		files := len(result.Manifest.Inputs)
		documents := result.Manifest.Documents
		if old := result.Earlier; old != nil {
			files -= len(old.Inputs)
			documents -= old.Documents
		}
		j.tell("%s  Added %s from %s in %.2f s; %s has %s", time.Now().Format(time.DateTime), figure.Count(documents, "document"), figure.Count(files, "file"), time.Since(started).Seconds(), w.Output, contents(m))
		j.warnOf(result)
	}
	return failed(pipeline.Watch(ctx, w))
}
