package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/pipeline/internal/cluster"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// The runners. All but the first take their settings from Beam's own flags, such as --endpoint and --project, in [flag.CommandLine].
const (
	Direct = cluster.Direct // "direct"
	// Prism, without --endpoint, starts Beam's portable runner in this process. From then on, that
	// takes jobs from anyone who can reach the machine.
	Prism    = cluster.Prism    // "prism"
	Flink    = cluster.Flink    // "flink"
	Dataflow = cluster.Dataflow // "dataflow"
)

// ErrStillRunning is in the error of a job that could be neither followed nor cancelled. The error says how to cancel it.
var ErrStillRunning = cluster.ErrStillRunning

// ServeIfWorker makes a program its own worker binary. Call it first in main: it returns at once, unless a runner has started this process.
func ServeIfWorker() { cluster.ServeIfWorker() }

// workerPaths are those that the workers open, besides those of the input and of --not-in.
func (o *Options) workerPaths() map[string]*string {
	paths := map[string]*string{"--output": &o.Output, "--vectors": &o.Vectors.Path, "--lexicon": &o.Lexicon, "--patterns": &o.Patterns}
	if !tokenizer.IsLanguage(o.Tokenizer) {
		paths["--tokenizer"] = &o.Tokenizer
	}
	o.Classify = slices.Clone(o.Classify) // so that the caller's is not changed through these
	for i := range o.Classify {
		paths["--classify "+o.Classify[i].Name] = &o.Classify[i].Model
	}
	maps.DeleteFunc(paths, func(_ string, path *string) bool { return *path == "" })
	return paths
}

var errStreamToWorkers = errors.New("standard input and pipes reach only this process; save the text to a file that the workers can see, or use --runner direct")

// checkRunner refuses what the workers could not possibly read.
func (o Options) checkRunner() error {
	if err := cmp.Or(cluster.Check(o.Runner), cluster.CheckFlinkREST(o.Runner, o.FlinkREST)); err != nil {
		return err
	}
	if slices.Contains(o.Inputs, storage.Stdin) && !o.isLocal() {
		return errStreamToWorkers
	}
	if cluster.MayShareDisks(o.Runner) {
		return nil
	}
	remedy := "use a gs:// or s3:// path"
	if o.Runner != Dataflow {
		remedy += ", or if every worker mounts it, --environment_type PROCESS"
	}
	paths := o.workerPaths()
	for name, list := range map[string][]string{"--input": o.Inputs, "--not-in": o.NotIn} {
		if i := slices.IndexFunc(list, func(path string) bool { return !storage.IsRemote(path) }); i >= 0 {
			paths[name] = &list[i]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		if !storage.IsRemote(*paths[name]) {
			return fmt.Errorf("%s %s is local, and the workers' containers cannot see it; %s", name, *paths[name], remedy)
		}
	}
	return nil
}

// isLocal reports whether the runner is this process. It can then read a stream, and holds in memory all that crosses a shuffle.
func (o Options) isLocal() bool { return o.Runner != Flink && cluster.InProcess(o.Runner) }

// anchored returns options whose paths mean the same in a worker's own working folder. The inputs
// stay as they are, since ids derive from their spelling.
func (o Options) anchored() Options {
	if !cluster.InProcess(o.Runner) {
		for _, path := range o.workerPaths() {
			*path = storage.Absolute(*path)
		}
		o.NotIn = slices.Clone(o.NotIn)
		for i, path := range o.NotIn {
			o.NotIn[i] = absoluteAsSpelled(path)
		}
	}
	return o
}

// absoluteAsSpelled returns an absolute path or glob whose files keep their names, which ids and fingerprints derive from.
// A name starts with the last folder that is spelled out, so the dot keeps the working folder out of those of "*.jsonl".
func absoluteAsSpelled(path string) string {
	if storage.IsRemote(path) || filepath.IsAbs(path) {
		return path
	}
	return storage.Absolute(".") + "/./" + path
}

// anchor makes the paths of a plan's files absolute for workers in other processes, and refuses a stream that they could not read.
func (o Options) anchor(plan *input.Plan) error {
	for _, split := range plan.Splits {
		for i := range split.Files {
			if file := &split.Files[i]; file.Stream && !o.isLocal() {
				return fmt.Errorf("%s: %w", file, errStreamToWorkers)
			} else if !cluster.InProcess(o.Runner) {
				file.Path = storage.Absolute(file.Path)
			}
		}
	}
	return nil
}
