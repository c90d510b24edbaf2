package main

import (
	"github.com/spf13/pflag"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/pipeline"
)

// stages returns the flags of the main job, in the order in which it uses them.
func (j *jobCommand) stages() (stages []stage) {
	next := func(title string) *pflag.FlagSet {
		flags := pflag.NewFlagSet(title, pflag.ContinueOnError)
		flags.SortFlags = false
		stages = append(stages, stage{title, flags})
		return flags
	}
	o := &j.options

	flags := next("Read")
	flags.StringArrayVar(&o.Inputs, "input", nil, "a file, a folder, a glob (** crosses folders) or - for standard input"+repeatable+"`PATH`")
	addInputFlags(flags, &o.Input)

	flags = next("Clean")
	j.addChoosingFlags(flags)
	addDedupFlags(flags, o)

	addTokenizerFlags(next("Tokenize"), o)

	flags = next("Label")
	addTrainingFlags(flags, o)
	flags.Var((*nonEmpty)(&o.Patterns), "patterns", "set entities as spaCy's EntityRuler would, from a JSON Lines `FILE` of phrases and token patterns")

	addWritingFlags(next("Write"), o)
	j.addRunningFlags(next("Run"))

	flags = next("Cluster")
	flags.StringVar(&o.Runner, "runner", pipeline.Direct, "the Beam runner's `NAME`: direct, flink, dataflow, or prism, which listens on every network interface")
	flags.StringVar(&o.FlinkREST, "flink-rest", "", "the `ADDRESS` of Flink's web interface, through which Ctrl-C cancels the job")
	addBeamFlags(flags)
	return stages
}

func addWritingFlags(flags *pflag.FlagSet, o *pipeline.Options) {
	flags.StringVar(&o.Output, "output", "", "the `DIR` for the shards and their manifest")
	flags.StringVar(&o.Format, "format", dataset.DocBin, "the `FORMAT` of the shards: "+format.OneOf(format.Names()))
	flags.Var((*nonEmpty)(&o.Attrs), "attrs", "the token attributes to write, as a `LIST` such as ORTH,LEMMA,POS (default: all that the input has)")
	flags.Var((*byteSize)(&o.ShardSize), "shard-size", "the most text in one shard")
	flags.BoolVar(&o.Merge, "merge", false, "write one shard, which is made in memory")
	flags.StringVar(&o.Codebook, "codebook", "", "pack with this `FILE` from an earlier job, instead of counting the input for a new one")
	flags.Var((*nonEmpty)(&o.Vectors.Path), "vectors", "store each document's mean word vector, from the table or spaCy model at `PATH`")
	addFallbackFlag(flags, &o.Vectors.FallbackLower)
	addMaxRowsFlag(flags, &o.Vectors.Options)
	flags.Lookup("max-rows").Usage += ", or of the vocabulary of --token-rows"
	flags.BoolVar(&o.Vectors.TokenRows, "token-rows", false, "also store each token's row, for an embedding layer: in the table, or else among the words of the lexicon or the corpus")
}

func (j *jobCommand) addRunningFlags(flags *pflag.FlagSet) {
	flags.Var((*nonEmpty)(&j.config), "config", "take the flags that are not given here from a YAML `FILE`, with a line such as \"text-key: body\" for each")
	flags.BoolVar(&j.dryRun, "dry-run", false, "show the files, their formats, the plan, the first documents and what the steps would drop, and write nothing")
	flags.BoolVar(&j.options.Force, "force", false, "replace what an earlier job wrote in the output folder")
	flags.BoolVar(&j.options.Append, "append", false, "add the inputs that a finished folder lacks, under its options")
	flags.BoolVar(&j.watch, "watch", false, "keep appending the files that arrive in the input, until Ctrl-C")
	flags.DurationVar(&j.settle, "settle", pipeline.DefaultSettle, "with --watch, the `TIME` for which a file must stand still before it is taken")
	flags.IntVar(&j.options.Workers, "workers", 0, "use `N` cores (default: all)")
	flags.BoolVar(&j.quiet, "quiet", false, "print only warnings and errors")
	flags.BoolVar(&j.verbose, "verbose", false, "also print Beam's logs")
}
