package pipeline_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/export"
	"github.com/corpuspack/corpuspack/pipeline"
)

const (
	sampleCorpus    = "../testdata/corpus"
	sampleTreebank  = "../testdata/treebank.conllu"
	goldenFolder    = "../testdata/golden/v1"
	goldenTokens    = "../testdata/golden/tokens.jsonl"
	goldenDocuments = "../testdata/golden/documents.jsonl"
)

func TestMain(m *testing.M) {
	beam.Init()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	m.Run()
}

func mustRun(t *testing.T, o pipeline.Options) *pipeline.Result {
	t.Helper()
	result, err := pipeline.Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// convert runs a job into a new folder, which it returns.
func convert(t *testing.T, o pipeline.Options, inputs ...string) string {
	t.Helper()
	o.Inputs, o.Output = inputs, t.TempDir()
	mustRun(t, o)
	return o.Output
}

// mustMerge returns the path of the output.
func mustMerge(t *testing.T, name string, shardSize int64, inputs ...string) string {
	t.Helper()
	output := filepath.Join(t.TempDir(), name)
	if _, err := dataset.Merge(t.Context(), dataset.MergeOptions{Inputs: inputs, Output: output, ShardSize: shardSize}); err != nil {
		t.Fatal(err)
	}
	return output
}

func writeFile(t *testing.T, folder, name, content string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readAll(t *testing.T, path string) (docs []document.Doc) {
	t.Helper()
	d, err := dataset.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	for doc, err := range d.Docs(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		docs = append(docs, doc)
	}
	return docs
}

func printAs(t *testing.T, form, path string) string {
	t.Helper()
	return printWith(t, export.NewForm(form, &export.TokenDetails{}), path)
}

func printWith(t *testing.T, form export.Form, path string) string {
	t.Helper()
	var printed []byte
	for _, doc := range readAll(t, path) {
		line, err := form(nil, doc)
		if err != nil {
			t.Fatal(err)
		}
		printed = append(append(printed, line...), '\n')
	}
	return string(printed)
}

// contents returns every file of a folder by name.
func contents(t *testing.T, folder string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		files[entry.Name()] = string(data)
	}
	return files
}

func randomLines(seed uint64, count int, format string) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var lines strings.Builder
	for i := range count {
		words := []string{"can't", "(x:)", fmt.Sprint("w", random.IntN(5000)), "é.", fmt.Sprint(i), "the the"}
		random.Shuffle(len(words), func(a, b int) { words[a], words[b] = words[b], words[a] })
		fmt.Fprintf(&lines, format+"\n", strings.Join(words[:1+random.IntN(len(words))], " "))
	}
	return lines.String()
}

// mixedJob has every kind of split: ranges, a gzip file of many shards, and a run of small files.
func mixedJob(t *testing.T) (o pipeline.Options, documents int64) {
	t.Helper()
	folder := t.TempDir()
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := w.Write([]byte(randomLines(1, 10_000, `{"text": %q, "n": 1}`))); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	writeFile(t, folder, "a.jsonl.gz", zipped.String())
	writeFile(t, folder, "b.jsonl", randomLines(2, 10_000, `{"text": %q}`))
	writeFile(t, folder, "c.txt", randomLines(3, 10_000, "%s\r"))
	for i := range 20 {
		writeFile(t, folder, fmt.Sprintf("d%02d.txt", i), randomLines(uint64(i), 10, "%s"))
	}
	return pipeline.Options{Inputs: []string{folder}, Input: input.Options{DocPer: input.PerLine}, ShardSize: 50_000}, 30_200
}

// checkSameBytes compares a runner, at several numbers of workers, with the direct runner at one.
func checkSameBytes(t *testing.T, runner string, o pipeline.Options) {
	t.Helper()
	o.Output, o.Workers = t.TempDir(), 1
	mustRun(t, o)
	want := contents(t, o.Output)
	for _, workers := range []int{1, 2, 8} {
		o.Output, o.Workers, o.Runner = t.TempDir(), workers, runner
		mustRun(t, o)
		if got := contents(t, o.Output); !maps.Equal(got, want) {
			t.Errorf("%d workers on %s wrote other bytes: %v, against %v", workers, runner, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
		}
	}
}

// checkEarliestError puts a fault at the end of the first split, and at the start of all the others.
func checkEarliestError(t *testing.T, runner string) {
	t.Helper()
	folder := t.TempDir()
	first := writeFile(t, folder, "a.jsonl", randomLines(1, 20_000, `{"text": %q}`)+"{\n")
	for _, name := range []string{"b", "c", "d", "e"} {
		writeFile(t, folder, name+".jsonl", "{\n"+randomLines(1, 5000, `{"text": %q}`))
	}
	for _, workers := range []int{1, 2, 64} {
		o := pipeline.Options{Inputs: []string{folder}, Output: t.TempDir(), ShardSize: 200_000, Workers: workers, Runner: runner}
		_, err := pipeline.Run(t.Context(), o)
		var bad *input.Error
		if !errors.As(err, &bad) || bad.Path != first || bad.Line != 20_001 {
			t.Errorf("%d workers: got %v, want line 20001 of %s", workers, err, first)
		}
		checkUnfinished(t, o.Output)
	}
}

// checkUnfinished fails if a folder has a manifest, or anything half written.
func checkUnfinished(t *testing.T, folder string) {
	t.Helper()
	for name := range contents(t, folder) {
		if !strings.HasPrefix(name, "part-") && !strings.HasSuffix(name, ".record") && name != ".begun.json" {
			t.Errorf("a job that failed left %s", name)
		}
	}
}
