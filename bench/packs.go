//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
)

// A dictionaryRun has each document compressed alone. Its time is that of reading them all.
type dictionaryRun struct {
	Bytes   int64
	Seconds float64
}

func (b *bench) zstdWithDictionary(ctx context.Context) (run dictionaryRun, err error) {
	_, err = b.askPeer(ctx, &run, "zstd", b.path(plainCopy), b.path("frames"))
	return run, err
}

// packs measures those of this build, beside those of an earlier one and beside compressors.
func (b *bench) packs(ctx context.Context) error {
	earlier := &bench{scratch: b.path("earlier")}
	binary, err := filepath.Abs(b.earlier)
	if err = errors.Join(err, os.Mkdir(earlier.scratch, 0o700), os.Symlink(binary, earlier.path("runpipeline"))); err != nil {
		return err
	}
	if err := errors.Join(b.packSizes(ctx, earlier), b.table.Flush()); err != nil {
		return err
	}
	return b.packTimes(ctx, earlier)
}

// pack writes the folder named out, and returns its size as a share of its text.
func (b *bench) pack(ctx context.Context, flags ...string) (percent float64, _ error) {
	if _, err := b.replace(ctx, 2, "out", append(flags, "--format", dataset.Pack)...); err != nil {
		return 0, err
	}
	size, sizeErr := folderBytes(b.path("out"))
	m, err := dataset.ReadManifest(ctx, b.path("out"))
	if err = errors.Join(err, sizeErr); err != nil {
		return 0, err
	}
	return 100 * float64(size) / float64(m.TextBytes), nil
}

// packSizes gives the compressors the text alone, while a pack folder also holds tokens, ids and indexes.
func (b *bench) packSizes(ctx context.Context, earlier *bench) error {
	annotated := b.path("annotated-for-packs")
	if _, err := b.askPeer(ctx, new(int), "annotate", b.path(plainCopy), annotated, b.model, annotatedDocuments); err != nil {
		return err
	}
	inputs := [][]string{{"the corpus", "--input", b.corpus}, {"the noisy corpus", "--input", b.noisy}, {"annotated documents", "--input", annotated}}
	texts, _ := filepath.Glob(filepath.Join(b.texts, "*.txt"))
	for _, file := range texts {
		inputs = append(inputs, []string{filepath.Base(file), "--input", file, "--doc-per", "line"})
	}
	b.row("size, of the text\tpacks\tthe earlier build's\tratio")
	for _, in := range inputs {
		ours, err := b.pack(ctx, in[1:]...)
		theirs, earlierErr := earlier.pack(ctx, in[1:]...)
		if err = errors.Join(err, earlierErr); err != nil {
			return err
		}
		b.row("%s\t%.1f%%\t%.1f%%\t%.3f", in[0], ours, theirs, ours/theirs)
	}
	if b.misfit != "" {
		ours, err := b.packMisfit(ctx, b.corpus, b.misfit)
		theirs, earlierErr := earlier.packMisfit(ctx, b.corpus, b.misfit)
		if err = errors.Join(err, earlierErr); err != nil {
			return err
		}
		b.row("under the codebook of another text\t%.1f%%\t%.1f%%\t%.3f", ours, theirs, ours/theirs)
	}
	for _, peer := range [][]string{{"gzip", "-6"}, {"zstd", "-3"}, {"zstd", "-19"}, {"xz", "-6", "-T1"}} {
		var out bytes.Buffer
		command := exec.CommandContext(ctx, peer[0], append(peer[1:], "-c", b.path(textCopy))...)
		command.Stdout = &out
		if _, err := measure(command); err != nil {
			return err
		}
		b.row("the corpus, by %s %s\t%.1f%%\t\t", peer[0], peer[1], 100*float64(out.Len())/float64(b.textBytes))
	}
	zstd, err := b.zstdWithDictionary(ctx)
	b.row("by zstd -19 with a dictionary, each document alone\t%.1f%%\t\t", 100*float64(zstd.Bytes)/float64(b.textBytes))
	return err
}

// packMisfit packs the later files of a list under the codebook of the first.
func (b *bench) packMisfit(ctx context.Context, folder, files string) (percent float64, _ error) {
	var flags []string
	for name := range strings.SplitSeq(files, ",") {
		flags = append(flags, "--input", filepath.Join(folder, name))
	}
	_, err := b.pack(ctx, slices.Clip(flags[:2])...)
	if err = errors.Join(err, os.Rename(dataset.CodebookPath(b.path("out")), b.path("misfit"))); err != nil {
		return 0, err
	}
	return b.pack(ctx, append(flags[2:], "--codebook", b.path("misfit"))...)
}

var packComparisons = []comparison{
	{"pack job", "job", "the earlier build", "earlier job", "s"},
	{"on ten times the corpus", "tenfold", "gzip -6", "gzip", "s"},
	{"on 20 million distinct words", "distinct", "the earlier build", "earlier distinct", "MB"},
	{"cat", "cat", "zstd with a dictionary", "zstd", "s"}, {"cat", "cat", "the earlier build", "earlier cat", "s"},
	{"decoding to text", "text", "zstd with a dictionary", "zstd", "s"},
	{"decoding to words", "words", "zstd with a dictionary", "zstd", "s"},
	{"decoding to text, tokens and norms", "everything", "zstd with a dictionary", "zstd", "s"},
	{"each text, in random order", "random text", "zstd with a dictionary", "zstd", "s"},
	{"with its tokens and norms", "random everything", "zstd with a dictionary", "zstd", "s"},
	{"one get, in a new process", "get", "the earlier build", "earlier get", "s"},
}

func (b *bench) packTimes(ctx context.Context, earlier *bench) error {
	err := errors.Join(b.createDistinctWords(), b.create("tenfold.txt", func(w io.Writer) error { return b.repeat(w, textCopy, 10) }), b.copyTenfold())
	f := figures{}
	for prefix, build := range map[string]*bench{"": b, "earlier ": earlier} {
		job, jobErr := build.job(ctx, b.path(distinctWords), 1, "--format", dataset.Pack)
		f.add(prefix+"distinct", megabytes(job.peakBytes))
		err = errors.Join(err, jobErr)
	}
	job, jobErr := b.job(ctx, b.path("tenfold"), 1, "--format", dataset.Pack)
	gzip, gzipErr := measure(exec.CommandContext(ctx, "gzip", "-6", "-c", b.path("tenfold.txt")))
	f.add("tenfold", job.seconds)
	f.add("gzip", gzip.seconds)
	err = errors.Join(err, jobErr, gzipErr)
	for round := 0; round < b.rounds && err == nil; round++ {
		err = errors.Join(earlier.timePackCommands(ctx, f, b.corpus, "earlier "), b.timePackCommands(ctx, f, b.corpus, ""), b.timeDecoding(ctx, f))
		zstd, zstdErr := b.zstdWithDictionary(ctx)
		f.add("zstd", zstd.Seconds)
		err = errors.Join(err, zstdErr)
	}
	if err == nil {
		b.row("\none core\tpacks\tbeside\ttheirs\ttheirs to ours")
		b.printComparisons(packComparisons, f)
	}
	return err
}

func (b *bench) timePackCommands(ctx context.Context, f figures, corpus, prefix string) error {
	job, err := b.job(ctx, corpus, 1, "--format", dataset.Pack)
	m, manifestErr := dataset.ReadManifest(ctx, b.path("out"))
	if err = errors.Join(err, manifestErr); err != nil {
		return err
	}
	cat, catErr := b.runpipeline(ctx, 1, "cat", b.path("out"))
	get, getErr := b.runpipeline(ctx, 1, "get", b.path("out"), "--index", fmt.Sprint(m.Documents/2))
	f.add(prefix+"job", job.seconds)
	f.add(prefix+"cat", cat.seconds)
	f.add(prefix+"get", get.seconds)
	return errors.Join(catErr, getErr)
}

func readThrough(ctx context.Context, packs *dataset.Dataset, detail document.Detail) (err error) {
	if detail == document.TextOnly {
		nothing := func(dst []byte, _ document.Record) ([]byte, error) { return dst, nil }
		for _, readErr := range packs.Print(ctx, func() func([]byte, document.Record) ([]byte, error) { return nothing }) {
			err = errors.Join(err, readErr)
		}
		return err
	}
	for _, readErr := range packs.Batches(ctx) {
		err = errors.Join(err, readErr)
	}
	return err
}

// timeDecoding reads the folder named out in this process. The time includes checking it, but not opening its codebook.
func (b *bench) timeDecoding(ctx context.Context, f figures) (err error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for name, detail := range map[string]document.Detail{"text": document.TextOnly, "words": document.WordsOnly, "everything": document.Everything} {
		packs, err := dataset.OpenDetail(ctx, b.path("out"), detail)
		if err != nil {
			return err
		}
		_, err = packs.Get(ctx, 0)
		started := time.Now()
		err = errors.Join(err, readThrough(ctx, packs, detail))
		f.add(name, time.Since(started).Seconds())
		order := rand.New(rand.NewPCG(0, 0)).Perm(int(packs.Manifest().Documents))
		started = time.Now()
		for i := 0; i < len(order) && err == nil; i++ {
			_, err = packs.Get(ctx, int64(order[i]))
		}
		f.add("random "+name, time.Since(started).Seconds())
		if err = errors.Join(err, packs.Close()); err != nil {
			return err
		}
	}
	return nil
}
