package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// rulesOfJob returns the rules that cut a folder's documents, so that a query is cut alike. Given is --tokenizer, if there is one.
func rulesOfJob(ctx context.Context, path string, job dataset.Settings, given string) (*tokenizer.Rules, error) {
	recorded, _ := job.Options["tokenizer"].(string)
	switch {
	case given == "" && recorded == "":
		say(os.Stderr, "warning: %s: nothing says which rules cut its documents, so the query is cut as %s; give --tokenizer for others", path, pipeline.DefaultTokenizer)
	case given == "" && !tokenizer.IsLanguage(recorded):
		return nil, fmt.Errorf("%s: the folder was made with the rules %s; give their path as --tokenizer", path, recorded)
	}
	name := cmp.Or(given, recorded, pipeline.DefaultTokenizer)
	rules, err := assets.Rules(ctx, name)
	if made := job.Fingerprints["rules"]; err == nil && made != "" && made != rules.Fingerprint() {
		say(os.Stderr, "warning: %s: the folder was made with other rules than those of %s, so the query may be cut differently", path, name)
	}
	return rules, err
}
