package pipeline

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/tokenizer"
	"github.com/corpuspack/corpuspack/vectors"
)

// settings are what shapes the output, under the names of the command's flags.
func (o Options) settings(in input.Options, rules *tokenizer.Rules, lexicon string, codebook []byte, table *vectors.Table) dataset.Settings {
	s := dataset.Settings{
		Options: map[string]any{
			"input-format": in.Format, "doc-per": in.DocPer, "text-key": in.TextKey, "id-key": in.IDKey,
			"no-meta": in.NoMeta, "tokenizer": o.Tokenizer, "shard-size": o.ShardSize, "format": o.Format,
		},
		Fingerprints: map[string]string{"rules": rules.Fingerprint()},
	}
	if attrs, err := document.ParseAttrs(o.Attrs); err == nil {
		s.Options["attrs"] = attrs.String()
	}
	if !tokenizer.IsLanguage(o.Tokenizer) {
		s.Options["tokenizer"] = "./" + nameOf(o.Tokenizer)
		s.Options["language"] = rules.Language()
	}
	if lexicon != "" {
		s.Options["lexicon"] = nameOf(o.Lexicon)
		s.Fingerprints["lexicon"] = lexicon
	}
	if o.Sentences {
		s.Options["sentences"] = true
	}
	if in.Encoding != "" {
		s.Options["encoding"] = in.Encoding
	}
	if in.NoQuotes {
		s.Options["no-quotes"] = true
	}
	if in.QuoteEscape != "" {
		s.Options["quote-escape"] = in.QuoteEscape
	}
	if in.Limit != 0 {
		s.Options[layout.LimitOption] = in.Limit
	}
	if in.SkipErrors {
		s.Options[layout.OnErrorOption] = "skip"
	}
	if in.ReplaceInvalid {
		s.Options[layout.InvalidOption] = "replace"
	}
	if in.MaxDocSize != input.DefaultMaxDocSize {
		s.Options[layout.MaxDocSizeOption] = in.MaxDocSize
	}
	if o.Merge {
		s.Options["merge"] = true
	}
	if codebook != nil {
		s.Options["codebook"] = huffman.FingerprintOf(codebook).String()
	} else if o.Format == dataset.Pack {
		s.Options["codebook"] = "counted"
	}
	if table != nil {
		s.Options["vectors"] = nameOf(o.Vectors.Path)
		s.Options["token-rows"] = o.Vectors.TokenRows
		s.Fingerprints["vectors"] = table.Fingerprint()
	}
	if o.Vectors.FallbackLower {
		s.Options["vectors-fallback"] = "lower"
	}
	if o.Vectors.MaxRows > 0 {
		s.Options["max-rows"] = o.Vectors.MaxRows
	}
	o.addTrainingOptions(s.Options, in)
	return s
}

// addTrainingOptions leaves out those that have their defaults.
func (o Options) addTrainingOptions(options map[string]any, in input.Options) {
	if in.CatsKey != "" {
		options["cats-key"] = in.CatsKey
	}
	if len(in.Labels) > 0 {
		options[layout.LabelsOption] = in.Labels
	}
	if in.EntsKey != "" {
		options["ents-key"] = in.EntsKey
		options["align"] = cmp.Or(o.Align, string(labels.Strict))
	}
	if o.MaxTokens > 0 {
		options["max-tokens"] = o.MaxTokens
	}
	if o.Holdout > 0 {
		options[layout.HoldoutOption] = o.Holdout
		options["seed"] = o.Seed
	}
	if o.Shuffle {
		options["shuffle"], options["seed"] = true, o.Seed
	}
	if o.hasOwnRows() {
		options[layout.TokenRowsOption] = true
	}
}

// nameOf leaves out where a file is kept, so that a job is the same from any folder.
func nameOf(path string) string {
	return strings.ToValidUTF8(filepath.Base(storage.Absolute(path)), "?")
}
