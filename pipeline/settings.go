package pipeline

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// loadSettings returns all that shapes the output, under the names of the command's flags. The steps and the passes
// each give their own, for which they load their files. A folder records the settings, and only the same resume it.
func (r *run) loadSettings(ctx context.Context) (s dataset.Settings, err error) {
	if s, err = r.job.Identity(ctx, r.allSteps()...); err != nil {
		return s, err
	}
	// It is read now, because it may be the one that --force is about to remove.
	if r.Codebook != "" {
		if _, r.codebook, err = dataset.ReadCodebook(ctx, r.Codebook); err != nil {
			return s, err
		}
	}
	for _, p := range r.allPasses(r.codebook) {
		maps.Copy(s.Options, p.describe().options)
	}
	maps.Copy(s.Options, readingOptions(r.plan.Options))
	s.Options["format"], s.Options["shard-size"] = r.Format, r.ShardSize
	if attrs, err := document.ParseAttrs(r.Attrs); err == nil {
		s.Options["attrs"] = attrs.String()
	}
	if r.NotInKey != "" {
		s.Options["not-in-key"] = r.NotInKey
	}
	if order := r.funnelOrder(r.keepingSteps()); len(order) > 0 {
		s.Options[layout.FunnelOption] = strings.Join(order, ",")
	}
	if r.Merge {
		s.Options["merge"] = true
	}
	return s, r.inheritLanguage(ctx, s)
}

func readingOptions(in input.Options) map[string]any {
	options := map[string]any{
		"encoding": in.Encoding, "no-quotes": in.NoQuotes, "quote-escape": in.QuoteEscape, layout.LimitOption: in.Limit,
		"cats-key": in.CatsKey, "ents-key": in.EntsKey, "spans-key": in.SpansKey, "tokens-key": in.TokensKey, "sentences-per-doc": in.SentencesPerDoc,
		"cats-from-folder": in.CatsFromFolder, "label-separator": in.LabelSeparator, "label-names": in.LabelNames,
	}
	maps.DeleteFunc(options, func(_ string, value any) bool { return reflect.ValueOf(value).IsZero() })
	maps.Copy(options, map[string]any{"input-format": in.Format, "doc-per": in.DocPer, "text-key": in.TextKey, "id-key": in.IDKey, "no-meta": in.NoMeta})
	if len(in.TextKeys) > 0 {
		options["text-key"] = "text" // its default, since the reader has put the first of those in its place
	}
	lists := map[string][]string{
		layout.LabelsOption: in.Labels, "text-keys": in.TextKeys, "columns": in.Columns,
		"cats-columns": in.CatsColumns, "rename-labels": in.RenameLabels, "tag-names": in.TagNames,
	}
	for name, list := range lists {
		if len(list) > 0 {
			options[name] = list
		}
	}
	if in.SkipErrors {
		options[layout.OnErrorOption] = "skip"
	}
	if in.ReplaceInvalid {
		options[layout.InvalidOption] = "replace"
	}
	if in.MaxDocSize != input.DefaultMaxDocSize {
		options[layout.MaxDocSizeOption] = in.MaxDocSize
	}
	return options
}

// inheritLanguage is for a job whose inputs are all output folders with tokens, which its own rules will not touch.
func (r *run) inheritLanguage(ctx context.Context, s dataset.Settings) error {
	languages := map[string]string{} // by folder
	for _, file := range r.plan.Files() {
		if file.Listed == nil || file.Listed.Tokens == 0 && file.Listed.TextBytes > 0 {
			return nil
		}
		languages[storage.Parent(file.Path)] = ""
	}
	for folder := range languages {
		m, err := dataset.ReadManifest(ctx, folder)
		if err != nil {
			return err
		}
		languages[folder] = cmp.Or(m.Language(), "xx")
	}
	rules, _, err := r.job.Rules(ctx, r.Tokenizer, r.Lexicon)
	if err != nil {
		return err
	}
	if found := slices.Compact(slices.Sorted(maps.Values(languages))); len(found) > 1 {
		s.Options["language"] = "xx"
	} else if len(found) == 1 && found[0] != rules.Language() {
		s.Options["language"] = found[0]
	}
	if r.Lexicon != "" || s.Options["language"] != nil && rules.Language() != "en" {
		r.plan.Warnings = append(r.plan.Warnings, "the input has tokens and norms already, which --tokenizer and --lexicon do not change")
	}
	return nil
}
