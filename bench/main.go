//go:build linux

// Bench runs corpuspack and its peers side by side, and prints the ratios.
// docs/performance.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// A bench holds what the sections share.
type bench struct {
	corpus, noisy, python, model, texts, nltk, chart string
	fastText                                         string
	earlier, misfit, prose                           string
	rounds                                           int
	scratch                                          string // a folder
	table                                            *tabwriter.Writer

	english   *tokenizer.Rules
	plan      *input.Plan // of the corpus
	textBytes int64
	peer      *peerJob // measured once, when first needed
}

type section struct {
	name string
	run  func(*bench, context.Context) error
}

// Memory comes early: a child's peak memory is never reported as less than this process's.
var sections = []section{
	{"speed", (*bench).speed}, {"scaling", (*bench).scaling}, {"growth", (*bench).growth}, {"memory", (*bench).memory},
	{"extremes", (*bench).extremes},
	{"report", (*bench).report},
	{"printing", (*bench).printing}, {"merge", (*bench).merge}, {"packs", (*bench).packs}, {"stalls", (*bench).stalls}, {"languages", (*bench).languages},
	{"tables", (*bench).tables},
	{"filters", (*bench).filters},
	{"dedup", (*bench).dedup}, {"dedup-scaling", (*bench).dedupScaling},
	{"classify", (*bench).classify},
	{"search", (*bench).search}, {"iob", (*bench).iob}, {"python", (*bench).fromPython},
	{"training", (*bench).training}, {"models", (*bench).models},
}

// neededFlags are the flags without a default that each section needs, besides --corpus.
var neededFlags = map[string][]string{
	"speed":     {"model", "noisy"},
	"merge":     {"model"},
	"packs":     {"earlier", "model", "noisy", "texts"},
	"languages": {"texts"},
	"iob":       {"nltk"},
	"models":    {"nltk"},
}

func main() {
	b := &bench{table: tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)}
	flag.StringVar(&b.corpus, "corpus", "", "a `folder` of JSON Lines with id and text, some tens of MB of it")
	flag.StringVar(&b.noisy, "noisy", "", "another `folder`, of short and noisy documents, for the section speed")
	flag.StringVar(&b.prose, "prose", "", "a `list` of the corpus's files that are prose, which the section speed also times alone")
	flag.StringVar(&b.chart, "chart", "", "the SVG `file` that the section speed draws, if any")
	flag.StringVar(&b.python, "python", "python3", "a `Python` that has bench/requirements.txt installed")
	flag.StringVar(&b.model, "model", "", "the `folder` of a spaCy model with word vectors, for the sections speed and merge")
	flag.StringVar(&b.texts, "texts", "", "a `folder` of files such as de.txt, with a few MB of paragraphs on lines, for the section languages")
	flag.StringVar(&b.nltk, "nltk", "", "the `folder` of the NLTK data, with conll2002 and sentence_polarity unpacked, for the sections iob and models")
	flag.StringVar(&b.fastText, "fasttext", "fasttext", "fastText's `command`, for the section classify")
	flag.StringVar(&b.earlier, "earlier", "", "the `runpipeline` of a release that writes packs of version 1, for the section packs")
	flag.StringVar(&b.misfit, "misfit", "", "a `list` of the corpus's files; the section packs fits a codebook to the first, and packs the others with it")
	flag.IntVar(&b.rounds, "rounds", 5, "how many times corpuspack runs; the median counts")
	only := flag.String("only", "speed,scaling,growth,memory,extremes,report,printing,merge,packs,stalls,languages,tables", "the `sections` to run")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if name := os.Getenv(loadVariable); name != "" {
		err = printLoadTime(name)
	} else if corpus := os.Getenv(loopVariable); corpus != "" {
		err = plainLoop(ctx, corpus)
	} else {
		err = b.run(ctx, strings.Split(*only, ","))
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context, chosen []string) (err error) {
	if b.corpus == "" || b.rounds < 1 {
		return errors.New("give --corpus, and at least one round; see --help")
	}
	for _, name := range chosen {
		if err := checkSection(name); err != nil {
			return err
		}
	}
	if b.english, err = tokenizer.Load("en"); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "corpuspack-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	if _, err := measure(exec.CommandContext(ctx, "go", "build", "-o", b.path("runpipeline"), "github.com/corpuspack/corpuspack/cmd/runpipeline")); err != nil {
		return err
	}
	if err := b.copyCorpus(ctx); err != nil {
		return err
	}
	for _, s := range sections {
		if slices.Contains(chosen, s.name) {
			if err := errors.Join(s.run(b, ctx), b.table.Flush()); err != nil {
				return err
			}
			fmt.Println()
		}
	}
	return nil
}

// checkSection fails unless a section exists, and the flags that it needs are given.
func checkSection(name string) error {
	if !slices.ContainsFunc(sections, func(s section) bool { return s.name == name }) {
		return fmt.Errorf("there is no section %q; see --help", name)
	}
	for _, needed := range neededFlags[name] {
		if flag.Lookup(needed).Value.String() == "" {
			return fmt.Errorf("the section %s needs --%s; give it, or choose sections with --only", name, needed)
		}
	}
	return nil
}

func (b *bench) path(name string) string { return filepath.Join(b.scratch, name) }

func (b *bench) row(format string, args ...any) { _, _ = fmt.Fprintf(b.table, format+"\n", args...) }

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func megabytes(bytes int64) float64 { return float64(bytes) / 1e6 }
