package main

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/spf13/cobra"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/export"
)

func newCatCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cat PATH ...",
		Short: "Print the documents of output folders or shards",
		Example: `  runpipeline cat out | less
  runpipeline cat out --as jsonl > corpus.jsonl
  runpipeline cat out --as jsonl --with-labels > labelled.jsonl
  runpipeline cat out/part-00000000-00000.spacy --as tokens
  runpipeline cat out --as words --sentences --lower > for-gensim.txt
  runpipeline cat train.spacy --as conllu > train.conllu`,
	}
	as := addStoredFormFlags(command.Flags())
	command.RunE = func(command *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			return errors.New("there is nothing to print; name an output folder or a shard")
		}
		if err := as.check(); err != nil {
			return err
		}
		return as.print(func(w *export.Printer) error { return cat(command.Context(), w, paths, as) })
	}
	return command
}

func cat(ctx context.Context, w *export.Printer, paths []string, as *formFlags) (err error) {
	datasets := make([]*dataset.Dataset, len(paths))
	for i, path := range paths {
		if datasets[i], err = dataset.Open(ctx, path); err != nil {
			return err
		}
		warn(datasets[i].Warnings())
		if err := checkPrintable(ctx, w, datasets[i]); err != nil {
			return err
		}
	}
	printBatch := batchPrinter(w, as, false)
	newForm := func() func([]byte, document.Record) ([]byte, error) { return export.RecordLines(as.as.chosen) }
	for i := 0; i < len(datasets) && err == nil; i++ {
		if as.detail() == document.TextOnly {
			err = printFrames(w, datasets[i].Print(ctx, newForm), w.PrintLines)
		} else {
			err = printFrames(w, datasets[i].Batches(ctx), printBatch)
		}
	}
	return err
}

func printFrames[T any](w *export.Printer, frames iter.Seq2[T, error], add func(T) error) error {
	for frame, err := range frames {
		if err == nil {
			err = add(frame)
		}
		if err == nil {
			err = w.EndFrame()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkPrintable fails if the form needs tokens, and any shard has none.
func checkPrintable(ctx context.Context, w *export.Printer, d *dataset.Dataset) error {
	if !w.NeedsTokens() {
		return nil
	}
	err := d.CheckTokens(ctx)
	if errors.Is(err, dataset.ErrNoTokens) {
		return fmt.Errorf("%w; only --as text and --as jsonl need none", err)
	}
	return err
}
