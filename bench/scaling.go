//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"

	"golang.org/x/sync/errgroup"

	"github.com/corpuspack/corpuspack/dataset"
)

// scaling sets two workers beside one. Two separate jobs at once show how much the machine's second core can give.
func (b *bench) scaling(ctx context.Context) error {
	if err := b.copyTenfold(); err != nil {
		return err
	}
	b.row("whole job\tone worker\ttwo workers\tspeed-up\tspeed-up of two separate jobs")
	for _, in := range []struct{ name, path string }{
		{"the corpus", b.corpus}, {"as one gzip file", b.path(gzipCopy)}, {"as one plain file", b.path(plainCopy)},
		{"ten times the corpus", b.path("tenfold")},
	} {
		f := figures{}
		for range b.rounds {
			one, oneErr := b.job(ctx, in.path, 1)
			two, twoErr := b.job(ctx, in.path, 2)
			separate, separateErr := b.timeSeparateJobs(ctx, in.path)
			if err := errors.Join(oneErr, twoErr, separateErr); err != nil {
				return err
			}
			f.add("one", one.seconds)
			f.add("two", two.seconds)
			f.add("separate", separate)
		}
		one, two := median(f["one"]), median(f["two"])
		b.row("%s\t%.2f s\t%.2f s\t%.2f\t%.2f", in.name, one, two, one/two, 2*one/median(f["separate"]))
	}
	return nil
}

// timeSeparateJobs runs two jobs of one worker at once, and returns the mean of their times.
func (b *bench) timeSeparateJobs(ctx context.Context, input string) (seconds float64, _ error) {
	var used [2]usage
	var group errgroup.Group
	for i := range used {
		group.Go(func() (err error) {
			used[i], err = b.replace(ctx, 1, fmt.Sprint("separate-", i), "--input", input, "--workers", "1")
			return err
		})
	}
	err := group.Wait()
	return (used[0].seconds + used[1].seconds) / 2, err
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
