package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/export"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/replace"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/wordcount"
	"github.com/corpuspack/corpuspack/vocab"
)

type vocabCommand struct {
	top, ngrams      positive
	output, language string
	lower, force     bool
}

func newVocabCommand() *cobra.Command {
	c := &vocabCommand{}
	command := &cobra.Command{
		Use:   "vocab PATH ...",
		Short: "Count the words or n-grams of output folders, as a table or a lexicon",
		Example: `  runpipeline vocab out --top 20
  runpipeline vocab january february --lower > words.tsv
  runpipeline vocab out --ngrams 2 --top 1000
  runpipeline vocab out --top 100000 --output words.lexicon`,
		Args: func(_ *cobra.Command, paths []string) error { return c.check(paths) },
		RunE: func(command *cobra.Command, paths []string) error { return failed(c.run(command.Context(), paths)) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.Var(&c.top, "top", "only the `N` commonest words")
	flags.BoolVar(&c.lower, "lower", false, "count words in lower case")
	flags.Var(&c.ngrams, "ngrams", "count runs of `N` words within documents, and score each as a collocation")
	flags.StringVar(&c.output, "output", "", "save a lexicon as `FILE`, instead of printing a table")
	flags.StringVar(&c.language, "language", "", "the `CODE` of the language for stop words and number words, or xx for none (default: that of the folder's job)")
	flags.BoolVar(&c.force, "force", false, "replace the file at --output")
	return command
}

func (c *vocabCommand) check(paths []string) error {
	switch {
	case len(paths) == 0:
		return errors.New("there is nothing to count; name an output folder or a shard")
	case c.ngrams > wordcount.MaxN:
		return fmt.Errorf("--ngrams is %d; give a number up to %d", c.ngrams, wordcount.MaxN)
	case c.ngrams > 1 && (c.output != "" || c.language != ""):
		return errors.New("--output and --language are for single words; leave them out, and redirect the table of n-grams")
	}
	if _, err := vocab.NewLexicon(cmp.Or(c.language, "xx")); err != nil {
		return fmt.Errorf("--language: %w", err)
	}
	if c.output == storage.Stdin || slices.Contains([]string{".tsv", ".csv", ".txt", ".json", ".jsonl"}, filepath.Ext(c.output)) {
		return errors.New("--output saves a lexicon, which is not text; for a table, leave it out and redirect what is printed")
	}
	return nil
}

func (c *vocabCommand) run(ctx context.Context, paths []string) error {
	datasets, err := c.open(ctx, paths)
	if err != nil {
		return err
	}
	tuneRuntime(0)
	batches := concatBatches(ctx, datasets)
	if c.lower {
		batches = wordcount.Lower(batches)
	}
	if c.ngrams > 1 {
		return export.PrintNGrams(os.Stdout, wordcount.NGrams(ctx, batches, int(c.ngrams), c.limit()))
	}
	if c.language == "" {
		c.language = languageOf(datasets)
	}
	return c.countWords(ctx, batches)
}

// open refuses what it can before the counting, which can take minutes.
func (c *vocabCommand) open(ctx context.Context, paths []string) (datasets []*dataset.Dataset, _ error) {
	var inputs []string
	for _, path := range paths {
		d, err := dataset.OpenDetail(ctx, path, document.WordsOnly)
		if err != nil {
			return nil, err
		}
		warn(d.Warnings())
		if err := d.CheckTokens(ctx); err != nil {
			return nil, err
		}
		datasets, inputs = append(datasets, d), append(inputs, d.Paths()...)
	}
	if file := firstRepeated(inputs); file != "" {
		say(os.Stderr, "warning: more than one of the paths includes %s, so some documents are counted twice", file)
	}
	if c.output == "" {
		return datasets, nil
	}
	return datasets, replace.CheckFile(ctx, c.output, inputs, c.force)
}

// firstRepeated returns the first file that is in a list for the second time, or "". A codebook does not count, since packs share one.
func firstRepeated(files []string) string {
	seen := map[string]bool{}
	for _, file := range files {
		key := file
		if absolute, err := filepath.Abs(file); err == nil && !storage.IsRemote(file) {
			key = absolute
		}
		if seen[key] && file != dataset.CodebookPath(storage.Parent(file)) {
			return file
		}
		seen[key] = true
	}
	return ""
}

func concatBatches(ctx context.Context, datasets []*dataset.Dataset) wordcount.Batches {
	return func(yield func(*document.Batch, error) bool) {
		for _, d := range datasets {
			for batch, err := range d.Batches(ctx) {
				if !yield(batch, err) || err != nil {
					return
				}
			}
		}
	}
}

func (c *vocabCommand) countWords(ctx context.Context, batches wordcount.Batches) error {
	lexicon, err := vocab.NewLexicon(c.language)
	if err != nil {
		return err
	}
	words, totals, err := wordcount.Count(ctx, batches)
	if err != nil {
		return err
	}
	defer words.Close()
	write := func(w wordWriter) error { return c.write(ctx, w, lexicon, words, totals.Tokens) }
	if c.output == "" {
		return write(export.NewWordTable(os.Stdout, lexicon))
	}
	err = replace.File(ctx, c.output, func(w io.Writer) error { return write(vocab.NewLexiconWriter(w, lexicon)) })
	if err == nil {
		_, err = fmt.Fprintf(os.Stderr, "Wrote %s of %s, from %s, to %s\n", figure.Number(min(words.Types, c.limit())), figure.Count(words.Types, "word type"), figure.Count(totals.Tokens, "token"), printable(c.output))
	}
	return err
}

func (c *vocabCommand) limit() int64 { return cmp.Or(int64(c.top), math.MaxInt64) }

// languageOf returns the language that the datasets' jobs had in common, or else xx, with a warning.
func languageOf(datasets []*dataset.Dataset) string {
	languages := make([]string, len(datasets))
	for i, d := range datasets {
		if m := d.Manifest(); m != nil {
			languages[i] = m.Language()
		}
	}
	if _, err := vocab.NewLexicon(languages[0]); err == nil && len(slices.Compact(languages)) == 1 {
		return languages[0]
	}
	say(os.Stderr, "warning: the attributes are those of xx, with no stop words or number words; pass the text's language as --language")
	return "xx"
}

type wordWriter interface {
	Write(vocab.Word) error
	Close() error
}

// write keeps only a few words in the lexicon at a time.
func (c *vocabCommand) write(ctx context.Context, w wordWriter, lexicon *vocab.Lexicon, words *wordcount.Ranking, tokens int64) error {
	left, held := c.limit(), 0
	for count, err := range words.All() {
		var word vocab.Word
		if err = cmp.Or(err, ctx.Err()); err == nil {
			word, err = lexicon.Add(count.Text)
		}
		if err != nil {
			return err
		}
		word.SetCounts(count.Tokens, count.Documents, tokens)
		if err := w.Write(word); err != nil {
			return err
		}
		if left--; left == 0 {
			break
		}
		if held += len(count.Text); held > 64<<10 {
			lexicon.Clear()
			held = 0
		}
	}
	return w.Close()
}
