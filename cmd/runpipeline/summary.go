package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/tokenizer"
)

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
	if mayDropText(m) {
		held, read = result.Counters["text_bytes"], result.Counters["text_bytes"]
		isAllKnown = isAllKnown && read > 0 && result.InputBytes >= inputBytes && len(result.Resumed) == 0
	}
	in := fmt.Sprintf("%s in %s", figure.Size(max(inputBytes, result.InputBytes)), figure.Count(len(m.Inputs)-len(earlier.Inputs), "file"))
	if isAllKnown {
		in += fmt.Sprintf(", holding %s of text", figure.Size(held))
	}
	l.add("in", in)
	if !isAllKnown || mayDropText(m) {
		l.add("kept", figure.Size(text)+" of text")
	}
	if result.Earlier != nil {
		l.add("appended", fmt.Sprintf("%s, to the %s that it had", figure.Count(m.Documents-earlier.Documents, "document"), figure.Number(earlier.Documents)))
	}
	if len(result.Resumed) > 0 {
		l.add("resumed", fmt.Sprintf("%s in %s were done already", figure.Count(kept.Documents, "document"), figure.Count(len(result.Resumed), "shard")))
	}
	l.addStored(ctx, "out", folder, m)
	if read == 0 && mayDropText(m) {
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
