//go:build linux

package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"

	"github.com/corpuspack/corpuspack/dataset"
)

//go:embed dedup_peer.py
var dedupScript string

// A dedupJob is a job on one core, with its median processor time, its peak memory and the documents that it has kept.
type dedupJob struct {
	input string
	flags []string

	Seconds   float64
	Documents int64
	peakBytes int64
}

// runInTurn runs each job once a round, so that they all meet the same load.
func (b *bench) runInTurn(ctx context.Context, rounds int, jobs ...*dedupJob) error {
	seconds := make([][]float64, len(jobs))
	for range rounds {
		for i, job := range jobs {
			used, err := b.job(ctx, job.input, 1, job.flags...)
			if err != nil {
				return err
			}
			m, err := dataset.ReadManifest(ctx, b.path("out"))
			if err != nil {
				return err
			}
			seconds[i] = append(seconds[i], used.cpuSeconds)
			job.Seconds, job.Documents, job.peakBytes = median(seconds[i]), m.Documents, max(job.peakBytes, used.peakBytes)
		}
	}
	return nil
}

// dedup sets --dedup near beside datatrove's four stages, which must keep as many documents, and --dedup exact beside a plain job.
func (b *bench) dedup(ctx context.Context) error {
	fmt.Fprintf(os.Stderr, "Running datatrove on %.1f MB of text, which takes minutes.\n", megabytes(b.textBytes))
	var peer dedupJob
	if _, err := b.askScript(ctx, dedupScript, &peer, b.corpus, b.path("peer-minhash")); err != nil {
		return err
	}
	near := &dedupJob{input: b.corpus, flags: []string{"--format", "jsonl", "--dedup", "near"}}
	if err := b.runInTurn(ctx, b.rounds, near); err != nil {
		return err
	} else if near.Documents != peer.Documents {
		return fmt.Errorf("we keep %d documents, and datatrove %d", near.Documents, peer.Documents)
	}
	b.row("one core, %.1f MB of text\tdocuments kept\ttime\tbeside\tits time\tratio", megabytes(b.textBytes))
	b.row("near, to jsonl\t%d\t%.2f s\tdatatrove\t%.1f s\t%.0f", near.Documents, near.Seconds, peer.Seconds, peer.Seconds/near.Seconds)
	for _, format := range []string{dataset.DocBin, "jsonl"} {
		plain := &dedupJob{input: b.corpus, flags: []string{"--format", format}}
		exact := &dedupJob{input: b.corpus, flags: []string{"--format", format, "--dedup", "exact"}}
		if err := b.runInTurn(ctx, b.rounds, plain, exact); err != nil {
			return err
		}
		b.row("exact, to %s\t%d\t%.2f s\tno --dedup\t%.2f s\t%+.0f%%", format, exact.Documents, exact.Seconds, plain.Seconds, 100*(exact.Seconds/plain.Seconds-1))
	}
	return nil
}

// dedupScaling has millions of short documents, with no copies, with half of them copies, and with all of them one text.
func (b *bench) dedupScaling(ctx context.Context) error {
	const million = 1_000_000
	err := errors.Join(
		b.createShortTexts("different.jsonl", million, million), b.createShortTexts("same.jsonl", million, 1),
		b.createShortTexts("few.jsonl", 2*million, million), b.createShortTexts("many.jsonl", 20*million, 10*million),
	)
	if err != nil {
		return err
	}
	b.row("one core, documents of 12 words\tkept\ttime\tratio to the row above\tpeak memory")
	for _, method := range []string{"exact", "near"} {
		job := func(name string) *dedupJob { return &dedupJob{input: b.path(name), flags: []string{"--dedup", method}} }
		report := func(name string, job, above *dedupJob) {
			ratio := ""
			if above != nil {
				ratio = fmt.Sprintf("%.2f", job.Seconds/above.Seconds)
			}
			b.row("%s: %s\t%d\t%.1f s\t%s\t%.0f MB", method, name, job.Documents, job.Seconds, ratio, megabytes(job.peakBytes))
		}
		different, same, few, many := job("different.jsonl"), job("same.jsonl"), job("few.jsonl"), job("many.jsonl")
		if err := errors.Join(b.runInTurn(ctx, b.rounds, different, same), b.runInTurn(ctx, 1, few, many)); err != nil {
			return err
		}
		report("a million different texts", different, nil)
		report("a million copies of one", same, different)
		report("2 million, half of them copies", few, nil)
		report("20 million, half of them copies", many, few)
	}
	return nil
}

// createShortTexts writes so many different texts, and then copies of them in another order.
func (b *bench) createShortTexts(name string, documents, different int) error {
	const scramble = 7919 // a prime, so that every text comes again
	random, words := rand.New(rand.NewPCG(1, 1)), make([]string, 5000)
	for i := range words {
		for range 3 + random.IntN(5) {
			words[i] += string(rune('a' + random.IntN(26)))
		}
	}
	return b.create(name, func(w io.Writer) (err error) {
		var line []byte
		for n := 0; n < documents && err == nil; n++ {
			text := n
			if n >= different {
				text = n * scramble % different
			}
			draws := rand.NewPCG(uint64(text), 2)
			line = fmt.Appendf(line[:0], `{"id": "doc-%d", "text": "`, n)
			for range 12 {
				line = append(append(line, words[draws.Uint64()%uint64(len(words))]...), ' ')
			}
			_, err = w.Write(append(line[:len(line)-1], ".\"}\n"...))
		}
		return err
	})
}
