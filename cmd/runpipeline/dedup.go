package main

import (
	"github.com/spf13/pflag"

	"github.com/corpuspack/corpuspack/pipeline"
)

func addDedupFlags(flags *pflag.FlagSet, o *pipeline.Options) {
	flags.StringArrayVar(&o.NotIn, "not-in", nil, "drop a document that shares 12 words in a row with any text of a test set"+repeatable+"`PATH`")
	flags.Var((*nonEmpty)(&o.NotInKey), "not-in-key", "the `KEY` or column of those texts (default: that of --text-key)")
	flags.Var((*nonEmpty)(&o.Dedup), "dedup", "keep only the earliest of each set of copies, by a `METHOD`: exact, or near for datatrove's MinHash")
	flags.Var((*positive)(&o.MinHash.Bands), "dedup-bands", "with near, compare `N` bands; more catch less similar documents (default 14)")
	flags.Var((*positive)(&o.MinHash.BandSize), "dedup-band-size", "with near, put `N` hashes in a band; more catch only closer copies (default 8)")
	flags.Var((*positive)(&o.MinHash.NGram), "dedup-ngram", "with near, compare runs of `N` words (default 5)")
}
