//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/clipperhouse/uax29/v2/words"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// figures are what has been measured on one corpus, by name. Most are seconds.
type figures map[string][]float64

func (f figures) add(name string, value float64) { f[name] = append(f[name], value) }

// A comparison is a row of the table.
type comparison struct {
	work, ours, peer, theirs string // ours and theirs are names of figures
	unit                     string
}

var (
	onEveryCorpus = []comparison{
		{"tokenizer", "tokenizer", "spaCy", "spaCy tokenizer", "s"}, {"tokenizer", "tokenizer", "BlingFire", "blingfire", "s"},
		{"tokenizer", "tokenizer", "gensim", "gensim", "s"}, {"tokenizer", "tokenizer", "uax29", "uax29", "s"},
		{"whole job", "job", "spaCy", "spaCy job", "s"}, {"whole job", "job", "datatrove", "datatrove", "s"},
		{"DocBins", "size", "spaCy", "spaCy size", "MB"},
	}
	onTheFirst = []comparison{
		{"with vectors", "vectors", "spaCy", "spaCy vectors", "s"},
		{"whole job", "job", "a plain loop", "loop", "s"},
		{"a tenth of ten times the corpus", "tenfold", "the corpus", "job", "s"}, {"its peak memory", "tenfold peak", "the corpus", "peak", "MB"},
	}
)

// A step adds to the figures.
type step func(context.Context, figures) error

func (b *bench) speed(ctx context.Context) error {
	noisy, err := b.withCorpus(ctx, "noisy", b.noisy)
	if err != nil {
		return err
	}
	b.row("one core\tcorpuspack\tbeside\ttheirs\ttheirs to ours")
	f, err := b.compare(ctx, slices.Concat(onEveryCorpus, onTheFirst), []step{b.timeDocBins, b.timePlainLoop, b.timeVectors},
		[]step{b.timeSpaCy, b.timeOtherTokenizers, b.timeTenfold, b.timeDatatrove, b.timeSpaCyWithVectors})
	if err == nil {
		_, err = noisy.compare(ctx, onEveryCorpus, []step{noisy.timeDocBins}, []step{noisy.timeSpaCy, noisy.timeOtherTokenizers, noisy.timeDatatrove})
	}
	if err == nil && b.prose != "" {
		err = b.compareOnProse(ctx)
	}
	if err != nil || b.chart == "" {
		return err
	}
	bars := []bar{{"corpuspack", megabytes(b.textBytes) / median(f["tokenizer"])}}
	for _, c := range onEveryCorpus {
		if c.ours == "tokenizer" {
			bars = append(bars, bar{c.peer, megabytes(b.textBytes) / median(f[c.theirs])})
		}
	}
	return os.WriteFile(b.chart, drawChart(bars), 0o644)
}

// withCorpus returns a bench for another corpus, with a scratch folder of this name.
func (b *bench) withCorpus(ctx context.Context, name, corpus string) (*bench, error) {
	other := &bench{corpus: corpus, python: b.python, rounds: b.rounds, scratch: b.path(name), table: b.table, english: b.english}
	return other, errors.Join(os.Mkdir(other.scratch, 0o700), os.Link(b.path("runpipeline"), other.path("runpipeline")), other.copyCorpus(ctx))
}

// compareOnProse leaves out the files with markup, on which spaCy is slowest.
func (b *bench) compareOnProse(ctx context.Context) error {
	folder := b.path("prose-files")
	err := os.Mkdir(folder, 0o700)
	for name := range strings.SplitSeq(b.prose, ",") {
		file, readErr := os.ReadFile(filepath.Join(b.corpus, name))
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(folder, name), file, 0o600))
	}
	if err != nil {
		return err
	}
	prose, err := b.withCorpus(ctx, "prose", folder)
	if err != nil {
		return err
	}
	rows := slices.DeleteFunc(slices.Clone(onEveryCorpus), func(c comparison) bool { return c.peer == "datatrove" })
	_, err = prose.compare(ctx, rows, []step{prose.timeDocBins}, []step{prose.timeSpaCy, prose.timeOtherTokenizers})
	return err
}

// compare spreads our rounds between the steps that run once, since a shared machine's speed drifts over minutes.
func (b *bench) compare(ctx context.Context, rows []comparison, eachRound, once []step) (figures, error) {
	var steps []step
	for round := range b.rounds {
		steps = slices.Concat(steps, eachRound, once[round*len(once)/b.rounds:(round+1)*len(once)/b.rounds])
	}
	f := figures{}
	for _, run := range steps {
		if err := run(ctx, f); err != nil {
			return nil, err
		}
	}
	if ours, theirs := f["tokens"][0], float64(b.peer.Tokens); ours != theirs {
		return nil, fmt.Errorf("corpuspack made %.0f tokens and spaCy %.0f, so they did not do the same work", ours, theirs)
	}
	b.row("%.1f MB of text, %d tokens, spaCy %s\t\t\t\t", megabytes(b.textBytes), b.peer.Tokens, b.peer.Version)
	b.printComparisons(rows, f)
	return f, nil
}

func (b *bench) printComparisons(rows []comparison, f figures) {
	for _, c := range rows {
		ours, theirs := median(f[c.ours]), median(f[c.theirs])
		b.row("  %s\t%.3g %s\t%s\t%.3g %[3]s\t%.3[6]g", c.work, ours, c.unit, c.peer, theirs, theirs/ours)
	}
}

// timeTokenizer gives the batches to a new tokenizer, on one core, and times only its part.
func timeTokenizer(rules *tokenizer.Rules, each func(func(*document.Batch) error) error) (seconds float64, err error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	t := tokenizer.New(rules)
	err = each(func(batch *document.Batch) error {
		started := time.Now()
		_, err := t.TokenizeBatch(batch)
		seconds += time.Since(started).Seconds()
		return err
	})
	return seconds, err
}

func (b *bench) timeDocBins(ctx context.Context, f figures) error {
	tokenizing, err := timeTokenizer(b.english, func(use func(*document.Batch) error) error { return eachBatch(ctx, b.plan, use) })
	job, jobErr := b.job(ctx, b.corpus, 1)
	manifest, manifestErr := dataset.ReadManifest(ctx, b.path("out"))
	if err = errors.Join(err, jobErr, manifestErr); err != nil {
		return err
	}
	var written int64
	for _, shard := range manifest.Shards {
		written += shard.Bytes
	}
	for name, value := range map[string]float64{
		"tokenizer": tokenizing, "job": job.seconds, "size": megabytes(written), "tokens": float64(manifest.Tokens), "peak": megabytes(job.peakBytes),
	} {
		f.add(name, value)
	}
	return nil
}

func (b *bench) timeSpaCy(ctx context.Context, f figures) error {
	err := b.runPeer(ctx)
	for name, value := range map[string]float64{"tokenizer": b.peer.Tokenizer, "job": b.peer.Job, "size": megabytes(b.peer.Bytes)} {
		f.add("spaCy "+name, value)
	}
	return err
}

func (b *bench) timeVectors(ctx context.Context, f figures) error {
	job, err := b.job(ctx, b.corpus, 1, "--vectors", b.model)
	f.add("vectors", job.seconds)
	return err
}

func (b *bench) timeSpaCyWithVectors(ctx context.Context, f figures) error {
	var peer peerJob
	_, err := b.askPeer(ctx, &peer, "job", b.path(plainCopy), b.path("peer.spacy"), b.model)
	f.add("spaCy vectors", peer.Job)
	return err
}

func (b *bench) timePeer(ctx context.Context, f figures, name string, args ...string) error {
	var seconds float64
	_, err := b.askPeer(ctx, &seconds, args...)
	f.add(name, seconds)
	return err
}

func (b *bench) timeOtherTokenizers(ctx context.Context, f figures) error {
	var seconds float64
	var segments []string
	err := eachBatch(ctx, b.plan, func(batch *document.Batch) error {
		started := time.Now()
		for doc := range batch.Docs() {
			segments = segments[:0]
			for found := words.FromString(doc.Text()); found.Next(); {
				segments = append(segments, found.Value())
			}
		}
		seconds += time.Since(started).Seconds()
		return nil
	})
	f.add("uax29", seconds)
	return errors.Join(err, b.timePeer(ctx, f, "blingfire", "words", "blingfire", b.path(plainCopy)), b.timePeer(ctx, f, "gensim", "words", "gensim", b.path(plainCopy)))
}

func (b *bench) timeDatatrove(ctx context.Context, f figures) error {
	return b.timePeer(ctx, f, "datatrove", "datatrove", b.path(plainCopy), b.path("datatrove"))
}

func (b *bench) timePlainLoop(ctx context.Context, f figures) error {
	loop := exec.CommandContext(ctx, "/proc/self/exe")
	loop.Env = append(os.Environ(), "GOMAXPROCS=1", "GOGC=50", loopVariable+"="+b.corpus, "TMPDIR="+b.scratch)
	used, err := measure(loop)
	f.add("loop", used.seconds)
	return err
}

func (b *bench) timeTenfold(ctx context.Context, f figures) error {
	err := b.copyTenfold()
	job, jobErr := b.job(ctx, b.path("tenfold"), 1)
	f.add("tenfold", job.seconds/10)
	f.add("tenfold peak", megabytes(job.peakBytes))
	return errors.Join(err, jobErr)
}
