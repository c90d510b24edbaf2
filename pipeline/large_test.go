package pipeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/pipeline"
)

// The record's pieces hold 24 MB of metadata, so its batch is divided, and shards end inside it.
func TestAJobResumesInsideABatch(t *testing.T) {
	var text strings.Builder
	for i := range 600 {
		fmt.Fprintf(&text, "w%d ", i)
	}
	records := fmt.Sprintf(`{"text": %q, "note": %q}`+"\n"+`{"text": "end"}`, text.String(), strings.Repeat("x", 200_000))
	o := pipeline.Options{Inputs: []string{writeFile(t, t.TempDir(), "a.jsonl.gz", gzipped(t, records))}, MaxTokens: 5, ShardSize: 1000, Workers: 1}
	o.Output = t.TempDir()
	mustRun(t, o)
	want, joined := contents(t, o.Output), ""
	for _, doc := range readAll(t, o.Output) {
		joined += doc.Text()
	}
	if joined != text.String()+"end" {
		t.Fatalf("the pieces, joined, are %q", joined)
	}
	// Stop the job once it has three shards, and take away each in turn, or none.
	var stop int64
	stopped := func() (shards []string) {
		o.Output = t.TempDir()
		ctx, reached := failingAt(t.Context(), stop, true)
		if _, err := pipeline.Run(ctx, o); err == nil || !reached() {
			t.Fatalf("the job was not stopped by operation %d", stop)
		}
		shards, _ = filepath.Glob(filepath.Join(o.Output, "part-*.spacy"))
		return shards
	}
	for stop = 10; len(stopped()) < 3; {
		stop += 4
	}
	for missing := range 4 {
		if shards := stopped(); missing < 3 && missing < len(shards) {
			if err := os.Remove(shards[missing]); err != nil {
				t.Fatal(err)
			}
		}
		_, checkKept := pinShards(t, o.Output)
		mustRun(t, o)
		checkKept()
		checkSameFiles(t, fmt.Sprint("without shard ", missing), contents(t, o.Output), want)
	}
}

// Under a limit, a skipped record makes room for a later one, which may bring a label or change how a batch is divided.
func TestALimitedJobResumesWithSkipping(t *testing.T) {
	for name, c := range map[string]struct {
		labelOf          func(line int) string
		limit, shardSize int64
	}{
		"a new label":   {func(line int) string { return fmt.Sprint("label", line/201) }, 200, 1000},
		"a large batch": {func(line int) string { return fmt.Sprint("a-label-that-is-long-enough-to-count-", line) }, 1000, 1_000_000},
	} {
		var records strings.Builder
		for line := 1; line <= int(c.limit)+100; line++ {
			end := 2
			if line == int(c.limit)-10 {
				end = 1 // inside a token
			}
			fmt.Fprintf(&records, `{"text": "ab cd ef gh ij", "label": %q, "spans": [[0, %d, "G"]]}`+"\n", c.labelOf(line), end)
		}
		o := pipeline.Options{Inputs: []string{writeFile(t, t.TempDir(), "a.jsonl", records.String())}, Output: t.TempDir(), ShardSize: c.shardSize, Workers: 1}
		o.Input.CatsKey, o.Input.EntsKey, o.Input.Limit = "label", "spans", c.limit
		if _, err := pipeline.Run(t.Context(), o); err == nil {
			t.Fatalf("%s: the bad span was taken", name)
		}
		o.Input.SkipErrors = true
		mustRun(t, o)
		resumed := contents(t, o.Output)
		o.Output = t.TempDir()
		mustRun(t, o)
		checkSameFiles(t, name, resumed, contents(t, o.Output))
	}
}
