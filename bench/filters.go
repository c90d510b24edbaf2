//go:build linux

package main

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/corpuspack/corpuspack/clean"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
)

//go:embed filters_peer.py
var filtersScript string

// fineWebConfig is JSON for the peer, and YAML for us.
const fineWebConfig = `{"c4": {"filter_no_terminal_punct": false}}`

// A filterResult is the processor's time for a job, and the documents and the bytes of text that it has kept.
type filterResult struct {
	Seconds          float64
	Documents, Bytes int64
}

// filters runs each filter, and FineWeb's chain, from the corpus's own files to JSON Lines in zstd. Both programs must keep the same.
func (b *bench) filters(ctx context.Context) error {
	fmt.Fprintf(os.Stderr, "Running datatrove five times on %.1f MB of text, which takes minutes each time.\n", megabytes(b.textBytes))
	b.row("one core, %.1f MB of text\tdocuments kept\tcorpuspack\tdatatrove\tratio", megabytes(b.textBytes))
	for _, names := range append(clean.Names(), strings.Join(clean.Names(), ",")) {
		config := "{}"
		if strings.Contains(names, ",") {
			config = fineWebConfig
		}
		var seconds []float64
		var theirs filterResult
		for round := range b.rounds {
			if round == b.rounds/2 {
				if _, err := b.askScript(ctx, filtersScript, &theirs, b.corpus, b.path("peer-"+names), config, names); err != nil {
					return err
				}
			}
			used, err := b.filterJob(ctx, b.corpus, names, config)
			if err != nil {
				return err
			}
			seconds = append(seconds, used.cpuSeconds)
		}
		if ours, err := b.keptByJob(ctx); err != nil {
			return err
		} else if ours.Documents != theirs.Documents || ours.Bytes != theirs.Bytes {
			return fmt.Errorf("%s: we keep %d documents of %d bytes, and datatrove %d of %d", names, ours.Documents, ours.Bytes, theirs.Documents, theirs.Bytes)
		}
		b.row("%s\t%d\t%.2f s\t%.1f s\t%.0f", names, theirs.Documents, median(seconds), theirs.Seconds, theirs.Seconds/median(seconds))
	}
	b.row("")
	return b.filterGrowth(ctx)
}

// filterGrowth sets a huge document beside one of a quarter of its size. Its thresholds drop nothing, so that every check is made.
func (b *bench) filterGrowth(ctx context.Context) error {
	const lenient = `{dup_line_frac: 0, dup_line_char_frac: 0, top_n_grams: [[2, 2], [3, 3], [4, 4]], dup_n_grams: [[5, 1], [10, 1]],
		max_doc_words: 0, max_non_alpha_words_ratio: 0, min_stop_words: 0, filter_no_terminal_punct: false, min_num_sentences: 1,
		line_punct_thr: 0, short_line_thr: 1, new_line_ratio: 1}`
	b.row("one document, every filter\ttime\tratio to a quarter of it\tpeak memory")
	for _, doc := range []struct {
		name  string
		parts int
		part  func(int) string
	}{
		{"100 MB of one word", 20_000_000, func(int) string { return "word " }},
		{"a million short lines", 1_000_000, func(i int) string { return fmt.Sprintf("This is line %d.\n", i) }},
	} {
		var used [2]usage
		for i, parts := range []int{doc.parts / 4, doc.parts} {
			err := b.create("huge.txt", func(w io.Writer) (err error) {
				for n := 0; n < parts && err == nil; n++ {
					_, err = io.WriteString(w, doc.part(n))
				}
				return err
			})
			if err == nil {
				used[i], err = b.filterJob(ctx, b.path("huge.txt"), strings.Join(clean.Names(), ","), lenient, "--input-format", "text", "--max-doc-size", "200MB")
			}
			if err != nil {
				return err
			}
		}
		b.row("%s\t%.2f s\t%.1f\t%.0f MB", doc.name, used[1].cpuSeconds, used[1].cpuSeconds/used[0].cpuSeconds, megabytes(used[1].peakBytes))
	}
	return nil
}

// filterJob writes the folder named out.
func (b *bench) filterJob(ctx context.Context, source, names, config string, flags ...string) (usage, error) {
	if err := os.WriteFile(b.path("filters.yml"), []byte(config), 0o600); err != nil {
		return usage{}, err
	}
	return b.job(ctx, source, 1, append(flags, "--format", "jsonl", "--filter", names, "--filter-config", b.path("filters.yml"))...)
}

func (b *bench) keptByJob(ctx context.Context) (kept filterResult, _ error) {
	plan, err := input.NewPlan(ctx, []string{b.path("out")}, input.Options{})
	if err != nil {
		return kept, err
	}
	err = eachBatch(ctx, plan, func(batch *document.Batch) error {
		kept.Documents += int64(batch.Len())
		kept.Bytes += int64(batch.TextBytes())
		return nil
	})
	return kept, err
}
