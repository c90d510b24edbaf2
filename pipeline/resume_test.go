package pipeline_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/fault"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/pipeline"
)

const textRecord = `{"text": %q}`

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := w.Write([]byte(text)); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	return zipped.String()
}

// smallJob has every kind of split and a bad record, in a few shards.
func smallJob(t *testing.T, format string) pipeline.Options {
	t.Helper()
	folder := t.TempDir()
	writeFile(t, folder, "a.jsonl.gz", gzipped(t, randomLines(1, 120, textRecord)))
	writeFile(t, folder, "b.jsonl", randomLines(2, 35, textRecord)+"{\n"+randomLines(3, 35, textRecord))
	writeFile(t, folder, "c.txt", "One.")
	writeFile(t, folder, "d.txt", "Two.")
	return pipeline.Options{Inputs: []string{folder}, Format: format, Input: input.Options{SkipErrors: true}, ShardSize: 2000, Workers: 1}
}

// pinShards links each shard of a folder elsewhere, and returns a check that none has been replaced since.
func pinShards(t *testing.T, folder string) (count int, check func()) {
	t.Helper()
	pins := t.TempDir()
	shards, _ := filepath.Glob(filepath.Join(folder, "part-*"))
	shards = slices.DeleteFunc(shards, func(path string) bool { return !layout.IsShard(filepath.Base(path)) })
	for _, shard := range shards {
		if err := os.Link(shard, filepath.Join(pins, filepath.Base(shard))); err != nil {
			t.Fatal(err)
		}
	}
	return len(shards), func() {
		t.Helper()
		for _, shard := range shards {
			before, _ := os.Stat(filepath.Join(pins, filepath.Base(shard)))
			if after, err := os.Stat(shard); err != nil || !os.SameFile(before, after) {
				t.Errorf("%s was done again", filepath.Base(shard))
			}
		}
	}
}

func checkSameFiles(t *testing.T, when string, got, want map[string]string) {
	t.Helper()
	for name := range maps.Keys(want) {
		if got[name] != want[name] {
			t.Errorf("%s: %s differs from an unbroken run's", when, name)
		}
	}
	if len(got) != len(want) {
		t.Errorf("%s: got %v", when, slices.Sorted(maps.Keys(got)))
	}
}

// failingAt makes the nth file operation find the disk full. With lasting, all later ones do too, as if the process had died.
func failingAt(ctx context.Context, n int64, lasting bool) (_ context.Context, reached func() bool) {
	var count atomic.Int64
	return fault.With(ctx, func() error {
		if at := count.Add(1); at == n || lasting && at > n {
			return syscall.ENOSPC
		}
		return nil
	}), func() bool { return count.Load() >= n }
}

// checkEveryFailure fails a job at each file operation in turn, in a folder from newFolder, and runs it again.
func checkEveryFailure(t *testing.T, o pipeline.Options, newFolder func() string, whileBroken func(folder string)) {
	t.Helper()
	o.Output = newFolder()
	mustRun(t, o)
	want, kept := contents(t, o.Output), 0
	for _, lasting := range []bool{false, true} {
		for n := int64(1); !t.Failed(); n++ {
			o.Output, o.Workers = newFolder(), 1
			ctx, reached := failingAt(t.Context(), n, lasting)
			_, err := pipeline.Run(ctx, o)
			if !reached() {
				break
			}
			if err != nil && !errors.Is(err, syscall.ENOSPC) {
				t.Errorf("operation %d: the message hides the full disk: %v", n, err)
			}
			whileBroken(o.Output)
			count, checkPins := pinShards(t, o.Output)
			o.Workers, kept = 3, kept+count
			mustRun(t, o)
			checkPins()
			checkSameFiles(t, fmt.Sprint("operation ", n, ", lasting ", lasting), contents(t, o.Output), want)
		}
	}
	if kept == 0 {
		t.Error("no failure came after a shard")
	}
}

func TestResumesAfterAnyFileOperationFails(t *testing.T) {
	for _, format := range []string{dataset.DocBin, dataset.Pack} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			o := smallJob(t, format)
			if format == dataset.DocBin {
				o.Vectors.Path = writeFile(t, t.TempDir(), "vectors.txt", "the 1 2\nca 3 4\n")
			}
			checkEveryFailure(t, o, t.TempDir, func(string) {})
		})
	}
}

func TestAnAppendThatFailsLeavesTheFolderWhole(t *testing.T) {
	o := smallJob(t, dataset.Pack)
	old := convert(t, o, o.Inputs...)
	oldDocs := len(readAll(t, old))
	o.Append, o.Inputs = true, []string{writeFile(t, t.TempDir(), "new.jsonl", randomLines(4, 100, textRecord)+"[\n")}
	copyOld := func() string {
		folder := t.TempDir()
		if err := os.CopyFS(folder, os.DirFS(old)); err != nil {
			t.Fatal(err)
		}
		return folder
	}
	checkEveryFailure(t, o, copyOld, func(folder string) {
		if got := len(readAll(t, folder)); got != oldDocs && got != oldDocs+100 {
			t.Errorf("the folder has %d documents, after %d", got, oldDocs)
		}
	})
}

func TestOneBadRecordDoesNotCostTheRun(t *testing.T) {
	before, after := randomLines(1, 2000, textRecord), randomLines(2, 500, textRecord)
	cures := map[string]struct {
		bad       string
		cure      func(*pipeline.Options, string)
		documents int64
	}{
		"skip":    {"{", func(o *pipeline.Options, _ string) { o.Input.SkipErrors = true }, 4500},
		"replace": {`{"text": "a \ud83d b"}`, func(o *pipeline.Options, _ string) { o.Input.ReplaceInvalid = true }, 4501},
		"larger":  {fmt.Sprintf(textRecord, strings.Repeat("a ", 900)), func(o *pipeline.Options, _ string) { o.Input.MaxDocSize = 5000 }, 4501},
		"repair":  {"{", func(_ *pipeline.Options, folder string) { writeFile(t, folder, "b.jsonl", before+after) }, 4500},
	}
	for name, c := range cures {
		for _, format := range []string{dataset.DocBin, dataset.Pack} {
			t.Run(name+"/"+format, func(t *testing.T) {
				folder := t.TempDir()
				good := writeFile(t, folder, "a.jsonl", before)
				writeFile(t, folder, "b.jsonl", before+c.bad+"\n"+after)
				o := pipeline.Options{Inputs: []string{folder}, Output: t.TempDir(), Format: format, ShardSize: 10_000, Input: input.Options{MaxDocSize: 1000}}
				if format == dataset.Pack { // so that the fault comes while packing, and not while counting
					o.Codebook = dataset.CodebookPath(convert(t, pipeline.Options{Format: format}, good))
				}
				var bad *input.Error
				if _, err := pipeline.Run(t.Context(), o); !errors.As(err, &bad) || bad.Line != 2001 {
					t.Fatalf("got %v", err)
				}
				c.cure(&o, folder)
				result := mustRun(t, o)
				if m := result.Manifest; m.Documents != c.documents || len(result.Resumed) < 5 {
					t.Errorf("got %d documents, and kept %d shards", m.Documents, len(result.Resumed))
				}
				if printAs(t, "jsonl", o.Output) != printAs(t, "jsonl", convert(t, o, folder)) {
					t.Error("the documents are not those of an unbroken run")
				}
			})
		}
	}
}

func TestResumingRefusesAnotherJob(t *testing.T) {
	o := smallJob(t, dataset.DocBin)
	writeFile(t, o.Inputs[0], "a.jsonl.gz", gzipped(t, randomLines(1, 3000, textRecord)))
	o.Output, o.Input.SkipErrors = t.TempDir(), false
	if _, err := pipeline.Run(t.Context(), o); err == nil {
		t.Fatal("the bad record was taken")
	}
	count, checkPins := pinShards(t, o.Output)
	if count == 0 {
		t.Fatal("the job has left no shard")
	}
	o.Tokenizer = "de"
	if _, err := pipeline.Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), "the option tokenizer") {
		t.Errorf("got %v", err)
	}
	checkPins()
}

func TestAFolderHasOneWriter(t *testing.T) {
	o := smallJob(t, dataset.DocBin)
	o.Output = t.TempDir()
	unlock, err := dataset.Lock(t.Context(), o.Output)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := pipeline.Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), "another job is writing") {
		t.Errorf("got %v", err)
	}
	unlock()
	mustRun(t, o)
}
