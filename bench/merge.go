//go:build linux

package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/corpuspack/corpuspack/dataset"
)

// annotatedDocuments is as many as a model annotates in about two minutes.
const annotatedDocuments = "1500"

func (b *bench) runMerge(ctx context.Context, cores int, output string, args ...string) (usage, error) {
	return b.replace(ctx, cores, output, append([]string{"merge"}, args...)...)
}

func (b *bench) merge(ctx context.Context) error {
	ours := b.path("ours")
	theirs := b.path("theirs")
	annotated := b.path("annotated")
	_, err := b.job(ctx, b.corpus, 2, "--shard-size", "8MB")
	if err = errors.Join(err, os.Rename(b.path("out"), ours)); err != nil {
		return err
	}
	_, err = b.askPeer(ctx, new(int), "resave", ours, theirs)
	_, modelErr := b.askPeer(ctx, new(int), "annotate", b.path(plainCopy), annotated, b.model, annotatedDocuments)
	if err = errors.Join(err, modelErr); err != nil {
		return err
	}
	b.row("merging to one DocBin\tone core\ttwo cores\tspaCy\tratio on one core")
	for _, in := range []struct{ name, path string }{{"our shards", ours}, {"the same, saved by spaCy", theirs}, {"annotated by the model", annotated}} {
		if err := b.timeMerge(ctx, in.name, in.path); err != nil {
			return err
		}
	}
	return errors.Join(b.mergeMemory(ctx, ours, theirs), b.annotatedSizes(ctx, annotated))
}

func (b *bench) timeMerge(ctx context.Context, name, folder string) error {
	var peer float64
	_, err := b.askPeer(ctx, &peer, "merge", folder, b.path("peer.spacy"))
	var seconds [2][]float64
	for i := 0; i < 2*b.rounds && err == nil; i++ {
		var used usage
		used, err = b.runMerge(ctx, 1+i%2, "merged.spacy", folder)
		seconds[i%2] = append(seconds[i%2], used.seconds)
	}
	if err == nil {
		b.row("%s\t%.2f s\t%.2f s\t%.1f s\t%.1f times faster", name, median(seconds[0]), median(seconds[1]), peer, peer/median(seconds[0]))
	}
	return err
}

func (b *bench) mergeMemory(ctx context.Context, folders ...string) error {
	b.row("\npeak memory, on two cores\tten times, to 32 MB shards\tnine times, to one DocBin\tten times, to one pack")
	for _, folder := range folders {
		tenfold := slices.Repeat([]string{folder}, 10)
		shards, shardsErr := b.runMerge(ctx, 2, "merged", tenfold...)
		file, fileErr := b.runMerge(ctx, 2, "merged.spacy", tenfold[1:]...) // ten may not fit
		pack, packErr := b.runMerge(ctx, 2, "merged.pack", tenfold...)
		if err := errors.Join(shardsErr, fileErr, packErr); err != nil {
			return err
		}
		b.row("%s\t%.0f MB\t%.0f MB\t%.0f MB", filepath.Base(folder), megabytes(shards.peakBytes), megabytes(file.peakBytes), megabytes(pack.peakBytes))
	}
	return nil
}

func (b *bench) annotatedSizes(ctx context.Context, folder string) error {
	theirs, err := folderBytes(folder)
	b.row("\nthe annotated documents\tcorpuspack\tspaCy's DocBins\tratio")
	for _, format := range []string{dataset.DocBin, dataset.Pack} {
		_, jobErr := b.job(ctx, folder, 2, "--format", format)
		ours, sizeErr := folderBytes(b.path("out"))
		if err = errors.Join(err, jobErr, sizeErr); err != nil {
			return err
		}
		b.row("as %s\t%.1f MB\t%.1f MB\t%.2f", format, megabytes(ours), megabytes(theirs), float64(ours)/float64(theirs))
	}
	return nil
}
