//go:build linux

package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
)

//go:embed python_peer.py
var pythonScript string

// fromPython sets the package's tokenizer beside spaCy's: on the whole corpus, and on one sentence at a time.
func (b *bench) fromPython(ctx context.Context) error {
	var ours, theirs struct {
		Seconds float64
		Tokens  int64
	}
	fmt.Fprintf(os.Stderr, "Running spaCy on %.1f MB of text, which takes minutes.\n", megabytes(b.textBytes))
	if err := b.askPackageScript(ctx, pythonScript, &theirs, "spacy", b.path(plainCopy)); err != nil {
		return err
	}
	b.row("one core, %.1f MB of text\tCPU time of both processes\tratio", megabytes(b.textBytes))
	b.row("spaCy's tokenizer.pipe\t%.1f s\t", theirs.Seconds)
	for _, way := range []struct{ name, peer string }{
		{"token lists, from a list", "lists"}, {"token lists, from a generator", "generator"},
		{"Docs, from a list", "docs"}, {"Docs, a call for each text", "calls"},
	} {
		var seconds []float64
		for range b.rounds {
			if err := b.askPackageScript(ctx, pythonScript, &ours, way.peer, b.path(plainCopy)); err != nil {
				return err
			} else if ours.Tokens != theirs.Tokens {
				return fmt.Errorf("%s: we have %d tokens, and spaCy %d", way.name, ours.Tokens, theirs.Tokens)
			}
			seconds = append(seconds, ours.Seconds)
		}
		b.row("%s\t%.1f s\t%.1f", way.name, median(seconds), theirs.Seconds/median(seconds))
	}

	var latencies map[string]struct{ Median, P99 float64 }
	if err := b.askPackageScript(ctx, pythonScript, &latencies, "latency", b.path(plainCopy)); err != nil {
		return err
	}
	b.row("\t\t\none sentence\tmedian\t99th percentile")
	for _, way := range []struct{ name, peer string }{{"spaCy's Doc", "spacy"}, {"our token list", "lists"}, {"our Doc", "docs"}} {
		b.row("%s\t%.0f µs\t%.0f µs", way.name, 1e6*latencies[way.peer].Median, 1e6*latencies[way.peer].P99)
	}
	return nil
}
