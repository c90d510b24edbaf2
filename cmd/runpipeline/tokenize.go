package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/export"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/tokenizer"
)

func newTokenizeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tokenize [FILE ...]",
		Short: "Print the tokens of files or standard input, as JSON Lines",
		Example: `  printf "Don't panic." | runpipeline tokenize
  runpipeline tokenize --doc-per paragraph book.txt`,
	}
	var options input.Options
	command.Flags().SortFlags = false
	addInputFlags(command.Flags(), &options)
	as := addFormFlag(command.Flags(), "tokens")
	command.RunE = func(command *cobra.Command, paths []string) error {
		if err := options.Validate(); err != nil {
			return err
		}
		if len(paths) == 0 {
			paths = []string{storage.Stdin}
		}
		return printWith(as.form(), func(w *export.Writer) error { return tokenize(command.Context(), w, paths, options) })
	}
	return command
}

func tokenize(ctx context.Context, w *export.Writer, paths []string, options input.Options) error {
	rules, err := tokenizer.Load("en")
	if err != nil {
		return err
	}
	plan, err := input.NewPlan(ctx, paths, options)
	if err != nil {
		return err
	}
	warn(plan.Warnings)
	t, textBytes := tokenizer.New(rules), 0
	for batch, err := range plan.Batches(ctx) {
		if err == nil {
			batch, err = t.TokenizeBatch(batch)
		}
		if err != nil {
			return err
		}
		for doc := range batch.Docs() {
			if err := w.Write(doc); err != nil {
				return err
			}
		}
		textBytes += batch.TextBytes()
	}
	if textBytes == 0 {
		return plan.ErrNoDocuments()
	}
	return nil
}
