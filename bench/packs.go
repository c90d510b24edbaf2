//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os/exec"
	"runtime"
	"time"

	"github.com/corpuspack/corpuspack/dataset"
)

// A dictionaryRun has each document compressed alone. Its time is that of reading them all.
type dictionaryRun struct {
	Bytes   int64
	Seconds float64
}

func (b *bench) zstdWithDictionary(ctx context.Context) (run dictionaryRun, err error) {
	_, err = b.askPeer(ctx, &run, "zstd", b.path(plainCopy))
	return run, err
}

// packs gives the peers the text alone, while a pack folder also holds tokens, ids and indexes.
func (b *bench) packs(ctx context.Context) error {
	_, err := b.job(ctx, b.corpus, 1, "--format", dataset.Pack)
	size, sizeErr := folderBytes(b.path("out"))
	if err = errors.Join(err, sizeErr); err != nil {
		return err
	}
	row := func(name string, bytes int64) {
		b.row("%s\t%.1f%%\t%.2f", name, 100*float64(bytes)/float64(b.textBytes), float64(size)/float64(bytes))
	}
	b.row("%.1f MB of text\tsize\tpacks' size to it", megabytes(b.textBytes))
	row("a folder of packs", size)
	for _, peer := range [][]string{{"gzip", "-6"}, {"zstd", "-3"}, {"zstd", "-19"}, {"xz", "-6", "-T1"}} {
		var out bytes.Buffer
		command := exec.CommandContext(ctx, peer[0], append(peer[1:], "-c", b.path(textCopy))...)
		command.Stdout = &out
		if _, err := measure(command); err != nil {
			return err
		}
		row(peer[0]+" "+peer[1], int64(out.Len()))
	}
	zstd, err := b.zstdWithDictionary(ctx)
	row("zstd -19 with a dictionary, each document alone", zstd.Bytes)
	ours, readErr := b.timeRandomReads(ctx)
	b.row("\nreading every document in random order\tpacks\tzstd with a dictionary\tratio")
	b.row("tokens and text, against text\t%.2f s\t%.2f s\t%.1f", ours, zstd.Seconds, ours/zstd.Seconds)
	return errors.Join(err, readErr)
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
		rounds = append(rounds, time.Since(started).Seconds())
	}
	return median(rounds), nil
}
