package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/internal/escape"
	"github.com/corpuspack/corpuspack/internal/export"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/tokenizer"
	"github.com/corpuspack/corpuspack/vectors"
)

type nearestCommand struct {
	text, id, table, tokenizer string
	hasText, hasID             bool
	index                      int64
	number                     positive
	as                         *choice
}

func newNearestCommand() *cobra.Command {
	c := &nearestCommand{number: 10}
	command := &cobra.Command{
		Use:   "nearest PATH (TEXT --vectors TABLE | --id ID | --index N)",
		Short: "Print the documents that are closest to a text or to a document, by their vectors",
		Example: `  runpipeline nearest out 'Will it snow tomorrow?' --vectors glove.840B.300d.zip
  runpipeline nearest out --id jan/a.jsonl:7 -n 3
  runpipeline nearest out --index 0 | cut -f1 | runpipeline get out --ids -`,
		Args: c.check,
		RunE: func(command *cobra.Command, args []string) error { return onDataset(c.run)(command, args[:1]) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.Var((*nonEmpty)(&c.table), "vectors", "the `TABLE` that the folder was made with, which gives TEXT its vector")
	flags.Var((*nonEmpty)(&c.tokenizer), "tokenizer", "the `RULES` that made the tokens: a language or a path (default: those of the folder's job)")
	flags.StringVar(&c.id, "id", "", "start from the document that has this `ID`")
	flags.Int64Var(&c.index, "index", 0, "start from document `N`, counted from 0")
	flags.VarP(&c.number, "number", "n", "print `N` documents")
	c.as = addChoice(flags, "as", "the `FORM` of a line", "text", "jsonl")
	return command
}

func (c *nearestCommand) check(command *cobra.Command, args []string) error {
	c.hasText, c.hasID = len(args) > 1, command.Flags().Changed("id")
	queries := slices.DeleteFunc([]bool{c.hasText, c.hasID, command.Flags().Changed("index")}, func(given bool) bool { return !given })
	switch {
	case len(args) == 0:
		return errors.New("name an output folder that has vectors")
	case len(args) > 2:
		return errors.New("name one folder, and put the text in quotes")
	case len(queries) != 1:
		return errors.New("give exactly one of a text, --id and --index")
	case c.hasText && c.table == "":
		return errors.New("a text needs word vectors; add --vectors, with the table that the folder was made with")
	case !c.hasText && (c.table != "" || c.tokenizer != ""):
		return errors.New("--vectors and --tokenizer are for a text; a stored document has its vector already, so leave them out")
	case c.hasText && !utf8.ValidString(args[1]):
		return errors.New("the text is not valid UTF-8; set the terminal to UTF-8, or convert the text with iconv")
	case c.hasText:
		c.text = args[1]
	}
	return nil
}

func (c *nearestCommand) run(ctx context.Context, path string, d *dataset.Dataset) error {
	stored, err := d.OpenVectors(ctx)
	if err != nil {
		return err
	}
	var query []float32
	own := int64(-1) // the document that is the query, which is left out
	if c.hasText {
		query, err = c.embed(ctx, path, manifestFor(ctx, path, d), stored.Settings())
	} else if own, err = c.queryIndex(ctx, path, stored); err == nil {
		query, err = stored.At(own)
	}
	if err != nil {
		return err
	}
	if !c.hasText && !slices.ContainsFunc(query, func(value float32) bool { return value != 0 }) {
		return fmt.Errorf("%s: the vector of document %d is all zeros, as it is when the table has none of a document's words; start from another document", path, own)
	}
	neighbors, err := stored.Nearest(ctx, query, min(int(c.number), math.MaxInt-1)+1)
	if err != nil {
		return err
	}
	neighbors = slices.DeleteFunc(neighbors, func(n dataset.Neighbor) bool { return n.Index == own })
	return c.print(neighbors[:min(int(c.number), len(neighbors))])
}

func (c *nearestCommand) queryIndex(ctx context.Context, path string, stored *dataset.Vectors) (int64, error) {
	if !c.hasID {
		return c.index, nil
	}
	indexes, err := stored.Indexes(ctx, c.id)
	if err != nil {
		return 0, err
	} else if len(indexes) > 1 {
		return 0, fmt.Errorf("%s: %s have the id %q; choose one with --index, such as %d or %d", path, figure.Count(len(indexes), "document"), c.id, indexes[0], indexes[1])
	}
	return indexes[0], nil
}

// embed gives the text the vector that the folder's job would have given it.
func (c *nearestCommand) embed(ctx context.Context, path string, m *dataset.Manifest, job dataset.Settings) ([]float32, error) {
	rules, err := rulesOf(ctx, path, m, c.tokenizer)
	if err != nil {
		return nil, err
	}
	batch, err := tokenizer.New(rules).TokenizeBatch(document.NewBatch(document.Record{ID: "the text", Text: c.text}))
	if err != nil {
		return nil, err
	}
	maxRows, _ := job.Options["max-rows"].(float64)
	table, err := assets.Vectors(ctx, c.table, vectors.Options{MaxRows: int(maxRows)})
	if err != nil {
		return nil, err
	}
	defer func() { _ = table.Close() }() // it was only read
	if made := job.Fingerprints["vectors"]; made == "" {
		say(os.Stderr, "warning: %s: nothing says which table its vectors are from, so they are taken to be from %s", path, c.table)
	} else if made != table.Fingerprint() {
		return nil, fmt.Errorf("%s: the folder's vectors are from another table; give --vectors %v, as it was when the job ran", c.table, cmp.Or(job.Options["vectors"], any("that one")))
	}
	batch, err = table.Attach(batch, vectors.AttachOptions{FallbackLower: job.Options["vectors-fallback"] == "lower"})
	if err != nil {
		return nil, err
	}
	return batch.Vectors().Mean(0), nil
}

func (c *nearestCommand) print(neighbors []dataset.Neighbor) error {
	out := bufio.NewWriter(os.Stdout) // it keeps its first error
	for _, neighbor := range neighbors {
		if c.as.chosen == "jsonl" {
			line, _ := json.Marshal(neighbor) // the cosine is finite
			_, _ = fmt.Fprintf(out, "%s\n", escape.JSON(line, 0))
		} else {
			_, _ = fmt.Fprintf(out, "%s%.4f\n", export.AppendCell(nil, neighbor.ID), neighbor.Cosine)
		}
	}
	return out.Flush()
}
