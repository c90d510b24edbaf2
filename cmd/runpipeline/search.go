package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/corpuspack/corpuspack/cmd/runpipeline/internal/concordance"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/matcher"
	"github.com/corpuspack/corpuspack/tokenizer"
)

type searchCommand struct {
	patternsPath, tokenizer string
	lower, count            bool
	context                 int
	limit                   positive
	as                      *choice

	patterns *matcher.Patterns // nil until the phrase or the file has been read
}

func newSearchCommand() *cobra.Command {
	c := &searchCommand{}
	command := &cobra.Command{
		Use:   "search PATH (PHRASE | --patterns FILE)",
		Short: "Find a phrase or spaCy's patterns in an output folder or a shard",
		Example: `  runpipeline search out "New York"
  runpipeline search out "new york" --lower --count
  runpipeline search out --patterns patterns.jsonl --as jsonl > matches.jsonl`,
		Args: c.check,
		RunE: func(command *cobra.Command, args []string) error { return onDataset(c.run)(command, args[:1]) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.Var((*nonEmpty)(&c.patternsPath), "patterns", "find the phrases and token patterns of a JSON Lines `FILE` for spaCy's EntityRuler")
	flags.BoolVar(&c.lower, "lower", false, "compare phrases in lower case")
	flags.IntVar(&c.context, "context", 5, "show `N` tokens on each side of a match")
	flags.BoolVar(&c.count, "count", false, "print only the number of matches")
	flags.Var(&c.limit, "limit", "stop after `N` matches")
	c.as = addChoice(flags, "as", "the `FORM` to print", "text", "jsonl")
	flags.Var((*nonEmpty)(&c.tokenizer), "tokenizer", "the `RULES` that made the tokens: a language or a path (default: those of the folder's job)")
	return command
}

func (c *searchCommand) check(_ *cobra.Command, args []string) (err error) {
	switch {
	case c.context < 0 || c.context > concordance.MaxContext:
		return fmt.Errorf("--context is %d; give a number from 0 to %d", c.context, concordance.MaxContext)
	case len(args) == 0:
		return errors.New("there is nothing to search; name an output folder or a shard, and then a phrase")
	case len(args) > 1 && c.patternsPath != "":
		return errors.New("there is more than a path besides --patterns; name one folder or shard, and put any phrase in the file")
	case len(args) > 2:
		return errors.New("there is more than a path and a phrase; put a phrase of several words in quotes")
	case len(args) == 2:
		c.patterns, err = matcher.Phrase(args[1])
	case c.patternsPath == "":
		return errors.New("there is nothing to find; give a phrase after the path, or --patterns FILE")
	}
	return err
}

func (c *searchCommand) run(ctx context.Context, path string, d *dataset.Dataset) (err error) {
	setGCPercent(200) // most of the heap is tables that are made once, and collecting while they grow gains nothing
	if c.patterns == nil {
		if c.patterns, _, err = assets.Patterns(ctx, c.patternsPath); err != nil {
			return err
		}
	}
	if c.lower && !c.patterns.HasPhrases() {
		say(os.Stderr, "warning: --lower is for phrases, and %s has none; in a token pattern, test LOWER", c.patternsPath)
	}
	if err := d.CheckTokens(ctx); err != nil {
		return err
	}
	if err := c.checkAttrs(ctx, d); err != nil {
		return err
	}
	options, err := c.matcherOptions(ctx, path, manifestFor(ctx, path, d))
	if err != nil {
		return err
	}
	m, err := c.patterns.Compile(options)
	if err != nil {
		return c.inPatterns(err)
	}
	if c.count {
		return c.printCount(ctx, d, m)
	}
	return c.printMatches(ctx, d, m)
}

// matcherOptions gives the rules and the language of a folder's tokens. It loads the rules only if the patterns need them.
func (c *searchCommand) matcherOptions(ctx context.Context, path string, m *dataset.Manifest) (o matcher.Options, err error) {
	o.Lower, o.Language = c.lower, builtInLanguage(m)
	if !c.patterns.HasPhrases() {
		made, _ := m.Rules()
		knowsLanguage := made != "" && o.Language != "" // a job records its own language even if its input had tokens
		if tokenizer.IsLanguage(c.tokenizer) {
			return matcher.Options{Language: c.tokenizer}, nil
		} else if c.tokenizer == "" && (knowsLanguage || !c.patterns.NeedsLanguage()) {
			return o, nil
		}
	}
	if o.Rules, err = rulesOf(ctx, path, m, c.tokenizer); err != nil {
		return o, err
	}
	o.Language = cmp.Or(o.Rules.Language(), o.Language)
	return o, nil
}

// inPatterns names the file of patterns in an error, if there is one.
func (c *searchCommand) inPatterns(err error) error {
	if err == nil || c.patternsPath == "" {
		return err
	}
	return fmt.Errorf("%s: %w", c.patternsPath, err)
}

// need says what has to be read in order to find the matches, and so many tokens on each side.
func (c *searchCommand) need(m *matcher.Matcher, context int) dataset.Need {
	if c.patterns.Attrs() != 0 {
		return dataset.Need{Detail: document.Everything}
	}
	return dataset.Need{Detail: document.WordsOnly, Focus: huffman.Focus{Words: m.Words(), Lower: c.lower, Context: context}}
}

func (c *searchCommand) most() int64 { return cmp.Or(int64(c.limit), math.MaxInt64) }

func (c *searchCommand) printCount(ctx context.Context, d *dataset.Dataset, m *matcher.Matcher) error {
	count := func(batch *document.Batch) iter.Seq2[int64, error] {
		return func(yield func(int64, error) bool) { yield(m.Count(batch)) }
	}
	var total int64
	for found, err := range dataset.Visit(ctx, d, c.need(m, 0), count) {
		if err != nil {
			return err
		}
		if total += min(found.Value, c.most()-total); total == c.most() {
			break
		}
	}
	_, err := fmt.Println(total)
	return err
}

func (c *searchCommand) printMatches(ctx context.Context, d *dataset.Dataset, m *matcher.Matcher) error {
	style := concordance.Style{JSON: c.as.chosen == "jsonl", Context: c.context, Colour: wantsColour()}
	chunks := func(batch *document.Batch) iter.Seq2[concordance.Chunk, error] {
		return style.Chunks(batch, m.Matches(batch), c.most())
	}
	out, left := bufio.NewWriterSize(os.Stdout, 64<<10), c.most()
	for found, err := range dataset.Visit(ctx, d, c.need(m, c.context), chunks) {
		if err != nil {
			return err
		}
		left -= found.Value.Write(out, found.First, left)
		if err := out.Flush(); err != nil || left == 0 {
			return err
		}
	}
	if left == c.most() && !style.JSON {
		say(os.Stderr, "no match%s", c.adviceOnNoMatch())
	}
	return nil
}

// adviceOnNoMatch names the usual reasons why a phrase that is in the text is not found.
func (c *searchCommand) adviceOnNoMatch() string {
	const advice = "; only whole tokens match, and spaces, line breaks, apostrophes and accents have to be as in the text"
	switch {
	case c.patternsPath != "":
		return ""
	case c.lower:
		return advice
	default:
		return advice + "; to ignore case, add --lower"
	}
}

// wantsColour follows no-color.org.
func wantsColour() bool {
	return term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// checkAttrs refuses patterns that test an attribute which the dataset lacks.
func (c *searchCommand) checkAttrs(ctx context.Context, d *dataset.Dataset) error {
	if c.patterns.Attrs() == 0 {
		return nil
	}
	stored, _, err := d.Attrs(ctx)
	if err != nil {
		return err
	} else if err := c.patterns.Check(stored); err != nil {
		return c.inPatterns(err)
	}
	// spaCy's DocBins have a column for every attribute, so a value has to be found. That mostly takes one batch.
	// In the other columns, no value is an answer too: a token may have the usual norm, and a corpus no entities.
	var unseen document.AttrSet
	for _, attr := range []document.Attr{document.Lemma, document.POS, document.Tag, document.Dep, document.Morph, document.EntIOB} {
		unseen |= attr.Set() & c.patterns.Attrs()
	}
	if unseen == 0 {
		return nil
	}
	for batch, err := range d.Batches(ctx) {
		if err != nil {
			return err
		}
		for attr := range unseen.All() {
			if slices.ContainsFunc(batch.Tokens().Column(attr), func(value uint32) bool { return value != 0 }) {
				unseen &^= attr.Set()
			}
		}
		if unseen == 0 {
			return nil
		}
	}
	return c.inPatterns(c.patterns.Check(stored &^ unseen))
}
