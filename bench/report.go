//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"

	"github.com/corpuspack/corpuspack/dataset"
)

// report sets the report on a folder beside the job that made it, both on every core.
func (b *bench) report(ctx context.Context) error {
	const copies = 10
	var err error
	for i := range copies {
		err = errors.Join(err, b.create(fmt.Sprintf("copy-%d.jsonl.gz", i), func(w io.Writer) error { return b.repeat(w, gzipCopy, 1) }))
	}
	if err = errors.Join(err, b.createDistinctWords()); err != nil {
		return err
	}
	b.row("report on\tits job\tthe report\tratio\tthe report's peak memory")
	tenfold := b.path("copy-*.jsonl.gz")
	for _, in := range []struct{ name, path, format string }{
		{"the corpus", b.corpus, dataset.DocBin}, {"ten times the corpus", tenfold, dataset.DocBin},
		{"the corpus", b.corpus, dataset.Pack}, {"ten times the corpus", tenfold, dataset.Pack},
		{"20 million distinct words", b.path(distinctWords), dataset.DocBin},
	} {
		var jobs, reports, peaks []float64
		for range b.rounds {
			job, err := b.job(ctx, in.path, runtime.NumCPU(), "--format", in.format)
			report, reportErr := measure(exec.CommandContext(ctx, b.path("runpipeline"), "report", b.path("out"), "--output", b.path("report.html"), "--force"))
			if err = errors.Join(err, reportErr); err != nil {
				return err
			}
			jobs = append(jobs, job.seconds)
			reports = append(reports, report.seconds)
			peaks = append(peaks, megabytes(report.peakBytes))
		}
		b.row("%s, as %s\t%.1f s\t%.1f s\t%.2f\t%.0f MB", in.name, in.format, median(jobs), median(reports), median(reports)/median(jobs), median(peaks))
	}
	return nil
}
