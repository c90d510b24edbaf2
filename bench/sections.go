//go:build linux

package main

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
)

func (b *bench) scaling(ctx context.Context) error {
	b.row("whole job\tone worker\ttwo workers\tratio")
	for _, in := range []struct{ name, path string }{
		{"as one gzip file", b.path(gzipCopy)}, {"as one plain file", b.path(plainCopy)},
	} {
		var ones, twos []float64
		for range b.rounds {
			one, err := b.job(ctx, in.path, 1)
			two, twoErr := b.job(ctx, in.path, 2)
			if err = errors.Join(err, twoErr); err != nil {
				return err
			}
			ones, twos = append(ones, one.seconds), append(twos, two.seconds)
		}
		b.row("%s\t%.2f s\t%.2f s\t%.2f times faster", in.name, median(ones), median(twos), median(ones)/median(twos))
	}
	return nil
}

func (b *bench) memory(ctx context.Context) error {
	err := errors.Join(
		b.create("tenfold.jsonl.gz", func(w io.Writer) error { return b.repeat(w, gzipCopy, 10) }),
		b.create("distinct.jsonl", func(w io.Writer) error { return writeDistinctWords(w, 20_000_000) }),
		b.runPeer(ctx),
	)
	if err != nil {
		return err
	}
	b.row("peak memory\tone worker\ttwo workers\tratio to spaCy's %.0f MB on the corpus", megabytes(b.peer.peakBytes))
	tenfold, distinct := b.path("tenfold.jsonl.gz"), b.path("distinct.jsonl")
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

// stalls shows how time grows on texts that take spaCy quadratic time: by 2 is linear, and by 4 quadratic.
func (b *bench) stalls(ctx context.Context) error {
	const peerRepeats, ourRepeats = 2000, 2_000_000
	b.row("on doubling the run\tcorpuspack, from %d\tspaCy, from %d", ourRepeats, peerRepeats)
	for _, text := range []struct{ start, repeated string }{
		{"wow", "!"}, {"http://example.com/", "★"}, {"", "k:"}, {"a", ")"}, {"", "word "},
	} {
		lengthen := func(repeats int) string { return text.start + strings.Repeat(text.repeated, repeats) }
		err := b.create("stall.jsonl", func(w io.Writer) error {
			return errors.Join(writeRecord(w, "", lengthen(peerRepeats)), writeRecord(w, "", lengthen(2*peerRepeats)))
		})
		var theirs [2]float64
		_, peerErr := b.askPeer(ctx, &theirs, "each", b.path("stall.jsonl"))
		var ours [2][]float64
		for i := range 2 * b.rounds {
			batch := document.NewBatch(document.Record{Text: lengthen(ourRepeats << (i % 2))})
			seconds, ourErr := timeTokenizer(b.english, func(use func(*document.Batch) error) error { return use(batch) })
			ours[i%2], err = append(ours[i%2], seconds), errors.Join(err, ourErr)
		}
		if err = errors.Join(err, peerErr); err != nil {
			return err
		}
		short, long := median(ours[0]), median(ours[1])
		b.row("%q...\t%.2f s to %.2f s, by %.1f\t%.3f s to %.3f s, by %.1f", lengthen(3), short, long, long/short, theirs[0], theirs[1], theirs[1]/theirs[0])
	}
	return nil
}
