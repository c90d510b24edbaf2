package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/escape"
)

type droppedCommand struct {
	texts  bool
	inputs []string
}

func newDroppedCommand() *cobra.Command {
	c := &droppedCommand{}
	command := &cobra.Command{
		Use:   "dropped PATH [--texts [--input PATH ...]]",
		Short: "List the documents that a job's steps have dropped, and why",
		Example: `  runpipeline dropped out | jq -r .reason | sort | uniq -c
  runpipeline dropped out --texts --input data/crawl | head`,
		PreRunE: func(*cobra.Command, []string) error {
			if len(c.inputs) > 0 && !c.texts {
				return errors.New("--input is where the texts are found; add --texts")
			}
			return nil
		},
		RunE: onDataset(c.run),
	}
	command.Flags().BoolVar(&c.texts, "texts", false, "also print each text, which is read from the job's input again")
	command.Flags().StringArrayVar(&c.inputs, "input", nil, "with --texts, each `PATH` that the job was given (default: the same names in the current folder)")
	return command
}

// A droppedLine is a drop as it is printed.
type droppedLine struct {
	document.Drop `json:",inline"`
	Text          *string `json:"text,omitzero"`
}

func (c *droppedCommand) run(ctx context.Context, path string, d *dataset.Dataset) (err error) {
	if d.Manifest() == nil {
		return fmt.Errorf("%s: only a job's manifest knows what was dropped, and there is none here; name the output folder", path)
	}
	var texts *textFinder
	if c.texts && len(d.Manifest().Drops) > 0 {
		if texts, err = newTextFinder(ctx, path, d.Manifest(), c.inputs); err != nil {
			return err
		}
		defer texts.close()
	}
	out := bufio.NewWriter(os.Stdout)
	for drop, err := range d.Drops(ctx) {
		line := droppedLine{Drop: drop}
		line.TextHash = ""
		if err == nil && texts != nil {
			line.Text = new("")
			*line.Text, err = texts.find(drop)
		}
		if err == nil {
			encoded, _ := json.Marshal(line) // it is all valid UTF-8
			_, err = out.Write(append(escape.JSON(encoded, 0), '\n'))
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			_ = out.Flush()
			return err
		}
	}
	return out.Flush()
}
