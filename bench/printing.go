//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/corpuspack/corpuspack/document"
)

// printing sets cat of DocBins beside the job that wrote them.
func (b *bench) printing(ctx context.Context) error {
	const twoWords = "two-words.jsonl"
	if err := b.create(twoWords, func(w io.Writer) error { return b.writeWordPairs(ctx, w, 1_000_000) }); err != nil {
		return err
	}
	b.row("DocBins, on one core\tcat\ttheir job\tthe job to cat\tcat on two cores")
	for _, in := range []struct{ name, path string }{{"the corpus", b.corpus}, {"a million documents of two words", b.path(twoWords)}} {
		f := figures{}
		for range b.rounds {
			job, jobErr := b.job(ctx, in.path, 1)
			one, oneErr := b.runpipeline(ctx, 1, "cat", b.path("out"))
			two, twoErr := b.runpipeline(ctx, 2, "cat", b.path("out"))
			if err := errors.Join(jobErr, oneErr, twoErr); err != nil {
				return err
			}
			f.add("job", job.seconds)
			f.add("one", one.seconds)
			f.add("two", two.seconds)
		}
		b.row("%s\t%.2f s\t%.2f s\t%.2f\t%.2f s", in.name, median(f["one"]), median(f["job"]), median(f["job"])/median(f["one"]), median(f["two"]))
	}
	return nil
}

// writeWordPairs makes documents of the corpus's first words, two to each.
func (b *bench) writeWordPairs(ctx context.Context, w io.Writer, documents int) error {
	written := 0
	for doc, err := range document.Each(b.plan.Batches(ctx)) {
		if err != nil {
			return err
		}
		for words := strings.Fields(doc.Text()); len(words) >= 2; words = words[2:] {
			if err := writeRecord(w, fmt.Sprint(written), words[0]+" "+words[1]); err != nil {
				return err
			}
			if written++; written == documents {
				return nil
			}
		}
	}
	return fmt.Errorf("the corpus has under %d words; give a larger one", 2*documents)
}
