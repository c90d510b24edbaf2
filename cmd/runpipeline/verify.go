package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/figure"
)

func newVerifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "verify PATH",
		Short:   "Read all of an output folder or a shard, and report any damage",
		Example: "  runpipeline verify out",
		RunE: onDataset(func(ctx context.Context, path string, d *dataset.Dataset) error {
			if faults := d.Verify(ctx); len(faults) > 0 {
				for _, fault := range faults[:len(faults)-1] {
					say(os.Stderr, "%v", fault)
				}
				return faults[len(faults)-1]
			}
			m, err := d.Describe(ctx)
			if err != nil {
				return err
			}
			files := figure.Count(len(m.Shards), "shard")
			if m.Parts != nil {
				files = dataset.Train + " and " + dataset.Dev
			}
			_, err = fmt.Printf("%s is intact: %s in %s\n", printable(path), contents(m), files)
			return err
		}),
	}
}
