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
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// rulesOf returns the rules that made a folder's tokens, so that a query is tokenized alike.
// Given is --tokenizer, if there is one. It warns if it has to guess, or if the rules are not the folder's.
func rulesOf(ctx context.Context, path string, m *dataset.Manifest, given string) (*tokenizer.Rules, error) {
	made, fingerprint := m.Rules()
	if given == "" && made != "" && !tokenizer.IsLanguage(made) {
		return nil, fmt.Errorf("%s: its tokens were made by the rules in %s, which the folder does not hold; give their path as --tokenizer", path, strings.TrimPrefix(made, "./"))
	}
	name := cmp.Or(given, made, builtInLanguage(m), pipeline.DefaultTokenizer)
	rules, err := assets.Rules(ctx, name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("--tokenizer: %w", err)
	case given == "" && made == "":
		say(os.Stderr, "warning: nothing says which rules made the tokens of %s, so the search uses those of %s; name the right ones with --tokenizer", path, name)
	case made != "" && rules.Fingerprint() != fingerprint:
		say(os.Stderr, "warning: the rules %s are not those that made the tokens of %s (%s, with the fingerprint %s), so the query may be tokenized differently", name, path, made, fingerprint)
	}
	return rules, nil
}

// builtInLanguage returns the language that a manifest names, or "" if that is not a built-in one.
func builtInLanguage(m *dataset.Manifest) string {
	if !tokenizer.IsLanguage(m.Language()) {
		return ""
	}
	return m.Language()
}

// manifestFor returns the manifest of a dataset, or of the folder that it is a shard of, or else an empty one.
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
