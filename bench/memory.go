//go:build linux

package main

import (
	"context"
	"errors"
	"io"
	"os/exec"

	"github.com/corpuspack/corpuspack/dataset"
)

// memory sets the peak memory of the job, and of vocab, beside spaCy's.
func (b *bench) memory(ctx context.Context) error {
	err := errors.Join(
		b.create("tenfold.jsonl.gz", func(w io.Writer) error { return b.repeat(w, gzipCopy, 10) }),
		b.createDistinctWords(),
		b.runPeer(ctx),
	)
	if err != nil {
		return err
	}
	b.row("peak memory\tone worker\ttwo workers\tratio to spaCy's %.0f MB on the corpus", megabytes(b.peer.peakBytes))
	tenfold := b.path("tenfold.jsonl.gz")
	distinct := b.path(distinctWords)
	for _, in := range []struct{ name, path, format string }{
		{"the corpus", b.corpus, dataset.DocBin}, {"ten times the corpus", tenfold, dataset.DocBin}, {"20 million distinct words", distinct, dataset.DocBin},
		{"the corpus", b.corpus, dataset.Pack}, {"ten times the corpus", tenfold, dataset.Pack}, {"20 million distinct words", distinct, dataset.Pack},
	} {
		one, err := b.job(ctx, in.path, 1, "--format", in.format)
		two, twoErr := b.job(ctx, in.path, 2, "--format", in.format)
		if err = errors.Join(err, twoErr); err != nil {
			return err
		}
		b.row("%s, as %s\t%.0f MB\t%.0f MB\t%.2f", in.name, in.format, megabytes(one.peakBytes), megabytes(two.peakBytes), float64(two.peakBytes)/float64(b.peer.peakBytes))
		if in.format != dataset.DocBin {
			continue
		}
		counting, err := measure(exec.CommandContext(ctx, b.path("runpipeline"), "vocab", b.path("out"), "--top", "1"))
		if err != nil {
			return err
		}
		b.row("  vocab of that\t\t%.0f MB\t%.2f", megabytes(counting.peakBytes), float64(counting.peakBytes)/float64(b.peer.peakBytes))
	}
	return nil
}
