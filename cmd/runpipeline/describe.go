package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/corpuspack/corpuspack/cmd/runpipeline/internal/footprint"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/escape"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/vectors"
)

func contents(m *dataset.Manifest) string {
	if !m.HasTokens() {
		return figure.Count(m.Documents, "document") + " without tokens"
	}
	return fmt.Sprintf("%s, %s", figure.Count(m.Documents, "document"), figure.Count(m.Tokens, "token"))
}

// stored describes the files of a dataset. The codebook counts, unless the dataset is a single shard.
func stored(ctx context.Context, path string, m *dataset.Manifest) string {
	files := figure.Count(len(m.Shards), "shard")
	bytes, withCodebook := footprint.Shards(ctx, path, m)
	if withCodebook {
		files += " and a codebook"
	}
	text := "the text"
	if mayDropText(m) {
		text += " that is kept"
	}
	return fmt.Sprintf("%s in %s, %s of %s", figure.Size(bytes), files, figure.Ratio(bytes, m.TextBytes), text)
}

// mayDropText reports whether a folder's job has steps that may have dropped or shortened texts.
func mayDropText(m *dataset.Manifest) bool {
	return m.Options[layout.FunnelOption] != nil || len(m.Drops) > 0
}

// addStored describes a folder, or each of its parts. The vectors are those of the first.
func (l *listing) addStored(ctx context.Context, label, path string, m *dataset.Manifest) {
	first := m
	for i, listed := range m.Parts {
		folder := storage.Join(path, listed.Name)
		if part, err := dataset.ReadManifest(ctx, folder); err == nil {
			if l.add(listed.Name, contents(part)+"; "+stored(ctx, folder, part)); i == 0 {
				first = part
			}
		}
	}
	if m.Parts == nil {
		l.add(label, stored(ctx, path, m))
	}
	l.addLosses(m)
	l.addAttrs(m)
	l.addCounts("categories", m.Labels.Cats)
	l.addCounts("entities", m.Labels.Entities)
	l.addCounts("spans", m.Labels.Spans)
	l.addVectors(first)
}

func (l *listing) addCounts(kind string, counts map[string]int64) {
	const most = 8
	var shown []string
	for _, label := range labels.ByCount(counts) {
		shown = append(shown, fmt.Sprintf("%.40s (%s)", label, figure.Number(counts[label])))
	}
	if len(shown) > most {
		shown = append(shown[:most], fmt.Sprintf("and %s more", figure.Number(len(shown)-most)))
	}
	if len(shown) > 0 {
		l.add(kind, strings.Join(shown, ", "))
	}
}

func describeUnwrittenAttrs(m *dataset.Manifest) string {
	if m.Options["attrs"] == nil {
		return fmt.Sprintf("the input has %s, which %s stores only if --attrs names them", strings.Join(m.Dropped, ","), m.Format)
	}
	return fmt.Sprintf("the input has %s, which --attrs leaves out", strings.Join(m.Dropped, ","))
}

// addAttrs says nothing of those that plain text gives.
func (l *listing) addAttrs(m *dataset.Manifest) {
	if attrs := strings.Join(m.Attrs, ","); attrs != "" && attrs != document.TokenizerAttrs.String() {
		l.add("attributes", attrs)
	}
	if len(m.Dropped) > 0 {
		l.add("dropped", describeUnwrittenAttrs(m))
	}
}

func (l *listing) addVectors(m *dataset.Manifest) {
	v := m.Vectors
	if v == nil {
		return
	}
	bytes := footprint.Beside(m)
	if v.Width > 0 {
		l.add("vectors", fmt.Sprintf("%s, %s beside the shards", figure.Count(v.Width, "dimension"), figure.Size(bytes)))
	} else {
		l.add("vocabulary", fmt.Sprintf("%s in %s, and %s of rows beside the shards", figure.Count(v.Rows, "word"), dataset.VocabularyName, figure.Size(bytes)))
	}
	if v.UnknownRow != nil {
		l.add("token rows", fmt.Sprintf("%d is for unknown words, and %d for padding", v.Rows, v.Rows+1))
	}
	if v.Coverage != nil {
		l.addCoverage(v.Coverage, v.Subwords)
	}
}

func (l *listing) addCoverage(c *vectors.Coverage, subwords bool) {
	types, rest := figure.Count(c.Types, "word type"), ""
	if c.Estimated {
		types = "about " + types
	}
	if subwords && c.KnownTokens < c.Tokens {
		rest = "; subwords make vectors for the rest"
	}
	l.add("coverage", fmt.Sprintf("%s of the tokens, %s of %s%s", figure.Share(c.KnownTokens, c.Tokens), figure.Share(c.KnownTypes, c.Types), types, rest))
	var unknown []string
	if c.UnknownSpace > 0 {
		unknown = append(unknown, fmt.Sprintf("white space (%s)", figure.Number(c.UnknownSpace)))
	}
	for _, w := range c.Unknown[:min(len(c.Unknown), 5)] {
		unknown = append(unknown, fmt.Sprintf("%s (%s)", escape.Quote(w.Word, 20), figure.Number(w.Count)))
	}
	if len(unknown) > 0 {
		l.add("unknown", strings.Join(unknown, ", "))
	}
}
