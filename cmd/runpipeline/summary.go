package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/corpuspack/corpuspack/cmd/runpipeline/internal/footprint"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/escape"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/funnel"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/tokenizer"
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
	if isChosen(m) {
		text += " that is kept"
	}
	return fmt.Sprintf("%s in %s, %s of %s", figure.Size(bytes), files, figure.Ratio(bytes, m.TextBytes), text)
}

// isChosen reports whether a folder's job has steps that may have dropped or shortened texts.
func isChosen(m *dataset.Manifest) bool {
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

func describeDone(folder string, m *dataset.Manifest) string {
	return fmt.Sprintf("Nothing to do: %s already holds this job (%s). Pass --force to run it again.\n", printable(folder), contents(m))
}

func describeNothingNew(folder string) string {
	return fmt.Sprintf("Nothing to do: %s has all these files already.\n", printable(folder))
}

func summarize(ctx context.Context, w io.Writer, folder string, result *pipeline.Result, elapsed time.Duration) {
	m := result.Manifest
	if result.AlreadyDone {
		_, _ = fmt.Fprint(w, describeDone(folder, m))
		return
	}
	l := listing{indent: "  "}
	rules, tokenized := m.Options["tokenizer"].(string)
	if tokenizer.IsLanguage(rules) && m.Language() != rules {
		rules = m.Language() + ", as the input was cut"
	}
	if lexicon, given := m.Options["lexicon"]; given {
		rules += fmt.Sprint(", with the lexicon ", lexicon)
	}
	if tokenized {
		l.add("rules", rules)
	}
	earlier := cmp.Or(result.Earlier, &dataset.Manifest{})
	text := m.TextBytes - earlier.TextBytes
	var kept dataset.Shard
	for _, shard := range result.Resumed {
		kept.Documents += shard.Documents
		kept.TextBytes += shard.TextBytes
	}
	var inputBytes int64
	for _, input := range m.Inputs[len(earlier.Inputs):] {
		inputBytes += input.Bytes
	}
	// A manifest counts only the text that is written. Of any other, all that is known is what this run has read.
	held, read := text, text-kept.TextBytes
	isAllKnown := m.Options[layout.LimitOption] == nil
	if isChosen(m) {
		held, read = result.Counters["text_bytes"], result.Counters["text_bytes"]
		isAllKnown = isAllKnown && read > 0 && result.InputBytes >= inputBytes && len(result.Resumed) == 0
	}
	in := fmt.Sprintf("%s in %s", figure.Size(max(inputBytes, result.InputBytes)), figure.Count(len(m.Inputs)-len(earlier.Inputs), "file"))
	if isAllKnown {
		in += fmt.Sprintf(", holding %s of text", figure.Size(held))
	}
	l.add("in", in)
	if !isAllKnown || isChosen(m) {
		l.add("kept", figure.Size(text)+" of text")
	}
	if result.Earlier != nil {
		l.add("appended", fmt.Sprintf("%s, to the %s that it had", figure.Count(m.Documents-earlier.Documents, "document"), figure.Number(earlier.Documents)))
	}
	if len(result.Resumed) > 0 {
		l.add("resumed", fmt.Sprintf("%s in %s were done already", figure.Count(kept.Documents, "document"), figure.Count(len(result.Resumed), "shard")))
	}
	l.addStored(ctx, "out", folder, m)
	if read == 0 && isChosen(m) {
		l.add("time", fmt.Sprintf("%.2f s", elapsed.Seconds()))
	} else {
		l.add("speed", fmt.Sprintf("%s/s of text, %.2f s in all", figure.Size(int64(float64(read)/elapsed.Seconds())), elapsed.Seconds()))
	}
	_, _ = fmt.Fprintf(w, "Wrote %s to %s\n%s", contents(m), printable(folder), &l)
}

func describeCounters(counters map[string]int64) string {
	l := listing{indent: "  "}
	for _, name := range slices.Sorted(maps.Keys(counters)) {
		l.add(name, figure.Number(counters[name]))
	}
	return "The runner's counters:\n" + l.String()
}

// A listing is labels with their values, which it lines up.
type listing struct {
	indent string
	lines  [][2]string
}

func (l *listing) add(label string, value any) {
	l.lines = append(l.lines, [2]string{printable(label), printable(fmt.Sprint(value))})
}

func (l *listing) String() string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, line := range l.lines {
		_, _ = fmt.Fprintf(columns, "%s%s\t%s\n", l.indent, line[0], line[1])
	}
	_ = columns.Flush()
	return text.String()
}

func describeSkips(l dataset.Losses) string {
	records, files := figure.Count(l.Skipped-l.BrokenFiles, "bad record"), "the rest of "+figure.Count(l.BrokenFiles, "broken file")
	switch l.BrokenFiles {
	case 0:
		return records
	case l.Skipped:
		return files
	default:
		return records + ", and " + files
	}
}

func (l *listing) addLosses(m *dataset.Manifest) {
	if m.Skipped > 0 {
		l.add("skipped", describeSkips(m.Losses))
	}
	if len(m.Drops) > 0 {
		l.addFunnel(funnel.Of(m))
	}
	if m.Replaced > 0 {
		l.add("replaced", figure.Count(m.Replaced, "bad character"))
	}
	if m.PassedOver > 0 {
		l.add("passed over", figure.Count(m.PassedOver, "file"))
	}
}

func (l *listing) addFunnel(f funnel.Funnel) {
	if !f.HasOnlyDrops {
		l.add("funnel", f.Counts())
	}
	for _, stage := range f.Stages {
		if stage.Dropped > 0 {
			l.add(fmt.Sprintf("dropped by %.40s", stage.Step), stage.Why())
		}
	}
}

// newLosses leaves out those that a folder had before an append. It names a first one only if that is new.
func newLosses(result *pipeline.Result) dataset.Losses {
	l := result.Manifest.Losses
	if old := result.Earlier; old != nil {
		l.Skipped, l.BrokenFiles, l.Replaced, l.PassedOver = l.Skipped-old.Skipped, l.BrokenFiles-old.BrokenFiles, l.Replaced-old.Replaced, l.PassedOver-old.PassedOver
		l.FirstSkip, l.FirstPassedOver = strings.TrimPrefix(l.FirstSkip, old.FirstSkip), strings.TrimPrefix(l.FirstPassedOver, old.FirstPassedOver)
	}
	return l
}

func describeFirst(first string) string {
	if first == "" {
		return ""
	}
	return "; the first is " + first
}

// lossWarnings takes the path of the list of skips, if there is one.
func lossWarnings(l dataset.Losses, list string) (warnings []string) {
	if l.Skipped > 0 && list != "" {
		warnings = append(warnings, fmt.Sprintf("skipped %s, as %s lists%s", describeSkips(l), list, describeFirst(l.FirstSkip)))
	}
	if l.Replaced > 0 {
		warnings = append(warnings, fmt.Sprintf("replaced %s with U+FFFD", figure.Count(l.Replaced, "bad character")))
	}
	if l.PassedOver > 0 {
		warnings = append(warnings, fmt.Sprintf("passed over %s as binary, hidden, a link or left over by Spark or Hadoop%s", figure.Count(l.PassedOver, "file"), describeFirst(l.FirstPassedOver)))
	}
	return warnings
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
