package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/corpuspack/corpuspack/cmd/runpipeline/internal/protocol"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/internal/export"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/unsegmented"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/tokenizer"
)

type tokenizeCommand struct {
	options pipeline.Options
	explain bool
	serve   bool
	details *export.TokenDetails
}

func newTokenizeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tokenize [FILE ...]",
		Short: "Print the tokens of files or standard input, as JSON Lines or as words",
		Example: `  printf "Don't panic." | runpipeline tokenize --explain
  runpipeline tokenize --tokenizer de --doc-per paragraph --offsets buch.txt`,
	}
	c, flags := &tokenizeCommand{}, command.Flags()
	flags.SortFlags = false
	addInputFlags(flags, &c.options.Input)
	addTokenizerFlags(flags, &c.options)
	flags.BoolVar(&c.explain, "explain", false, "also print the rule that made each token")
	as := addFormFlags(flags, "tokens", "words")
	flags.BoolVar(&c.serve, "serve", false, "for the Python package: answer requests on standard input, as docs/protocol.md describes")
	command.RunE = func(command *cobra.Command, paths []string) error {
		if c.serve {
			return serveTokens(command, paths)
		}
		if err := cmp.Or(c.options.Input.Validate(), as.check()); err != nil {
			return err
		} else if c.explain && as.as.chosen != "tokens" {
			return errors.New("--explain is for tokens; leave out --as words")
		}
		if len(paths) == 0 {
			paths = []string{storage.Stdin}
		}
		c.details = &as.details
		c.details.Sentences = c.options.Sentences
		return as.print(func(w *export.Printer) error { return c.run(command.Context(), w, paths) })
	}
	return command
}

func serveTokens(command *cobra.Command, paths []string) error {
	if len(paths) > 0 || command.Flags().NFlag() > 1 {
		return errors.New("--serve takes its rules and texts from the requests; give it no file and no other flag")
	}
	if err := protocol.Check(callerProtocol); err != nil {
		return failed(err)
	}
	runtime.GOMAXPROCS(1) // requests come one at a time, and idle cores would only spin between them
	return failed(protocol.Serve(command.Context(), os.Stdin, os.Stdout))
}

func (c *tokenizeCommand) run(ctx context.Context, w *export.Printer, paths []string) error {
	rules, _, err := assets.RulesWithLexicon(ctx, c.options.Tokenizer, c.options.Lexicon)
	if err != nil {
		return err
	}
	plan, err := input.NewPlan(ctx, paths, c.options.Input)
	if err != nil {
		return err
	}
	warn(plan.Warnings)
	tokenize, textBytes := c.newTokenizer(rules), 0
	var losses dataset.Losses
	var sample unsegmented.Sample
	defer func() { warn(append(lossWarnings(losses, ""), sample.Warnings()...)) }()
	for batch, err := range plan.Batches(ctx) {
		c.details.Rules = nil
		if err == nil && batch.Tokens() == nil {
			batch, err = tokenize(batch)
		} else if err == nil && c.explain {
			err = errors.New("the input has its tokens already, so no rule makes them; leave out --explain, or pipe it through cat --as jsonl")
		}
		if err != nil {
			return err
		}
		if plan.Options.TokensKey == "" {
			sample.Add(batch)
		}
		losses.Enter(batch.Account)
		warnOfSkips(batch.Account.Skips)
		if err := w.Print(batch); err != nil {
			return err
		}
		textBytes += batch.TextBytes()
	}
	if textBytes == 0 {
		return fmt.Errorf("%v: %w", plan, input.ErrNoDocuments)
	}
	return nil
}

func (c *tokenizeCommand) newTokenizer(rules *tokenizer.Rules) func(*document.Batch) (*document.Batch, error) {
	if !c.explain {
		return tokenizer.New(rules).TokenizeBatch
	}
	explainer := tokenizer.NewExplainer(rules)
	c.details.Explain = true
	return func(batch *document.Batch) (tokenized *document.Batch, err error) {
		tokenized, c.details.Rules, err = explainer.Explain(batch)
		return tokenized, err
	}
}
