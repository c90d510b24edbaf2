package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/vectors"
)

type convertCommand struct {
	to            *choice
	corpus        string
	fallbackLower bool
	force         bool
}

func newVectorsConvertCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "convert IN OUT",
		Short: "Write a table in another format, or cut it to a corpus",
		Example: `  # A native table opens at once
  runpipeline vectors convert cc.en.300.vec.gz table.native

  # Only the words of an output folder, for spaCy
  runpipeline vectors convert table.native vocab --to spacy --only-corpus out`,
	}
	var formats []string
	for _, format := range vectors.Writable() {
		formats = append(formats, string(format))
	}
	c, flags := &convertCommand{}, command.Flags()
	flags.SortFlags = false
	c.to = addChoice(flags, "to", "the `FORMAT` to write", formats...)
	flags.StringVar(&c.corpus, "only-corpus", "", "keep only the words of the output folder or shard at `PATH`")
	addFallbackFlag(flags, &c.fallbackLower)
	flags.BoolVar(&c.force, "force", false, "replace what is at OUT")
	command.PreRunE = func(command *cobra.Command, args []string) error {
		if !flags.Changed("to") && slices.Contains([]string{".txt", ".vec", ".bin"}, filepath.Ext(args[1])) {
			return fmt.Errorf("%s is not named as a native table, which is the default; give --to", args[1])
		}
		return c.check(command.Context(), args[0], args[1])
	}
	onTable(command, c.run)
	return command
}

// check comes before the reading, which can take a minute.
func (c *convertCommand) check(ctx context.Context, in, out string) error {
	switch {
	case c.fallbackLower && c.corpus == "":
		return errors.New("--vectors-fallback says what a corpus needs; add --only-corpus")
	case out == "" || out == storage.Stdin:
		return errors.New("OUT must name a file, or a folder for --to spacy")
	case slices.Contains([]string{".gz", ".zst", ".zip"}, filepath.Ext(out)):
		return fmt.Errorf("%s would not be compressed; write a plain file, and compress it afterwards", out)
	}
	inputs := assets.TablePaths(ctx, in)
	if c.corpus != "" {
		corpus, err := dataset.Open(ctx, c.corpus)
		if err == nil {
			err = corpus.CheckTokens(ctx)
		}
		if err != nil {
			return failed(err)
		}
		// The cut table has to give the vectors that the job got.
		if m := corpus.Manifest(); m != nil && m.Options["vectors-fallback"] == "lower" {
			c.fallbackLower = true
		}
		inputs = append(inputs, corpus.Paths()...)
	}
	return failed(checkTableOutput(ctx, out, vectors.Format(c.to.chosen), inputs, c.force))
}

func (c *convertCommand) run(ctx context.Context, args []string, t *vectors.Table) (err error) {
	if err := t.Check(); err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	if c.corpus != "" {
		if t, err = c.cut(ctx, t); err != nil {
			return err
		}
	}
	notes, err := assets.SaveVectors(ctx, t, args[1], vectors.Format(c.to.chosen))
	if err != nil {
		return err
	}
	for _, note := range notes {
		say(os.Stderr, "warning: %s: %s", args[1], note)
	}
	_, width := t.Shape()
	_, err = fmt.Fprintf(os.Stderr, "Converted a table of %s and %s to %s, as %s\n", figure.Count(t.Len(), "key"), figure.Count(width, "dimension"), printable(args[1]), c.to.chosen)
	return err
}

func (c *convertCommand) cut(ctx context.Context, t *vectors.Table) (*vectors.Table, error) {
	corpus, err := dataset.Open(ctx, c.corpus)
	if err != nil {
		return nil, err
	}
	var readErr error
	cut, err := t.Cut(func(yield func(string) bool) {
		for batch, err := range corpus.Batches(ctx) {
			readErr = err
			if err != nil {
				return
			}
			// The batch's table also has norms and labels, which are not words of the corpus.
			tokens := batch.Tokens()
			seen := make([]bool, tokens.Lexemes.Len())
			for _, word := range tokens.Words {
				if !seen[word] && !yield(tokens.Lexemes.Text(word)) {
					return
				}
				seen[word] = true
			}
		}
	}, c.fallbackLower)
	if err = cmp.Or(readErr, err); err == nil && cut.Len() == 0 {
		err = fmt.Errorf("%s: the table has none of this corpus's words; check that the two are for one language", c.corpus)
	}
	return cut, err
}
