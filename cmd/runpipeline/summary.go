package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/pipeline"
)

func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

func size(bytes int64) string {
	if bytes < 1000 {
		return count(bytes, "byte")
	}
	value, prefix := humanize.ComputeSI(float64(bytes))
	return fmt.Sprintf("%.1f %sB", value, prefix)
}

func contents(m *dataset.Manifest) string {
	return fmt.Sprintf("%s, %s", count(m.Documents, "document"), count(m.Tokens, "token"))
}

// stored describes the files of a dataset. The codebook counts, unless the dataset is a single shard.
func stored(ctx context.Context, path string, m *dataset.Manifest) string {
	files, bytes := count(len(m.Shards), "shard"), int64(0)
	for _, shard := range m.Shards {
		bytes += shard.Bytes
	}
	if codebook, err := storage.Stat(ctx, dataset.CodebookPath(path)); err == nil && m.Format == dataset.Pack {
		files, bytes = files+" and a codebook", bytes+codebook.Size
	}
	return fmt.Sprintf("%s in %s, %.0f%% of the text", size(bytes), files, 100*float64(bytes)/float64(max(m.TextBytes, 1)))
}

func summarize(ctx context.Context, w io.Writer, folder string, result *pipeline.Result, elapsed time.Duration) {
	m := result.Manifest
	if result.AlreadyDone {
		_, _ = fmt.Fprintf(w, "Nothing to do: %s already holds this job (%s). Pass --force to run it again.\n", printable(folder), contents(m))
		return
	}
	_, _ = fmt.Fprintf(w, "Wrote %s to %s\n  rules  %v\n  in     %s in %s, holding %s of text\n  out    %s\n  speed  %s/s of text, %.2f s in all\n",
		contents(m), printable(folder), m.Options["tokenizer"],
		size(result.InputBytes), count(len(m.Inputs), "file"), size(m.TextBytes), stored(ctx, folder, m),
		size(int64(float64(m.TextBytes)/elapsed.Seconds())), elapsed.Seconds())
}
