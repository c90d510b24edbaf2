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
	"github.com/corpuspack/corpuspack/internal/export"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/replace"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/vocab"
)

type vocabCommand struct {
	top              positive
	output, language string
	force            bool
}

func newVocabCommand() *cobra.Command {
	c := &vocabCommand{}
	command := &cobra.Command{
		Use:   "vocab PATH",
		Short: "Count the words of an output folder, as a table or a lexicon",
		Example: `  runpipeline vocab out --top 20
  runpipeline vocab out > words.tsv
  runpipeline vocab out --top 100000 --output words.lexicon`,
		PreRunE: func(*cobra.Command, []string) error { return c.check() },
		RunE:    onDataset(c.run),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.Var(&c.top, "top", "only the `N` commonest words")
	flags.StringVar(&c.output, "output", "", "save a lexicon as `FILE`, instead of printing a table")
	flags.StringVar(&c.language, "language", "", "the `CODE` for stop words and number words: en, or xx for none (default: that of the folder's job)")
	flags.BoolVar(&c.force, "force", false, "replace the file at --output")
	return command
}

func (c *vocabCommand) check() error {
	if _, err := vocab.NewLexicon(cmp.Or(c.language, "xx")); err != nil {
		return fmt.Errorf("--language: %w", err)
	}
	if c.output == storage.Stdin || slices.Contains([]string{".tsv", ".csv", ".txt", ".json", ".jsonl"}, filepath.Ext(c.output)) {
		return errors.New("--output saves a lexicon, which is not text; for a table, leave it out and redirect what is printed")
	}
	return nil
}

func (c *vocabCommand) run(ctx context.Context, _ string, d *dataset.Dataset) error {
	// This comes before the counting, which can take minutes.
	if c.output != "" {
		if err := replace.CheckFile(ctx, c.output, d.Paths(), c.force); err != nil {
			return err
		}
	}
	tuneRuntime(0)
	lexicon, err := vocab.NewLexicon(cmp.Or(c.language, languageOf(d.Manifest())))
	if err != nil {
		return err
	}
	counts, err := d.CountWords(ctx)
	if err != nil {
		return err
	}
	defer counts.Close()
	if c.output == "" {
		return c.write(ctx, export.NewWordTable(os.Stdout, lexicon), lexicon, counts)
	}
	err = replace.File(ctx, c.output, func(w io.Writer) error { return c.write(ctx, vocab.NewLexiconWriter(w, lexicon), lexicon, counts) })
	if err == nil {
		_, err = fmt.Fprintf(os.Stderr, "Wrote %s of %s, from %s, to %s\n", figure.Number(min(counts.Types, c.limit())), figure.Count(counts.Types, "word type"), figure.Count(counts.Tokens, "token"), printable(c.output))
	}
	return err
}

func (c *vocabCommand) limit() int64 { return cmp.Or(int64(c.top), math.MaxInt64) }

// languageOf returns en for a job that was in English, and else xx, with a warning if that may not be spaCy's choice.
func languageOf(m *dataset.Manifest) string {
	var language string
	if m != nil {
		language = m.Language()
	}
	if language == "en" {
		return "en"
	} else if language != "xx" {
		say(os.Stderr, "warning: the attributes are those of xx, with no stop words or number words; pass --language en if the text is English")
	}
	return "xx"
}

type wordWriter interface {
	Write(vocab.Word) error
	Close() error
}

// write keeps only a few words in the lexicon at a time.
func (c *vocabCommand) write(ctx context.Context, w wordWriter, lexicon *vocab.Lexicon, counts *dataset.WordCounts) error {
	left, held := c.limit(), 0
	for count, err := range counts.All() {
		var word vocab.Word
		if err = cmp.Or(err, ctx.Err()); err == nil {
			word, err = lexicon.Add(count.Text)
		}
		if err != nil {
			return err
		}
		word.SetCounts(count.Tokens, count.Documents, counts.Tokens)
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
