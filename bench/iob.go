//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/corpuspack/corpuspack/dataset"
)

// iob times the job beside spacy convert on CoNLL-2002's Spanish training set, each on one core and from its start to its end.
func (b *bench) iob(ctx context.Context) error {
	source := filepath.Join(b.nltk, "corpora", "conll2002", "esp.train")
	converted := b.path("converted")
	if err := os.MkdirAll(converted, 0o700); err != nil {
		return err
	}
	b.row("CoNLL-2002 esp.train, one core\tdocuments\tspacy convert\tours\tratio")
	for _, sentences := range []string{"1", "10"} {
		theirs, err := measure(exec.CommandContext(ctx, b.python, "-m", "spacy", "convert", source, converted, "--converter", "ner", "--n-sents", sentences))
		if err != nil {
			return err
		}
		var seconds []float64
		for range b.rounds {
			ours, err := b.job(ctx, source, 1, "--sentences-per-doc", sentences)
			if err != nil {
				return err
			}
			seconds = append(seconds, ours.seconds)
		}
		documents, err := sameCounts(ctx, b.path("out"), filepath.Join(converted, "esp.spacy"))
		if err != nil {
			return err
		}
		b.row("--sentences-per-doc %s\t%d\t%.1f s\t%.2f s\t%.0f", sentences, documents, theirs.seconds, median(seconds), theirs.seconds/median(seconds))
	}
	return nil
}

// sameCounts returns the number of documents in two outputs, which must agree in that and in their tokens.
func sameCounts(ctx context.Context, ours, theirs string) (int, error) {
	var counts [2]struct{ documents, tokens int }
	for i, path := range []string{ours, theirs} {
		d, err := dataset.Open(ctx, path)
		if err != nil {
			return 0, err
		}
		for batch, err := range d.Batches(ctx) {
			if err != nil {
				return 0, err
			}
			counts[i].documents += batch.Len()
			counts[i].tokens += len(batch.Tokens().Words)
		}
	}
	if counts[0] != counts[1] {
		return 0, fmt.Errorf("we have %+v, and spacy convert %+v", counts[0], counts[1])
	}
	return counts[0].documents, nil
}
