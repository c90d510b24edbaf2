//go:build linux

package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
)

//go:embed search_peer.py
var searchScript string

// The peer writes these.
const searchSample, tokenPatterns, phrasePatterns = "sample.jsonl", "tokens.jsonl", "phrases.jsonl"

// A peerSearch is the processor's time that spaCy has taken, and the matches or entities that it has found.
type peerSearch struct {
	Seconds, Loading float64
	Found, Bytes     int64
}

// search runs everything on one core, and counts the processor's time. Ours includes the start of the process.
func (b *bench) search(ctx context.Context) error {
	var sample peerSearch
	if err := b.askSearchPeer(ctx, &sample, "draw", b.path(plainCopy), b.scratch); err != nil {
		return err
	}
	for folder, source := range map[string]string{"packs": b.corpus, "sample-packs": b.path(searchSample)} {
		if _, err := b.replace(ctx, 1, folder, "--input", source, "--format", dataset.Pack); err != nil {
			return err
		}
	}
	if err := errors.Join(b.searchPhrases(ctx), b.searchWildcards(ctx)); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Running spaCy's Matcher on %.1f MB of text, which takes minutes.\n", megabytes(sample.Bytes))
	b.row("one core, seconds per MB\tfound in the sample\tcorpuspack\tspaCy, on the sample\tratio")
	return errors.Join(b.searchTokenPatterns(ctx, sample.Bytes), b.labelByPhrases(ctx, sample.Bytes))
}

func (b *bench) askSearchPeer(ctx context.Context, answer *peerSearch, args ...string) error {
	_, err := b.askScript(ctx, searchScript, answer, args...)
	return err
}

// medianTime returns the median processor time of a program on one core, and the number that it prints, or else how many lines.
func (b *bench) medianTime(ctx context.Context, program string, args ...string) (seconds float64, found int64, _ error) {
	var times []float64
	var printed bytes.Buffer
	for range b.rounds {
		printed.Reset()
		command := exec.CommandContext(ctx, program, args...)
		command.Env, command.Stdout = append(os.Environ(), "GOMAXPROCS=1"), &printed
		used, err := measure(command)
		if err != nil {
			return 0, 0, err
		}
		times = append(times, used.cpuSeconds)
	}
	found, err := strconv.ParseInt(strings.TrimSpace(printed.String()), 10, 64)
	if err != nil {
		found = int64(bytes.Count(printed.Bytes(), []byte("\n")))
	}
	return median(times), found, nil
}

func (b *bench) timeSearch(ctx context.Context, folder string, args ...string) (seconds float64, found int64, _ error) {
	return b.medianTime(ctx, b.path("runpipeline"), append([]string{"search", b.path(folder)}, args...)...)
}

func (b *bench) searchPhrases(ctx context.Context) error {
	files, err := filepath.Glob(filepath.Join(b.corpus, "*.zst"))
	if err != nil || len(files) == 0 {
		return errors.New("the section search compares with zstd; give a --corpus of .zst files")
	}
	b.row("one core, a phrase in packs\tmatches\t--count\ta concordance\tzstd -dc | grep -c\tratio of --count")
	for _, phrase := range []string{"white whale", "New York", "in the", "the"} {
		counting, found, countErr := b.timeSearch(ctx, "packs", phrase, "--count")
		printing, lines, printErr := b.timeSearch(ctx, "packs", phrase)
		grep, _, grepErr := b.medianTime(ctx, "sh", append([]string{"-c", `zstd -dc "$@" | grep -c "$0"; [ $? -le 1 ]`, phrase}, files...)...)
		if err := errors.Join(countErr, printErr, grepErr); err != nil {
			return err
		} else if found != lines {
			return fmt.Errorf("%q: %d matches are counted, and %d printed", phrase, found, lines)
		}
		b.row("%s\t%d\t%.2f s\t%.2f s\t%.2f s\t%.1f", phrase, found, counting, printing, grep, counting/grep)
	}
	b.row("")
	return nil
}

// searchWildcards sets a huge document beside one of a quarter of its size.
func (b *bench) searchWildcards(ctx context.Context) error {
	const tokens = 4_000_000
	for folder, count := range map[string]int{"long": tokens, "quarter": tokens / 4} {
		if err := os.WriteFile(b.path("long.txt"), bytes.Repeat([]byte("one two three four "), count/4), 0o600); err != nil {
			return err
		}
		if _, err := b.replace(ctx, 1, folder, "--input", b.path("long.txt"), "--format", dataset.Pack); err != nil {
			return err
		}
	}
	b.row("ten wildcards with *, in a document of 4 million tokens\tmatches\ttime\tratio to a quarter of it")
	stars := strings.Repeat(`{"OP": "*"}, `, 9) + `{"OP": "*"}`
	for _, c := range []struct{ name, pattern, flag string }{
		{"--count", stars, "--count"},
		{"--limit 10", stars, "--limit=10"},
		{"and then a number, which never comes", stars + `, {"IS_DIGIT": true}`, "--as=jsonl"},
	} {
		if err := os.WriteFile(b.path("stars.jsonl"), fmt.Appendf(nil, `{"label": "ANY", "pattern": [%s]}`, c.pattern), 0o600); err != nil {
			return err
		}
		long, found, longErr := b.timeSearch(ctx, "long", "--patterns", b.path("stars.jsonl"), c.flag)
		quarter, _, err := b.timeSearch(ctx, "quarter", "--patterns", b.path("stars.jsonl"), c.flag)
		if err = errors.Join(longErr, err); err != nil {
			return err
		}
		b.row("%s\t%d\t%.2f s\t%.1f", c.name, found, long, long/quarter)
	}
	b.row("")
	return nil
}

func (b *bench) addSearchRow(name string, seconds float64, textBytes int64, theirs peerSearch) {
	ours, peer := seconds/megabytes(textBytes), theirs.Seconds/megabytes(theirs.Bytes)
	b.row("%s\t%d\t%.3f\t%.1f\t%.0f", name, theirs.Found, ours, peer, peer/ours)
}

func (b *bench) searchTokenPatterns(ctx context.Context, sampleBytes int64) error {
	theirs := peerSearch{Bytes: sampleBytes}
	peerErr := b.askSearchPeer(ctx, &theirs, "match", b.path(searchSample), b.path(tokenPatterns))
	sample, found, sampleErr := b.timeSearch(ctx, "sample-packs", "--patterns", b.path(tokenPatterns), "--count")
	whole, _, err := b.timeSearch(ctx, "packs", "--patterns", b.path(tokenPatterns), "--count")
	if err = errors.Join(peerErr, sampleErr, err); err != nil {
		return err
	} else if found != theirs.Found {
		return fmt.Errorf("we find %d matches, and spaCy's Matcher %d", found, theirs.Found)
	}
	b.addSearchRow("1,000 token patterns, on the corpus", whole, b.textBytes, theirs)
	b.addSearchRow("on the sample", sample, sampleBytes, theirs)
	return nil
}

// labelByPhrases times our whole job, with the loading of the phrases, and for spaCy only the tokenizer and the EntityRuler.
func (b *bench) labelByPhrases(ctx context.Context, sampleBytes int64) error {
	job := func(source string) (float64, error) {
		seconds, _, err := b.medianTime(ctx, b.path("runpipeline"), "--input", source, "--output", b.path("labelled"), "--force", "--workers", "1", "--patterns", b.path(phrasePatterns))
		return seconds, err
	}
	theirs := peerSearch{Bytes: sampleBytes}
	peerErr := b.askSearchPeer(ctx, &theirs, "label", b.path(searchSample), b.path(phrasePatterns))
	whole, wholeErr := job(b.corpus)
	sample, sampleErr := job(b.path(searchSample))
	loading, _, loadErr := b.timeSearch(ctx, "sample-packs", "--patterns", b.path(phrasePatterns), "--limit", "1")
	m, err := dataset.ReadManifest(ctx, b.path("labelled"))
	if err = errors.Join(peerErr, wholeErr, sampleErr, loadErr, err); err != nil {
		return err
	}
	var entities int64
	for _, count := range m.Labels.Entities {
		entities += count
	}
	if entities != theirs.Found {
		return fmt.Errorf("we set %d entities, and spaCy's EntityRuler %d", entities, theirs.Found)
	}
	b.addSearchRow("labelling by 100,000 phrases, on the corpus", whole, b.textBytes, theirs)
	b.addSearchRow("on the sample", sample, sampleBytes, theirs)
	b.row("loading the phrases, in seconds\t\t%.2f\t%.1f\t%.0f", loading, theirs.Loading, theirs.Loading/loading)
	return nil
}
