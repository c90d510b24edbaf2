package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/escape"
)

func newDroppedCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "dropped PATH",
		Short:   "List the documents that a job's steps have dropped, and why",
		Example: "  runpipeline dropped out | jq -r .reason | sort | uniq -c",
		RunE:    onDataset(printDrops),
	}
}

func printDrops(ctx context.Context, path string, d *dataset.Dataset) error {
	if d.Manifest() == nil {
		return fmt.Errorf("%s: only a job's manifest knows what was dropped, and there is none here; name the output folder", path)
	}
	out := bufio.NewWriter(os.Stdout)
	for drop, err := range d.Drops(ctx) {
		line, _ := json.Marshal(drop) // it was read from JSON
		if err == nil {
			_, err = out.Write(append(escape.JSON(line, 0), '\n'))
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			_ = out.Flush()
			return err
		}
	}
	return out.Flush()
}
