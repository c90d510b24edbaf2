//go:build linux

package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
)

//go:embed training_peer.py
var trainingScript string

// training times each way to its consumer. Ours includes the job, though a second pass would not need it.
func (b *bench) training(ctx context.Context) error {
	b.row("one core, %.1f MB of text\tthe plain way\tour job\tour reading\tratio\tratio without the job", megabytes(b.textBytes))
	for _, way := range []struct {
		name, peer, source string
		flags              []string
	}{
		{"token lists, against spaCy's tokenizer", "tokens", b.path(plainCopy), nil},
		{"examples of up to 256 tokens, against spacy.Corpus", "examples", b.path("out"), []string{"--max-tokens", "256"}},
	} {
		var ours, theirs struct {
			Seconds float64
			Tokens  int64
		}
		var jobs, readings []float64
		for range b.rounds {
			job, err := b.job(ctx, b.path(plainCopy), 1, way.flags...)
			if err = errors.Join(err, b.askPackageScript(ctx, trainingScript, &ours, way.peer, b.path("out"))); err != nil {
				return err
			}
			jobs = append(jobs, job.seconds)
			readings = append(readings, ours.Seconds)
		}
		if err := b.askPackageScript(ctx, trainingScript, &theirs, "plain-"+way.peer, way.source); err != nil {
			return err
		} else if ours.Tokens != theirs.Tokens {
			return fmt.Errorf("%s: we have %d tokens, and the peer %d", way.name, ours.Tokens, theirs.Tokens)
		}
		job, reading := median(jobs), median(readings)
		b.row("%s\t%.1f s\t%.1f s\t%.1f s\t%.1f\t%.1f", way.name, theirs.Seconds, job, reading, theirs.Seconds/(job+reading), theirs.Seconds/reading)
	}
	return nil
}

// models trains on the job's output, and on what a plain script makes of the same records in the same order.
func (b *bench) models(ctx context.Context) error {
	b.row("F-score\tdocuments\tunlike the script's\tthe script's\tours\tours, by our reader")
	for _, task := range []struct {
		name  string
		flags []string
	}{
		{"ner", []string{"--tokenizer", "es", "--ents-key", "spans", "--align", "expand", "--on-error", "skip"}},
		{"textcat", []string{"--cats-key", "label"}},
	} {
		source, plain := b.path(task.name+".jsonl"), b.path(task.name)
		var compared struct{ Documents, Differing int }
		var records int
		err := b.askPackageScript(ctx, trainingScript, &records, "records", task.name, b.nltk, source)
		if err == nil {
			_, err = b.job(ctx, source, 1, append(task.flags, "--holdout", "0.1", "--shuffle")...)
		}
		if err == nil {
			err = b.askPackageScript(ctx, trainingScript, &compared, "script", task.name, source, b.path("out"), plain)
		}
		var scores [3]float64
		for i, from := range [][2]string{{plain, "spacy.Corpus.v1"}, {b.path("out"), "spacy.Corpus.v1"}, {b.path("out"), "corpuspack.Corpus.v1"}} {
			if err == nil {
				err = b.askPackageScript(ctx, trainingScript, &scores[i], "train", task.name, from[0], from[1])
			}
		}
		if err != nil {
			return err
		}
		b.row("%s\t%d of %d\t%d\t%.1f\t%.1f\t%.1f", task.name, compared.Documents, records, compared.Differing, 100*scores[0], 100*scores[1], 100*scores[2])
	}
	return nil
}
