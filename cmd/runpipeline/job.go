package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// unusedOutput stands in where none is needed. Any runner's workers could see it.
const unusedOutput = "gs://unused"

type jobCommand struct {
	options                pipeline.Options
	dryRun, quiet, verbose bool
	watch                  bool
	filterConfig           string
	settle                 time.Duration
}

func newRootCommand() *cobra.Command {
	job := &jobCommand{options: pipeline.Options{ShardSize: dataset.DefaultShardSize}}
	root := &cobra.Command{
		Use:   "runpipeline --input PATH [--input PATH ...] --output DIR",
		Short: "Tokenize a corpus exactly as spaCy would, into DocBins or packs",
		Long: `Tokenize a corpus exactly as spaCy would, and write it as shards.

The input is plain text, JSON Lines, JSON, CSV, Parquet or WET, as it is, compressed
or in archives. If a job stops, the same command goes on from there.
CoNLL-U, DocBins and earlier output folders are input too, and keep their tokens
and annotations. Any path may start with gs:// or s3://.
The output folder is finished when it has a manifest.json.`,
		Example: `  # Every file under a folder
  runpipeline --input corpus --output out

  # JSON Lines whose text and id are in other fields
  runpipeline --input 'dumps/**/*.jsonl.zst' --text-key post.body --id-key url --output out

  # German, with sentences; or the rules of any spaCy model
  runpipeline --input korpus --tokenizer de --sentences --output out
  runpipeline --input corpus --tokenizer ./fr_model --output out

  # Packs: a quarter of the size, and any document can be read alone
  runpipeline --input corpus --format pack --output packed

  # With a vector for each document, as spaCy's doc.vector gives it
  runpipeline --input corpus --vectors glove.840B.300d.zip --output out

  # Labelled records, as train/ and dev/ for spacy train
  runpipeline --input labelled.jsonl --cats-key label --ents-key spans --holdout 0.1 --shuffle --output out

  # Clean web pages: the English ones that pass FineWeb's filters
  runpipeline --input crawl --classify lang=lid.176.bin --where 'lang == "en" and lang_score > 0.65' \
    --filter gopher-repetition,gopher-quality,c4,fineweb --format jsonl --output clean

  # Without near copies, or anything that overlaps a test set
  runpipeline --input crawl --dedup near --not-in test.jsonl --output out

  # A treebank, for spacy train
  runpipeline --input en_ewt-ud-train.conllu --output train

  # Look first; then go on past bad records, and add next month's files
  runpipeline --input crawl --dry-run
  runpipeline --input crawl --on-error skip --output out
  runpipeline --input crawl --append --output out

  # Keep adding the files that arrive
  runpipeline --input inbox --watch --output out

  # From and to object stores, on Dataflow
  runpipeline --input 'gs://corpus/**/*.gz' --output gs://tokens/v1 --runner dataflow \
    --project my-project --region us-central1 --staging_location gs://tokens/staging

  # Packs to DocBins, for spaCy
  runpipeline --input packed --output out

  # A document for each line, from a pipe
  cut -f2 sentences.tsv | runpipeline --input - --doc-per line --output out`,
		Version:       version(),
		Args:          noArguments,
		RunE:          job.run,
		SilenceErrors: true,
		SilenceUsage:  true,

		SuggestionsMinimumDistance: 2,
	}
	job.addFlags(root.Flags())
	root.MarkFlagsMutuallyExclusive("quiet", "verbose")
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if unknown, found := errors.AsType[*pflag.NotExistError](err); found && unknown.GetSpecifiedName() == "dry_run" {
			return errors.New("--dry_run is Beam's, and is not offline; use --dry-run")
		}
		return err
	})
	root.AddCommand(newTokenizeCommand(), newCatCommand(), newGetCommand(), newSearchCommand(), newNearestCommand(), newDroppedCommand(), newMergeCommand(), newInspectCommand(), newVerifyCommand(), newVocabCommand(), newReportCommand(), newVectorsCommand())
	addCompletion(root)
	root.PersistentPreRun = func(command *cobra.Command, _ []string) {
		unquoteForCompletion(command)
		warnOfRepeatedFlags(command)
	}
	return root
}

func (j *jobCommand) addFlags(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringArrayVar(&j.options.Inputs, "input", nil, "a file, a folder, a glob (** crosses folders) or - for standard input; repeat it for more than one `PATH`")
	flags.StringVar(&j.options.Output, "output", "", "the `DIR` for the shards and their manifest")
	addInputFlags(flags, &j.options.Input)
	addTokenizerFlags(flags, &j.options)
	j.addChoosingFlags(flags)
	addDedupFlags(flags, &j.options)
	addTrainingFlags(flags, &j.options)
	flags.Var((*nonEmpty)(&j.options.Patterns), "patterns", "set entities as spaCy's EntityRuler would, from a JSON Lines `FILE` of phrases and token patterns")
	flags.Var((*nonEmpty)(&j.options.Vectors.Path), "vectors", "store each document's mean word vector, from the table or spaCy model at `PATH`")
	addFallbackFlag(flags, &j.options.Vectors.FallbackLower)
	addMaxRowsFlag(flags, &j.options.Vectors.Options)
	flags.Lookup("max-rows").Usage += ", or of the vocabulary of --token-rows"
	flags.BoolVar(&j.options.Vectors.TokenRows, "token-rows", false, "also store each token's row, for an embedding layer: in the table, or else among the words of the lexicon or the corpus")
	flags.StringVar(&j.options.Format, "format", dataset.DocBin, "the `FORMAT` of the shards: "+format.OneOf(format.Names()))
	flags.Var((*nonEmpty)(&j.options.Attrs), "attrs", "the token attributes to write, as a `LIST` such as ORTH,LEMMA,POS (default: all that the input has)")
	flags.StringVar(&j.options.Codebook, "codebook", "", "pack with this `FILE` from an earlier job, instead of counting the input for a new one")
	flags.Var((*byteSize)(&j.options.ShardSize), "shard-size", "the most text in one shard")
	flags.BoolVar(&j.options.Merge, "merge", false, "write one shard, which is made in memory")
	flags.IntVar(&j.options.Workers, "workers", 0, "use `N` cores (default: all)")
	flags.StringVar(&j.options.Runner, "runner", pipeline.Direct, "the Beam runner's `NAME`: direct, flink, dataflow, or prism, which listens on every network interface")
	flags.BoolVar(&j.options.Force, "force", false, "replace what an earlier job wrote in the output folder")
	flags.BoolVar(&j.options.Append, "append", false, "add the inputs that a finished folder lacks, under its options")
	flags.BoolVar(&j.watch, "watch", false, "keep appending the files that arrive in the input, until Ctrl-C")
	flags.DurationVar(&j.settle, "settle", pipeline.DefaultSettle, "with --watch, the `TIME` for which a file must stand still before it is taken")
	flags.BoolVar(&j.dryRun, "dry-run", false, "show the files, their formats, the plan, the first documents and what the steps would drop, and write nothing")
	flags.BoolVar(&j.quiet, "quiet", false, "print only warnings and errors")
	flags.BoolVar(&j.verbose, "verbose", false, "also print Beam's logs")
	addBeamFlags(flags)
	flags.StringVar(&j.options.FlinkREST, "flink-rest", "", "the `ADDRESS` of Flink's web interface, through which Ctrl-C cancels the job")
}

func version() string {
	if build, found := debug.ReadBuildInfo(); found && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

func noArguments(command *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case command.Flags().Changed("input"):
		return fmt.Errorf("%q has no flag before it; give --input once for each path, and put a glob in quotes", args[0])
	case len(command.SuggestionsFor(args[0])) > 0:
		return fmt.Errorf("%q is not a command; did you mean %s?", args[0], strings.Join(command.SuggestionsFor(args[0]), " or "))
	default:
		return fmt.Errorf("%q is not a command; to run a job on it, put --input before it", args[0])
	}
}

func (j *jobCommand) run(command *cobra.Command, _ []string) error {
	if len(os.Args) == 1 {
		command.SetOut(os.Stderr)
		_ = command.Help()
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

// inheritFlags gives the flags that are not given the values that a finished folder was made with.
// Those that are paths have to be given again, since a manifest has only their names.
func inheritFlags(ctx context.Context, flags *pflag.FlagSet, folder string) error {
	m, err := dataset.ReadManifest(ctx, folder)
	if err != nil {
		return nil //nolint:nilerr // the job makes the folder, or says what is wrong with it
	}
	for name, value := range m.Options {
		text := flagText(value)
		isPath := takesPath(flags.Lookup(name)) || name == "tokenizer" && !tokenizer.IsLanguage(text)
		if isPath && !flags.Changed(name) && name != "codebook" {
			return fmt.Errorf("%s: the folder was made with --%s %s; give that again", folder, name, text)
		}
		if flags.Lookup(name) != nil && !flags.Changed(name) && !isPath && name != "merge" && name != "limit" { // the job refuses those folders
			if err := flags.Set(name, text); err != nil {
				return fmt.Errorf("%s: its manifest has an option that this build does not take: %w", folder, err)
			}
		}
	}
	return nil
}

// flagText gives an option of a manifest as its flag takes it.
func flagText(value any) string {
	switch value := value.(type) {
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case []any:
		return joinLabels(value)
	default:
		return fmt.Sprint(value)
	}
}

// takesPath reports whether there is such a flag, and its usage calls its value a FILE or a PATH.
func takesPath(flag *pflag.Flag) bool {
	return flag != nil && (strings.Contains(flag.Usage, "`FILE`") || strings.Contains(flag.Usage, "PATH`"))
}

func tuneRuntime(workers int) {
	if 0 < workers && workers < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(workers) // decompression and garbage collection count too
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50) // the heap is columns without pointers, so collecting often is cheap
	}
}

func warn(warnings []string) {
	for _, warning := range warnings {
		say(os.Stderr, "warning: %s", warning)
	}
}
