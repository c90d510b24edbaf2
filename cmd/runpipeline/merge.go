package main

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/storage"
)

func newMergeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "merge PATH ... --output FILE|DIR",
		Short: "Join shards into one file, or into shards of a given size",
		Long: `Join shards into one file, or into shards of a given size.

A PATH is a shard or a folder of them, ours or spaCy's. The documents keep their
order, annotations and user data, and their vector files follow them.`,
		Example: `  runpipeline merge jan feb extra.spacy --output train.spacy
  runpipeline merge huge.spacy --output shards --shard-size 8MB
  runpipeline merge train.spacy --output train.pack
  runpipeline merge out --output packs --format pack`,
	}
	var o dataset.MergeOptions
	flags, shardSize := command.Flags(), byteSize(dataset.DefaultShardSize)
	flags.SortFlags = false
	flags.StringVar(&o.Output, "output", "", "a `PATH` that ends in .spacy or .pack for one file, or else a folder")
	flags.StringVar(&o.Format, "format", "", "the `FORMAT` of a folder's shards: "+format.OneOf(format.Names())+" (default: that of the first input)")
	flags.Var(&shardSize, "shard-size", "the most text in one shard of a folder")
	flags.BoolVar(&o.Force, "force", false, "replace an earlier output")
	quiet := flags.Bool("quiet", false, "print only warnings and errors")
	command.RunE = func(command *cobra.Command, paths []string) error {
		o.Inputs = paths
		if flags.Changed("shard-size") {
			o.ShardSize = int64(shardSize)
		}
		if err := o.Validate(); err != nil {
			return err
		}
		tuneRuntime(0)
		if storage.IsRemote(o.Output) {
			gracePeriod.Store(int64(timeToCancel)) // it has a lease to give up
		}
		started := time.Now()
		result, err := dataset.Merge(command.Context(), o)
		if err != nil {
			return failed(err)
		}
		if !*quiet {
			_, _ = fmt.Fprint(os.Stderr, describeMerge(o.Output, result, time.Since(started)))
		}
		warn(result.Warnings)
		return nil
	}
	return command
}

func describeMerge(output string, result *dataset.MergeResult, elapsed time.Duration) string {
	m := result.Manifest
	if result.AlreadyDone {
		return describeDone(output, m)
	}
	var in, out int64
	for _, input := range m.Inputs {
		in += input.Bytes
	}
	for _, shard := range m.Shards {
		out += shard.Bytes
	}
	l := listing{indent: "  "}
	l.add("in", fmt.Sprintf("%s in %s: %s copied, %s compressed anew", figure.Size(in), figure.Count(len(m.Inputs), "shard"), figure.Number(result.Copied), figure.Number(len(m.Inputs)-result.Copied)))
	l.add("out", fmt.Sprintf("%s in %s", figure.Size(out), figure.Count(len(m.Shards), "shard")))
	l.addAttrs(m)
	l.addVectors(m)
	l.add("time", fmt.Sprintf("%.2f s", elapsed.Seconds()))
	return fmt.Sprintf("Wrote %s to %s\n%s", contents(m), printable(output), &l)
}
