package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/matcher"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// chooseRules finds the rules and the language of a dataset's tokens. Where it has to guess, it says so.
func (c *searchCommand) chooseRules(ctx context.Context, path string, d *dataset.Dataset) (o matcher.Options, err error) {
	m := manifestFor(ctx, path, d)
	made, fingerprint := m.Rules()
	o.Lower, o.Language = c.lower, m.Language()
	if !tokenizer.IsLanguage(o.Language) {
		o.Language = ""
	}
	ownRules := made != ""
	name, isGuess := c.tokenizer, false
	switch {
	case name != "":
	case !c.patterns.HasPhrases() && (o.Language != "" || !c.patterns.NeedsLanguage()):
		return o, nil
	case ownRules && !tokenizer.IsLanguage(made):
		return o, fmt.Errorf("%s: its tokens were made by the rules in %s, which the folder does not hold; give their path as --tokenizer", path, strings.TrimPrefix(made, "./"))
	case ownRules:
		name = made
	default:
		name, isGuess = cmp.Or(o.Language, pipeline.DefaultTokenizer), true
	}
	if o.Rules, err = assets.Rules(ctx, name); err != nil {
		return o, fmt.Errorf("--tokenizer: %w", err)
	}
	o.Language = cmp.Or(o.Rules.Language(), o.Language)
	if isGuess {
		say(os.Stderr, "warning: nothing says which rules made the tokens of %s, so the search uses those of %s; name the right ones with --tokenizer", path, name)
	} else if ownRules && c.patterns.HasPhrases() && o.Rules.Fingerprint() != fingerprint {
		say(os.Stderr, "warning: the rules %s are not those that made the tokens of %s (%s, with the fingerprint %s), so a phrase that they cut differently is not found", name, path, made, fingerprint)
	}
	return o, nil
}

// manifestFor returns that of a dataset, or of the folder that it is a shard of, or else an empty one.
func manifestFor(ctx context.Context, path string, d *dataset.Dataset) *dataset.Manifest {
	if m := d.Manifest(); m != nil {
		return m
	}
	folder := storage.Parent(path)
	isThisShard := func(s dataset.Shard) bool {
		return storage.Identity(storage.Join(folder, s.Name)) == storage.Identity(path)
	}
	if m, err := dataset.ReadManifest(ctx, folder); err == nil && slices.ContainsFunc(m.Shards, isThisShard) {
		return m
	}
	return &dataset.Manifest{}
}
