package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
)

// onDataset makes a command's function of one that needs its only argument opened.
func onDataset(run func(ctx context.Context, path string, d *dataset.Dataset) error) func(*cobra.Command, []string) error {
	return onDatasetDetail(func() document.Detail { return document.Everything }, run)
}

// onDatasetDetail is [onDataset] for a command whose flags say how much of each document it needs.
func onDatasetDetail(detail func() document.Detail, run func(ctx context.Context, path string, d *dataset.Dataset) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("name one output folder or shard")
		}
		d, err := dataset.OpenDetail(command.Context(), args[0], detail())
		if err != nil {
			return failed(err)
		}
		warn(d.Warnings())
		return failed(errors.Join(run(command.Context(), args[0], d), d.Close()))
	}
}
