package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/pipeline"
)

// unusedOutput stands in where none is needed. Any runner's workers could see it.
const unusedOutput = "gs://unused"

type jobCommand struct {
	options                pipeline.Options
	dryRun, quiet, verbose bool
	watch                  bool
	config, filterConfig   string
	settle                 time.Duration
}

func newRootCommand() *cobra.Command {
	job := &jobCommand{options: pipeline.Options{ShardSize: dataset.DefaultShardSize}}
	root := &cobra.Command{
		Use:   "runpipeline --input PATH --output DIR [flags]",
		Short: "Clean, deduplicate and tokenize a corpus exactly as spaCy would, and store it as shards",
		Long: `The input is text, JSON, CSV, Parquet, Arrow, WET, CoNLL or earlier output, plain, compressed or in
archives. Any path may start with gs:// or s3://. The flags are listed in the order of the job's
stages. If a job stops, the same command goes on from there. It is finished when the output folder
has a manifest.json.`,
		Version: version(),
		Args:    noArguments,
		PreRunE: func(command *cobra.Command, _ []string) error {
			return job.loadConfig(command.Context(), command.Flags())
		},
		RunE:          job.run,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	stages := job.stages()
	root.Flags().SortFlags = false
	for _, s := range stages {
		root.Flags().AddFlagSet(s.flags)
	}
	addHelp(root, stages)
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(newTokenizeCommand(), newCatCommand(), newGetCommand(), newSearchCommand(), newNearestCommand(), newDroppedCommand(), newMergeCommand(), newInspectCommand(), newVerifyCommand(), newVocabCommand(), newReportCommand(), newVectorsCommand())
	addCompletion(root)
	root.PersistentPreRun = func(command *cobra.Command, _ []string) {
		unquoteForCompletion(command)
		warnOfRepeatedFlags(command)
	}
	return root
}

func version() string {
	if build, found := debug.ReadBuildInfo(); found && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

func (j *jobCommand) run(command *cobra.Command, _ []string) error {
	if len(os.Args) == 1 {
		command.SetOut(os.Stderr)
		_ = command.Help()
	} else if all, _ := command.Flags().GetBool("help-all"); all {
		return command.Help()
	}
	// What does not depend on the folder is checked before any request is made.
	bare := pipeline.Options{Inputs: j.options.Inputs, Output: cmp.Or(j.options.Output, unusedOutput), Runner: j.options.Runner, FlinkREST: j.options.FlinkREST}
	if err := cmp.Or(bare.Validate(), checkBeamFlags(command.Flags(), j.options.Runner)); err != nil {
		return err
	}
	j.options.Append = j.options.Append || j.watch
	if j.options.Append {
		if err := inheritFlags(command.Context(), command.Flags(), j.options.Output); err != nil {
			return failed(err)
		}
	}
	if err := j.loadFilterConfig(command.Context()); err != nil {
		return err
	}
	if err := j.check(command.Flags()); err != nil {
		return err
	}
	if j.dryRun {
		return failed(dryRun(command.Context(), j.options, j.watch))
	}
	howToGoOn.Store(new(j.howToResume()))
	tuneRuntime(j.options.Workers)
	startBeam(j.verbose)
	if j.options.Runner != pipeline.Direct || storage.IsRemote(j.options.Output) {
		gracePeriod.Store(int64(timeToCancel))
	}
	j.options.OnSubmit = func(id, howToCancel string) {
		j.tell("Submitted the job %s. Ctrl-C stops it. If this command is gone, then %s", id, howToCancel)
	}
	if j.watch {
		return j.watchForFiles(command.Context())
	}
	return j.runOnce(command.Context())
}

func (j *jobCommand) check(flags *pflag.FlagSet) error {
	o := j.options
	switch {
	case j.quiet && j.verbose:
		return errors.New("--quiet does not go with --verbose; leave one out")
	case flags.Changed("settle") && !j.watch:
		return errors.New("--settle is for files that keep arriving; add --watch")
	case j.watch && j.settle <= 0:
		return fmt.Errorf("--settle is %v; give a time such as 5s", j.settle)
	case j.watch:
		return pipeline.WatchOptions{Options: o, Settle: j.settle}.Validate()
	case j.dryRun && !o.Append:
		o.Output = cmp.Or(o.Output, unusedOutput)
	}
	return o.Validate()
}

func (j *jobCommand) runOnce(ctx context.Context) error {
	var bar progressBar
	j.options.OnProgress = bar.update
	j.options.OnPlan = func(plan *input.Plan) {
		warn(plan.Warnings)
		if !j.quiet && !j.verbose {
			bar.show(plan)
		}
	}
	started := time.Now()
	result, err := pipeline.Run(ctx, j.options)
	bar.hide()
	if err != nil {
		return failed(err)
	}
	if !j.quiet && j.options.Append && result.AlreadyDone {
		_, _ = fmt.Fprint(os.Stderr, describeNothingNew(j.options.Output))
	} else if !j.quiet {
		summarize(ctx, os.Stderr, j.options.Output, result, time.Since(started))
	}
	if j.verbose && len(result.Counters) > 0 {
		_, _ = fmt.Fprint(os.Stderr, describeCounters(result.Counters))
	}
	j.warnOf(result)
	return nil
}

// tell prints a line of news, unless the job is quiet.
func (j *jobCommand) tell(format string, args ...any) {
	if !j.quiet {
		_, _ = fmt.Fprintln(os.Stderr, printable(fmt.Sprintf(format, args...)))
	}
}

func (j *jobCommand) warnOf(result *pipeline.Result) {
	if j.quiet && len(result.Manifest.Dropped) > 0 {
		say(os.Stderr, "warning: %s", describeUnwrittenAttrs(result.Manifest))
	}
	if !result.AlreadyDone {
		warn(lossWarnings(newLosses(result), storage.Join(j.options.Output, dataset.SkippedName)))
	}
	warn(result.Warnings)
}

func (j *jobCommand) howToResume() string {
	switch {
	case slices.Contains(j.options.Inputs, storage.Stdin):
		return "standard input cannot be resumed, so run the command again with --force"
	case j.options.Force:
		return "run the same command without --force to go on from here"
	default:
		return "run the same command to go on from here"
	}
}
