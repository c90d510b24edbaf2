//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
)

// classify sets a whole job with --classify beside fastText's own command, which only reads lines and prints labels.
// The models have the shapes of published ones: of lid.176 in both its forms, and of classifiers of quality.
func (b *bench) classify(ctx context.Context) error {
	const lines, labelled = "lines.txt", "labelled.txt"
	if err := errors.Join(b.writeLines(ctx, lines, false), b.writeLines(ctx, labelled, true)); err != nil {
		return err
	}
	b.row("one core, the processor's time\tmodel\tcorpuspack\tfastText\tratio")
	for _, model := range []struct{ name, file, command, flags string }{
		{"16 dimensions, characters in 2 to 4", "model.bin", "supervised", "-dim 16 -minn 2 -maxn 4 -loss hs -minCount 5"},
		{"the same, pruned and quantized", "model.ftz", "quantize", "-cutoff 50000 -qnorm"},
		{"100 dimensions, words in 1 to 2", "model.bin", "supervised", "-dim 100 -wordNgrams 2"},
		{"100 dimensions, words alone", "model.bin", "supervised", "-dim 100"},
	} {
		args := slices.Concat([]string{model.command, "-input", b.path(labelled), "-output", b.path("model"), "-epoch", "1"}, strings.Fields(model.flags))
		if _, err := measure(exec.CommandContext(ctx, b.fastText, args...)); err != nil {
			return err
		}
		var ours, theirs []float64
		for range b.rounds {
			job, err := b.job(ctx, b.path(plainCopy), 1, "--classify", "label="+b.path(model.file), "--format", "jsonl")
			peer, peerErr := measure(exec.CommandContext(ctx, b.fastText, "predict-prob", b.path(model.file), b.path(lines)))
			if err = errors.Join(err, peerErr); err != nil {
				return err
			}
			ours, theirs = append(ours, job.cpuSeconds), append(theirs, peer.cpuSeconds)
		}
		info, err := os.Stat(b.path(model.file))
		if err != nil {
			return err
		}
		b.row("%s\t%.0f MB\t%.2f s\t%.2f s\t%.1f", model.name, megabytes(info.Size()), median(ours), median(theirs), median(theirs)/median(ours))
	}
	return nil
}

// writeLines writes each document as a line. Its label, if it has one, is that of its batch.
func (b *bench) writeLines(ctx context.Context, name string, withLabels bool) error {
	return b.create(name, func(w io.Writer) error {
		label := 0
		return eachBatch(ctx, b.plan, func(batch *document.Batch) (err error) {
			label++
			for doc := range batch.Docs() {
				line := strings.ReplaceAll(doc.Text(), "\n", " ")
				if withLabels {
					line = fmt.Sprintf("__label__%d %s", label, line)
				}
				_, writeErr := fmt.Fprintln(w, line)
				err = errors.Join(err, writeErr)
			}
			return err
		})
	})
}
