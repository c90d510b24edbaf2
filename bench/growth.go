//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
)

// growth measures the memory of small inputs that grow large in a job, and of finding one document among millions.
func (b *bench) growth(ctx context.Context) error {
	const manyDocuments = 3_000_000
	err := errors.Join(
		b.create("metadata.jsonl", writeHalfMetadata),
		b.createNumbered("labels.jsonl", 9000, `{"text": "note %d", "label": "label%[1]d"}`),
		b.createNumbered("many.jsonl", manyDocuments, `{"id": "doc-%d", "text": "A short note."}`),
	)
	if err != nil {
		return err
	}
	b.row("two workers\ttime\tpeak memory")
	report := func(name, format string, used usage) {
		b.row("%s, as %s\t%.2f s\t%.0f MB", name, format, used.seconds, megabytes(used.peakBytes))
	}
	for _, format := range []string{dataset.DocBin, dataset.Pack} {
		for _, in := range []struct{ name, path, flag string }{
			{"a 1.75 MB record, half metadata, cut at 128 tokens", "metadata.jsonl", "--max-tokens=128"},
			{"9,000 records with 9,000 labels", "labels.jsonl", "--cats-key=label"},
		} {
			used, err := b.job(ctx, b.path(in.path), 2, "--format", format, in.flag)
			if err != nil {
				return err
			}
			report(in.name, format, used)
		}
		if _, err := b.job(ctx, b.path("many.jsonl"), 2, "--format", format); err != nil {
			return err
		}
		used, err := measure(exec.CommandContext(ctx, b.path("runpipeline"), "get", b.path("out"), "--id", fmt.Sprint("doc-", manyDocuments-1)))
		if err != nil {
			return err
		}
		report("get --id among 3 million documents", format, used)
	}
	return nil
}

// writeHalfMetadata writes one record, whose text and metadata are the same 875 KB of words.
func writeHalfMetadata(w io.Writer) error {
	var words strings.Builder
	for n := 0; words.Len() < 875_000; n++ {
		fmt.Fprintf(&words, "w%d ", n*n%9973)
	}
	_, err := fmt.Fprintf(w, `{"text": %q, "note": %[1]q}`+"\n", words.String())
	return err
}

// createNumbered writes a line for each number, in a format that takes it.
func (b *bench) createNumbered(name string, lines int, format string) error {
	return b.create(name, func(w io.Writer) (err error) {
		for n := 0; n < lines && err == nil; n++ {
			_, err = fmt.Fprintf(w, format+"\n", n)
		}
		return err
	})
}
