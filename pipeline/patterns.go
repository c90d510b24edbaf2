package pipeline

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/tokenizer"
	"github.com/corpuspack/corpuspack/transforms"
)

func (o Options) patternsStep() transforms.PatternOptions {
	return transforms.PatternOptions{Path: o.Patterns, Rules: o.Tokenizer, Lexicon: o.Lexicon}
}

func (o Options) checkPatterns() error {
	switch {
	case o.Patterns == storage.Stdin:
		return errors.New("--patterns cannot be standard input; name a file")
	case o.Patterns != "" && o.leavesOut(labels.EntityAttrs):
		return errors.New("the entities of --patterns are stored as ENT_IOB and ENT_TYPE; add those to --attrs")
	}
	return nil
}

// checkPatternsFit refuses patterns that test what the documents will not have, or that would be read by other rules than made their tokens.
func (r *run) checkPatternsFit(ctx context.Context) error {
	if r.Patterns == "" {
		return nil
	}
	patterns, err := r.job.Patterns(ctx, r.patternsStep())
	if err != nil {
		return err
	}
	attrs := r.inputAttrs
	if r.Sentences {
		attrs |= document.SentStart.Set()
	}
	if r.labelOptions().Entities {
		attrs |= labels.EntityAttrs
	}
	if attrs.Has(document.EntIOB) {
		attrs |= labels.StandoffAttrs // a table's entities get the other columns only where they have values
	}
	if err := patterns.Check(attrs); err != nil {
		return fmt.Errorf("%s: %w", r.Patterns, err)
	}
	if !patterns.HasPhrases() && !patterns.NeedsLanguage() {
		return nil
	}
	return r.checkRulesOfInput(ctx)
}

// checkRulesOfInput compares the job's rules with those of each input folder that has tokens. It warns if any input's are not known.
func (r *run) checkRulesOfInput(ctx context.Context) error {
	withTokens, found := r.plan.FileWithTokens()
	if !found {
		return nil
	}
	rules, _, err := r.job.Rules(ctx, r.Tokenizer, r.Lexicon)
	if err != nil {
		return err
	}
	allKnown, seen := true, map[string]bool{}
	for _, file := range r.plan.Files() {
		folder := storage.Parent(file.Path)
		if file.Listed == nil {
			allKnown = false
		}
		if file.Listed == nil || file.Listed.Tokens == 0 || seen[folder] {
			continue
		}
		seen[folder] = true
		m, err := dataset.ReadManifest(ctx, folder)
		if err != nil {
			return err
		}
		switch name, fingerprint := m.Rules(); {
		case name == "":
			allKnown = false
		case fingerprint == rules.Fingerprint():
		case !tokenizer.IsLanguage(name):
			return fmt.Errorf("%s: its tokens were made by the rules in %s, and --patterns would be read by others; give their path as --tokenizer", folder, strings.TrimPrefix(name, "./"))
		case name != r.Tokenizer:
			return fmt.Errorf("%s: its tokens were made by the rules of %s, and --patterns would be read by others; pass --tokenizer %[2]s", folder, name)
		}
	}
	if !allKnown {
		r.plan.Warnings = append(r.plan.Warnings, fmt.Sprintf("input such as %s has tokens already, and --patterns are read by the rules %s; if others made the tokens, name those with --tokenizer", withTokens, r.Tokenizer))
	}
	return nil
}

func (o Options) patternWarnings(m *dataset.Manifest) []string {
	if o.Patterns == "" || len(m.Labels.Entities) > 0 {
		return nil
	}
	return []string{fmt.Sprintf("no pattern of %s has matched, so every token is marked as outside an entity; try the patterns with the search command", o.Patterns)}
}
