package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/escape"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/layout"
)

func newInspectCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "inspect PATH",
		Short:   "Describe an output folder or a shard",
		Example: "  runpipeline inspect out\n  runpipeline inspect out --json | jq .tokens\n  runpipeline inspect out --config > job.yaml",
	}
	asJSON := command.Flags().Bool("json", false, "print the keys of a manifest")
	asConfig := command.Flags().Bool("config", false, "print the folder's job as YAML, with which --config runs it again")
	command.PreRunE = func(*cobra.Command, []string) error {
		if *asJSON && *asConfig {
			return errors.New("--json and --config are two ways to print; give one of them")
		}
		return nil
	}
	command.RunE = onDataset(func(ctx context.Context, path string, d *dataset.Dataset) error {
		if *asConfig {
			return printConfig(ctx, path, d.Manifest(), command.Root().Flags())
		}
		m, err := d.Describe(ctx)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(m)
		}
		_, err = fmt.Print(describe(ctx, path, m))
		return err
	})
	return command
}

func printJSON(value any) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err == nil {
		_, err = fmt.Printf("%s\n", escape.JSON(encoded, 0))
	}
	return err
}

func describe(ctx context.Context, path string, m *dataset.Manifest) string {
	var l listing
	l.add("format", m.Format)
	l.add("contents", fmt.Sprintf("%s, %s of text", contents(m), figure.Size(m.TextBytes)))
	l.addStored(ctx, "size", path, m)
	if len(m.Inputs) > 0 {
		l.add("input", fmt.Sprintf("%s; the first is %s", figure.Count(len(m.Inputs), "file"), m.Inputs[0].Name))
	}
	var fingerprints []string
	for _, name := range slices.Sorted(maps.Keys(m.Fingerprints)) {
		fingerprints = append(fingerprints, name+"="+m.Fingerprints[name])
	}
	if len(fingerprints) > 0 {
		l.add("fingerprints", strings.Join(fingerprints, " "))
	}
	var flags []string
	for _, name := range slices.Sorted(maps.Keys(m.Options)) {
		flags = append(flags, name+"="+layout.OptionText(m.Options, name))
	}
	if len(flags) > 0 {
		l.add("options", strings.Join(flags, " "))
	}
	return l.String()
}
