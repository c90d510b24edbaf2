package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/internal/escape"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/vectors"
)

func newVectorsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "vectors",
		Short: "Check, convert and search tables of word vectors",
		Long: `Check, convert and search tables of word vectors.

A table is a GloVe, word2vec, fastText, floret, vec.bin or native file, plain or
in gzip, zstd or zip, or the folder of a spaCy model.`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("%q is not a command%s", args[0], cmp.Or(suggestCommand(command, args[0]), "; choose info, convert or similar"))
			}
			return errors.New("choose a command: info, convert or similar")
		},
	}
	command.AddCommand(newVectorsInfoCommand(), newVectorsConvertCommand(), newVectorsSimilarCommand())
	return command
}

// onTable gives a command --max-rows, and a function that has its first argument opened.
func onTable(command *cobra.Command, run func(ctx context.Context, args []string, t *vectors.Table) error) {
	var options vectors.Options
	addMaxRowsFlag(command.Flags(), &options)
	wanted := len(strings.Fields(command.Use)) - 1
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != wanted {
			return fmt.Errorf("the form is: vectors %s", command.Use)
		}
		return nil
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		table, err := assets.Vectors(command.Context(), args[0], options)
		if err != nil {
			return failed(err)
		}
		for _, warning := range table.Origin().Warnings() {
			say(os.Stderr, "warning: %s: %s", args[0], warning)
		}
		return failed(cmp.Or(run(command.Context(), args, table), table.Close()))
	}
}

func newVectorsInfoCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "info PATH",
		Short:   "Read all of a table, and describe it",
		Example: "  runpipeline vectors info glove.6B.zip/glove.6B.100d.txt",
	}
	onTable(command, func(_ context.Context, args []string, t *vectors.Table) error {
		if err := t.Check(); err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		_, err := fmt.Print(describeTable(t))
		return err
	})
	return command
}

func describeTable(t *vectors.Table) string {
	rows, width := t.Shape()
	isSet := func(value float32) bool { return value != 0 }
	isNotFinite := func(value float32) bool { return !(math.Abs(float64(value)) <= math.MaxFloat32) }
	var zeros, notFinite, notUTF8, spaced int
	for row := range rows {
		if slices.ContainsFunc(t.At(row), isNotFinite) {
			notFinite++
		} else if !slices.ContainsFunc(t.At(row), isSet) {
			zeros++
		}
	}
	var first []string
	for key := range t.All() {
		if len(first) < 5 {
			first = append(first, escape.Quote(key.Text, 30))
		}
		if !utf8.ValidString(key.Text) {
			notUTF8++
		}
		if strings.Contains(key.Text, " ") {
			spaced++
		}
	}

	var l listing
	l.add("format", t.Origin().Format)
	l.add("keys", figure.Number(t.Len()))
	l.add("rows", figure.Number(rows))
	l.add("dimensions", width)
	if t.SubwordRows() > 0 {
		l.add("subwords", figure.Count(t.SubwordRows(), "row"))
	}
	if slices.ContainsFunc(t.Unknown(), isSet) {
		l.add("unknown", "words without a row have a vector that is not zeros")
	}
	if len(first) > 0 {
		l.add("first keys", strings.Join(first, " "))
	}
	l.add("repeated", figure.Count(t.Origin().Repeated.Count, "row"))
	l.add("not UTF-8", figure.Count(notUTF8, "key"))
	l.add("with spaces", figure.Count(spaced, "key"))
	l.add("all zeros", figure.Count(zeros, "row"))
	l.add("NaN or Inf", figure.Count(notFinite, "row"))
	l.add("fingerprint", t.Fingerprint())
	return l.String()
}

func newVectorsSimilarCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "similar PATH WORD",
		Short:   "Print the words that are closest to one, each with its cosine",
		Example: "  runpipeline vectors similar table.native river -n 5",
	}
	n := positive(10)
	command.Flags().VarP(&n, "number", "n", "print `N` words")
	onTable(command, func(_ context.Context, args []string, t *vectors.Table) error {
		neighbors, err := t.SimilarTo(args[1], int(n))
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		var lines strings.Builder
		for _, neighbor := range neighbors {
			word := neighbor.Key.Text
			if word == "" && neighbor.Key.ID != 0 {
				word = fmt.Sprintf("(id %d)", neighbor.Key.ID)
			}
			fmt.Fprintf(&lines, "%s\t%.4f\n", printable(word), neighbor.Score)
		}
		_, err = fmt.Print(lines.String())
		return err
	})
	return command
}
