//go:build linux

package main

import (
	"context"
	"errors"
	"io"
	"os/exec"

	"github.com/corpuspack/corpuspack/dataset"
)

func (b *bench) scaling(ctx context.Context) error {
	if err := b.copyTenfold(); err != nil {
		return err
	}
	b.row("whole job\tone worker\ttwo workers\tratio")
	for _, in := range []struct{ name, path string }{
		{"the corpus", b.corpus}, {"as one gzip file", b.path(gzipCopy)}, {"as one plain file", b.path(plainCopy)},
		{"ten times the corpus", b.path("tenfold")},
	} {
		var ones, twos []float64
		for range b.rounds {
			one, err := b.job(ctx, in.path, 1)
			two, twoErr := b.job(ctx, in.path, 2)
			if err = errors.Join(err, twoErr); err != nil {
				return err
			}
			ones = append(ones, one.seconds)
			twos = append(twos, two.seconds)
		}
		b.row("%s\t%.2f s\t%.2f s\t%.2f times faster", in.name, median(ones), median(twos), median(ones)/median(twos))
	}
	return nil
}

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
