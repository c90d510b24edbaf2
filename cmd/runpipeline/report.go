package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/corpuspack/corpuspack/cmd/runpipeline/internal/report"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/replace"
)

const defaultSamples, mostSamples = 6, 1000

type reportCommand struct {
	output  string
	samples int
	workers positive
	force   bool
}

func newReportCommand() *cobra.Command {
	c := &reportCommand{}
	command := &cobra.Command{
		Use:   "report PATH --output FILE.html",
		Short: "Describe an output folder as one HTML page, with charts and sample documents",
		Example: `  runpipeline report out --output report.html
  runpipeline report out --samples 0 --output report.html`,
		PreRunE: func(*cobra.Command, []string) error { return c.check() },
		RunE:    onDataset(c.run),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&c.output, "output", "", "the `FILE` for the page, whose name ends in .html")
	flags.IntVar(&c.samples, "samples", defaultSamples, "show the start of `N` documents, drawn at random")
	flags.Var(&c.workers, "workers", "use `N` cores (default: all)")
	flags.BoolVar(&c.force, "force", false, "replace the file at --output")
	return command
}

func (c *reportCommand) check() error {
	if c.output == "" {
		return errors.New("name the page with --output, as in --output report.html")
	}
	if ending := strings.ToLower(filepath.Ext(c.output)); ending != ".html" && ending != ".htm" {
		return fmt.Errorf("--output %s: the page's name has to end in .html", c.output)
	}
	if c.samples < 0 || c.samples > mostSamples {
		return fmt.Errorf("--samples is from 0 to %d", mostSamples)
	}
	return nil
}

func (c *reportCommand) run(ctx context.Context, path string, d *dataset.Dataset) error {
	// This comes before the reading, which can take minutes.
	if err := replace.CheckFile(ctx, c.output, d.Paths(), c.force); err != nil {
		return err
	}
	tuneRuntime(int(c.workers))
	page, err := report.New(ctx, path, d, c.samples)
	if err != nil {
		return err
	}
	if err := replace.File(ctx, c.output, page.Write); err != nil {
		return err
	}
	_, err = fmt.Fprintf(os.Stderr, "Wrote a report on %s to %s\n", contents(page.Manifest), printable(c.output))
	return err
}
