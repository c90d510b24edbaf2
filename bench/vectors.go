//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/corpuspack/corpuspack/vectors"
)

// writeTable writes random vectors as fastText prints them, with five significant digits.
func (b *bench) writeTable(name string, rows, width int) (path string, bytes int64, err error) {
	random := rand.New(rand.NewPCG(1, 1))
	err = b.create(name, func(w io.Writer) error {
		line := fmt.Appendf(nil, "%d %d\n", rows, width)
		for row := range rows {
			line = fmt.Appendf(line, "word%d ", row)
			for range width {
				line = append(strconv.AppendFloat(line, random.NormFloat64()/4, 'g', 5, 32), ' ')
			}
			n, err := w.Write(append(line, '\n'))
			line = line[:0]
			bytes += int64(n)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return b.path(name), bytes, err
}

// command returns the median time and the greatest peak of the rounds.
func (b *bench) command(ctx context.Context, args ...string) (usage, error) {
	var seconds []float64
	var peak int64
	for range b.rounds {
		used, err := measure(exec.CommandContext(ctx, b.path("runpipeline"), args...))
		if err != nil {
			return used, err
		}
		seconds = append(seconds, used.seconds)
		peak = max(peak, used.peakBytes)
	}
	return usage{seconds: median(seconds), peakBytes: peak}, nil
}

func (b *bench) tables(ctx context.Context) error {
	const rows, width, queries = 50_000, 300, 200
	path, bytes, err := b.writeTable("table.vec", rows, width)
	if err != nil {
		return err
	}
	words := make([]string, queries)
	for i := range words {
		words[i] = fmt.Sprint("word", i*rows/queries)
	}
	var peer gensimRun
	_, peerErr := b.askPeer(ctx, &peer, append([]string{"gensim", path}, words...)...)
	similar, err := b.command(ctx, "vectors", "similar", path, words[0])
	if err = errors.Join(peerErr, err); err != nil {
		return err
	}
	b.row("a table of %d by %d, %.0f MB of text, on %d cores\tcorpuspack\tgensim %s\tratio", rows, width, megabytes(bytes), runtime.GOMAXPROCS(0), peer.Version)
	b.row("vectors similar, against loading alone\t%.2f s\t%.1f s\t%.0f times faster", similar.seconds, peer.Load, peer.Load/similar.seconds)
	if err := b.searches(path, words, peer); err != nil {
		return err
	}
	return b.nativeOpening(ctx)
}

type gensimRun struct {
	Version   string
	Load      float64
	Search    []float64
	Neighbors [][]string
}

// openMeasured also returns all that was allocated, garbage included, which bounds how far the heap grew.
func openMeasured(path string) (table *vectors.Table, grown uint64, err error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	table, err = vectors.Open(path, vectors.Options{})
	runtime.ReadMemStats(&after)
	return table, after.TotalAlloc - before.TotalAlloc, err
}

func (b *bench) searches(path string, words []string, peer gensimRun) error {
	table, grown, err := openMeasured(path)
	if err != nil {
		return err
	}
	var seconds []float64
	var queries [][]float32
	for i, word := range words {
		started := time.Now()
		found, err := table.SimilarTo(word, len(peer.Neighbors[i]))
		seconds = append(seconds, time.Since(started).Seconds())
		queries = append(queries, table.Get(word))
		if err != nil || !slices.EqualFunc(found, peer.Neighbors[i], func(n vectors.Neighbor, key string) bool { return n.Key.Text == key }) {
			return errors.Join(err, fmt.Errorf("the neighbours of %s are not gensim's, %s", word, strings.Join(peer.Neighbors[i], " ")))
		}
	}
	started := time.Now()
	_, err = table.MostSimilar(10, queries...)
	together := time.Since(started).Seconds() / float64(len(queries))

	rows, width := table.Shape()
	ours, theirs := median(seconds), median(peer.Search)
	b.row("ten neighbours\t%.2f ms\t%.2f ms\t%.2f times faster", 1e3*ours, 1e3*theirs, theirs/ours)
	b.row("the same, %d queries at once\t%.2f ms\t\t%.1f times faster", len(queries), 1e3*together, theirs/together)
	b.row("allocated in loading\t%.0f MB\t\t%.2f of the matrix", megabytes(int64(grown)), float64(grown)/float64(4*rows*width))
	return err
}

func (b *bench) nativeOpening(ctx context.Context) error {
	const rows, width = 1_000_000, 100
	text, _, err := b.writeTable("million.vec", rows, width)
	native := b.path("million.native")
	if err == nil {
		_, err = measure(exec.CommandContext(ctx, b.path("runpipeline"), "vectors", "convert", text, native))
	}
	var seconds [2][]float64
	for i := 0; i < 2*b.rounds && err == nil; i++ {
		started := time.Now()
		var table *vectors.Table
		if table, err = vectors.Open([]string{native, text}[i%2], vectors.Options{}); err == nil {
			if _, found := table.Row("word999999"); !found {
				err = errors.New("the table lacks its last word")
			}
			seconds[i%2] = append(seconds[i%2], time.Since(started).Seconds())
			err = errors.Join(err, table.Close())
		}
	}
	if err == nil {
		b.row("\na table of %d by %d\tnative\ttext\tratio", rows, width)
		b.row("opening, and one look-up\t%.2f ms\t%.2f s\t%.0f times faster", 1e3*median(seconds[0]), median(seconds[1]), median(seconds[1])/median(seconds[0]))
	}
	return errors.Join(err, os.Remove(text), os.Remove(native))
}
