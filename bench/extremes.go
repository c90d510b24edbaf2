//go:build linux

package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// extremes runs inputs that are huge, many or hostile, beside the job on the corpus.
func (b *bench) extremes(ctx context.Context) error {
	const hugeBytes = 5e9
	err := errors.Join(
		b.create("huge.jsonl", func(w io.Writer) error { return b.repeat(w, plainCopy, int(hugeBytes/b.textBytes)+1) }),
		b.create("line.jsonl.gz", writeEndlessLine),
		b.create("deep.jsonl", func(w io.Writer) error {
			_, err := fmt.Fprintf(w, `{"text": "a", "meta": %s%s}`, strings.Repeat("[", 1e6), strings.Repeat("]", 1e6))
			return err
		}),
		b.writeTinyFiles("few", 20_000), b.writeTinyFiles("many", 200_000),
	)
	if err != nil {
		return err
	}
	b.row("two workers\ttime\tpeak memory\tratio to the corpus's")
	var usual usage
	for _, in := range []struct{ name, path, refusal string }{
		{"the corpus", plainCopy, ""}, {"one file of 5 GB", "huge.jsonl", ""},
		{"20,000 tiny files", "few", ""}, {"200,000 tiny files", "many", ""},
		{"refusing a gzip file of one 10 GB line", "line.jsonl.gz", "--max-doc-size"}, {"refusing JSON a million deep", "deep.jsonl", "nest"},
	} {
		used, err := b.job(ctx, b.path(in.path), 2)
		if (err != nil) != (in.refusal != "") || err != nil && !strings.Contains(err.Error(), in.refusal) {
			return errors.Join(fmt.Errorf("%s: this is not the right outcome", in.name), err)
		}
		if in.path == plainCopy {
			usual = used
		}
		b.row("%s\t%.2f s\t%.0f MB\t%.2f", in.name, used.seconds, megabytes(used.peakBytes), float64(used.peakBytes)/float64(usual.peakBytes))
	}
	return os.Remove(b.path("huge.jsonl"))
}

// writeEndlessLine repeats one gzip member, which is quicker than compressing 10 GB.
func writeEndlessLine(w io.Writer) error {
	member := func(text string) []byte {
		var zipped bytes.Buffer
		z := gzip.NewWriter(&zipped)
		_, _ = io.WriteString(z, text) // a buffer takes all
		_ = z.Close()
		return zipped.Bytes()
	}
	_, err := w.Write(append(member(`{"text": "`), bytes.Repeat(member(strings.Repeat("a", 1e7)), 1000)...))
	return err
}

func (b *bench) writeTinyFiles(name string, count int) error {
	err := os.Mkdir(b.path(name), 0o700)
	for i := 0; i < count && err == nil; i++ {
		err = os.WriteFile(filepath.Join(b.path(name), fmt.Sprintf("%06d.txt", i)), fmt.Appendf(nil, "This is note %d, and it's short.\n", i), 0o600)
	}
	return err
}
