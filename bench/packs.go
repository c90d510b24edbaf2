//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
)

// packs gives the peers the text alone, while a pack folder also holds tokens, ids and indexes.
func (b *bench) packs(ctx context.Context) error {
	err := b.create("text", func(w io.Writer) error {
		return b.eachBatch(ctx, func(batch *document.Batch) (err error) {
			for doc := range batch.Docs() {
				_, writeErr := io.WriteString(w, doc.Text())
				err = errors.Join(err, writeErr)
			}
			return err
		})
	})
	var jobs []float64
	for i := 0; i < b.rounds && err == nil; i++ {
		var job usage
		job, err = b.job(ctx, b.corpus, 1, "--format", dataset.Pack)
		jobs = append(jobs, job.seconds)
	}
	size, sizeErr := folderSize(b.path("out"))
	if err = errors.Join(err, sizeErr); err != nil {
		return err
	}
	share := func(bytes int64) float64 { return 100 * float64(bytes) / float64(b.textBytes) }
	b.row("one core, %.1f MB of text\tsize\tpacks' size to it\ttime\ttime to packs'", megabytes(b.textBytes))
	b.row("a folder of packs\t%.1f%%\t\t%.1f s\t", share(size), median(jobs))
	for _, peer := range [][]string{{"gzip", "-6"}, {"zstd", "-3"}, {"zstd", "-19"}, {"xz", "-6", "-T1"}} {
		var out bytes.Buffer
		command := exec.CommandContext(ctx, peer[0], append(peer[1:], "-c", b.path("text"))...)
		command.Stdout = &out
		used, err := measure(command)
		if err != nil {
			return err
		}
		theirs := int64(out.Len())
		b.row("%s %s\t%.1f%%\t%.2f\t%.1f s\t%.2f", peer[0], peer[1], share(theirs), float64(size)/float64(theirs), used.seconds, used.seconds/median(jobs))
	}

	var zstd struct {
		Bytes   int64
		Seconds float64
	}
	_, err = b.askPeer(ctx, &zstd, "zstd", b.path(plainCopy))
	ours, readErr := b.timeRandomReads(ctx)
	b.row("zstd -19 with a dictionary, each document alone\t%.1f%%\t%.2f\t\t", share(zstd.Bytes), float64(size)/float64(zstd.Bytes))
	b.row("\nreading a random document\tpacks\tzstd with a dictionary\tratio")
	b.row("tokens and text, against text\t%.0f µs\t%.1f µs\t%.1f", 1e6*ours, 1e6*zstd.Seconds, ours/zstd.Seconds)
	return errors.Join(err, readErr)
}

func folderSize(folder string) (bytes int64, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return 0, err
		}
		bytes += info.Size()
	}
	return bytes, err
}

func (b *bench) timeRandomReads(ctx context.Context) (seconds float64, err error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	packs, err := dataset.Open(ctx, b.path("out"))
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, packs.Close()) }()
	order := rand.New(rand.NewPCG(0, 0)).Perm(int(packs.Manifest().Documents))
	var rounds []float64
	for range b.rounds {
		started := time.Now()
		for _, n := range order {
			if _, err := packs.Get(ctx, int64(n)); err != nil {
				return 0, err
			}
		}
		rounds = append(rounds, time.Since(started).Seconds()/float64(len(order)))
	}
	return median(rounds), nil
}
