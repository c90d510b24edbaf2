package pipeline_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/transforms"
)

func checkGolden(t *testing.T, folder string) {
	t.Helper()
	for form, path := range map[string]string{"tokens": goldenTokens, "jsonl": goldenDocuments} {
		want, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := printAs(t, form, folder); got != string(want) {
			t.Errorf("%s as %s:\n%s\nwant:\n%s", folder, form, got, want)
		}
	}
}

func TestSampleCorpus(t *testing.T) {
	var last transforms.Progress
	o := pipeline.Options{Inputs: []string{sampleCorpus}, Output: t.TempDir(), OnProgress: func(p pipeline.Progress) { last = p.Progress }}
	m := mustRun(t, o).Manifest
	checkGolden(t, o.Output)
	if m.Documents != 14 || m.Tokens != 395 || len(m.Shards) != 1 || len(m.Inputs) != 4 {
		t.Errorf("the manifest is %+v", m)
	}
	var inputBytes int64
	for _, in := range m.Inputs {
		inputBytes += in.Bytes
	}
	if want := (transforms.Progress{InputBytes: inputBytes, Documents: 14}); last != want {
		t.Errorf("progress ended at %+v, want %+v", last, want)
	}
	if names := slices.Sorted(maps.Keys(contents(t, o.Output))); !slices.Equal(names, []string{"manifest.json", "part-00000000-00000.spacy"}) {
		t.Errorf("the folder holds %v", names)
	}
}

func TestVersion1FolderOpens(t *testing.T) { checkGolden(t, goldenFolder) }

func TestShardsKeepInputOrderAndTheirSize(t *testing.T) {
	o, documents := mixedJob(t)
	o.Output = t.TempDir()
	m := mustRun(t, o).Manifest
	var names []string
	for _, shard := range m.Shards {
		if names = append(names, shard.Name); shard.TextBytes > o.ShardSize {
			t.Errorf("%s holds %d bytes of text", shard.Name, shard.TextBytes)
		}
	}
	if m.Documents != documents || !slices.IsSorted(names) || !slices.Contains(names, "part-00000000-00002.spacy") {
		t.Fatalf("%d documents in %v", m.Documents, names)
	}

	// Read whole and in turn, the files need no ranges, surveys or assembling.
	plan, err := input.NewPlan(t.Context(), o.Inputs, o.Input)
	if err != nil {
		t.Fatal(err)
	}
	stored := readAll(t, o.Output)
	for batch, err := range plan.Batches(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		for want := range batch.Docs() {
			if stored[0].Record() != want.Record() {
				t.Fatalf("got %+v, want %+v", stored[0].Record(), want.Record())
			}
			stored = stored[1:]
		}
	}
	if len(stored) > 0 {
		t.Errorf("%d stored documents are not in the input", len(stored))
	}
}

func TestALongDocumentStaysWhole(t *testing.T) {
	long := strings.Repeat("word ", 1000) + "end"
	o := pipeline.Options{
		Inputs: []string{writeFile(t, t.TempDir(), "a.txt", "first\n"+long+"\nlast\n")},
		Input:  input.Options{DocPer: input.PerLine}, Output: t.TempDir(), ShardSize: 1000,
	}
	mustRun(t, o)
	if got := printAs(t, "text", o.Output); got != "first\n"+long+"\nlast\n" {
		t.Errorf("got %q", got)
	}
}

func TestSameBytesForAnyWorkers(t *testing.T) {
	o, _ := mixedJob(t)
	checkSameBytes(t, pipeline.Direct, o)
}

func TestEarliestErrorIsReported(t *testing.T) { checkEarliestError(t, pipeline.Direct) }

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	o, _ := mixedJob(t)
	o.Output, o.OnPlan = t.TempDir(), func(*input.Plan) { cancel() }
	if _, err := pipeline.Run(ctx, o); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	checkUnfinished(t, o.Output)
}

func TestAShardThatCannotBeWrittenFailsTheJob(t *testing.T) {
	o, _ := mixedJob(t)
	o.Output = t.TempDir()
	blocked := filepath.Join(o.Output, "part-00000000-00001.spacy")
	o.OnPlan = func(*input.Plan) {
		if err := os.Mkdir(blocked, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := pipeline.Run(t.Context(), o); err == nil || !strings.HasPrefix(err.Error(), blocked+": cannot write") {
		t.Errorf("got %v", err)
	}
	if err := os.Remove(blocked); err != nil {
		t.Fatal(err)
	}
	checkUnfinished(t, o.Output)
}

func TestAFileThatChangesFailsTheJob(t *testing.T) {
	folder := t.TempDir()
	o := pipeline.Options{Inputs: []string{writeFile(t, folder, "a.txt", "one")}, Output: t.TempDir()}
	o.OnPlan = func(*input.Plan) { writeFile(t, folder, "a.txt", "one more") }
	if _, err := pipeline.Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), "a.txt: the file has changed") {
		t.Errorf("got %v", err)
	}
}
