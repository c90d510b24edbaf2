package pipeline_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/npy"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/pipeline"
)

const misaligned = `{"text": "Zoë left.", "label": "a", "spans": [[0, 2, "PER"]]}` + "\n"

// labelledLines have each text twice, 50 lines apart.
func labelledLines(first, count int, label string) string {
	var lines strings.Builder
	for i := first; i < first+count; i++ {
		fmt.Fprintf(&lines, `{"text": "Zoë Quill can't go. She has %d hens.", "label": %q, "spans": [[0, 9, "PER"]]}`+"\n", i/100*50+i%50, label)
	}
	return lines.String()
}

// trainingJob has every step, a record that cannot be read and one that cannot be aligned.
func trainingJob(t *testing.T, format string) pipeline.Options {
	t.Helper()
	folder := t.TempDir()
	writeFile(t, folder, "a.jsonl", labelledLines(0, 60, "a")+"{\n")
	writeFile(t, folder, "b.jsonl.gz", gzipped(t, misaligned+labelledLines(60, 40, "b")))
	o := pipeline.Options{Inputs: []string{folder}, Format: format, ShardSize: 4000, Holdout: 0.3, Shuffle: true, Seed: 5, MaxTokens: 7}
	o.Input, o.Vectors.TokenRows = input.Options{CatsKey: "label", EntsKey: "spans", SkipErrors: true}, true
	return o
}

// tree returns every file and folder below one, by its path.
func tree(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		var data []byte
		if err == nil && !entry.IsDir() {
			data, err = os.ReadFile(filepath.Join(folder, path))
		}
		files[path] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// checkSameTrainingBytes compares a runner, at several numbers of workers, with the direct runner at one.
func checkSameTrainingBytes(t *testing.T, runner string) {
	t.Helper()
	for _, format := range []string{dataset.DocBin, dataset.Pack} {
		o := trainingJob(t, format)
		o.Workers = 1
		want := tree(t, convert(t, o, o.Inputs...))
		for _, o.Workers = range []int{2, 16} {
			o.Runner = runner
			checkSameFiles(t, fmt.Sprint(format, " by ", o.Workers), tree(t, convert(t, o, o.Inputs...)), want)
		}
	}
}

func TestTrainingSetsHaveTheSameBytesForAnyWorkers(t *testing.T) {
	t.Parallel()
	checkSameTrainingBytes(t, pipeline.Direct)
}

func TestAHeldOutSetHasEveryDocumentOnceAndNoTextOnBothSides(t *testing.T) {
	t.Parallel()
	o := trainingJob(t, dataset.DocBin)
	o.MaxTokens, o.Output = 0, t.TempDir()
	if m := mustRun(t, o).Manifest; m.Documents != 100 || m.Skipped != 2 || m.Labels.Cats["a"] != 60 || m.Labels.Entities["PER"] != 100 {
		t.Errorf("the manifest is %+v", m)
	}
	if list := tree(t, o.Output)[dataset.SkippedName]; strings.Count(list, "\n") != 2 || !strings.Contains(list, `b.jsonl.gz","line":1,`) {
		t.Errorf("the skips are %s", list)
	}
	sides, ids := map[string]string{}, map[string]bool{}
	for _, side := range []string{dataset.Train, dataset.Dev} {
		for _, doc := range readAll(t, filepath.Join(o.Output, side)) {
			if other, seen := sides[doc.Text()]; seen && other != side {
				t.Errorf("%q is on both sides", doc.Text())
			}
			sides[doc.Text()], ids[doc.ID()] = side, true
		}
	}
	if len(ids) != 100 || len(sides) != 50 {
		t.Errorf("there are %d ids and %d texts", len(ids), len(sides))
	}
}

func TestAShuffleDependsOnlyOnTheSeed(t *testing.T) {
	t.Parallel()
	source := writeFile(t, t.TempDir(), "a.jsonl", labelledLines(0, 100, "a"))
	lines := func(o pipeline.Options) []string {
		return strings.Split(printAs(t, "jsonl", convert(t, o, source)), "\n")
	}
	plain, first := lines(pipeline.Options{}), lines(pipeline.Options{Shuffle: true})
	if slices.Equal(first, plain) || slices.Equal(first, lines(pipeline.Options{Shuffle: true, Seed: 1})) {
		t.Error("the order is the input's, or that of another seed")
	}
	for _, o := range []pipeline.Options{{Shuffle: true, ShardSize: 1000, Format: dataset.Pack}, {Shuffle: true, ShardSize: 2000, Merge: true}} {
		if !slices.Equal(lines(o), first) {
			t.Errorf("%+v gives another order", o)
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(first)), slices.Sorted(slices.Values(plain))) {
		t.Error("the documents are not the input's")
	}
}

func TestTrainingSetsResumeAfterAFileOperationFails(t *testing.T) {
	t.Parallel()
	const stride = 47 // of several hundred operations
	o := trainingJob(t, dataset.Pack)
	o.Workers = 1
	want, kept := tree(t, convert(t, o, o.Inputs...)), 0
	for n := int64(1); !t.Failed(); n += stride {
		o.Output = t.TempDir()
		ctx, reached := failingAt(t.Context(), n, true)
		if _, err := pipeline.Run(ctx, o); !reached() {
			break
		} else if err != nil && !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("operation %d: the message hides the full disk: %v", n, err)
		}
		count, checkPins := pinShards(t, filepath.Join(o.Output, dataset.Train))
		mustRun(t, o)
		checkPins()
		checkSameFiles(t, fmt.Sprint("operation ", n), tree(t, o.Output), want)
		kept += count
	}
	if kept == 0 {
		t.Error("no failure came after a shard")
	}
}

func TestARepairThatBringsANewLabelRedoesEveryShard(t *testing.T) {
	t.Parallel()
	for _, o := range []pipeline.Options{{}, {Holdout: 0.3}, {Shuffle: true}} {
		folder := t.TempDir()
		writeFile(t, folder, "a.jsonl", labelledLines(0, 100, "a"))
		writeFile(t, folder, "b.jsonl.gz", gzipped(t, misaligned))
		o.Inputs, o.Output, o.ShardSize, o.Input = []string{folder}, t.TempDir(), 4000, input.Options{CatsKey: "label", EntsKey: "spans"}
		if _, err := pipeline.Run(t.Context(), o); err == nil {
			t.Fatal("the span was taken")
		}
		writeFile(t, folder, "b.jsonl.gz", gzipped(t, labelledLines(0, 1, "new")))
		mustRun(t, o)
		checkSameFiles(t, "after the repair", tree(t, o.Output), tree(t, convert(t, o, folder)))
	}
}

// checkEarliestMisalignment puts one at the end of the first split, and faults at the start of all the others.
func checkEarliestMisalignment(t *testing.T, runner string) {
	t.Helper()
	folder := t.TempDir()
	first := writeFile(t, folder, "a.jsonl.gz", gzipped(t, labelledLines(0, 3000, "a")+misaligned))
	writeFile(t, folder, "b.jsonl", misaligned+labelledLines(0, 300, "a"))
	writeFile(t, folder, "c.jsonl", "{\n"+labelledLines(0, 300, "a"))
	for _, workers := range []int{1, 64} {
		o := pipeline.Options{Inputs: []string{folder}, Output: t.TempDir(), ShardSize: 20_000, Workers: workers, Runner: runner, Input: input.Options{EntsKey: "spans"}}
		_, err := pipeline.Run(t.Context(), o)
		if bad, found := errors.AsType[*input.Error](err); !found || bad.Path != first || bad.Line != 3001 {
			t.Errorf("%d workers: got %v, want line 3001 of %s", workers, err, first)
		}
		checkUnfinished(t, o.Output)
	}
}

func TestTheEarliestMisalignmentIsReported(t *testing.T) {
	t.Parallel()
	checkEarliestMisalignment(t, pipeline.Direct)
}

// checkRows compares a folder's token rows with its documents, and returns how many are unknown.
func checkRows(t *testing.T, folder string) (unknown int) {
	t.Helper()
	m, err := dataset.ReadManifest(t.Context(), folder)
	words, wordsErr := dataset.ReadVocabulary(t.Context(), folder)
	if err = errors.Join(err, wordsErr); err != nil || *m.Vectors.UnknownRow != len(words) {
		t.Fatalf("%d words: %v", len(words), err)
	}
	var want, got []int32
	for _, doc := range readAll(t, folder) {
		for _, token := range doc.Tokens() {
			row := slices.Index(words, token.Text)
			if row < 0 {
				row, unknown = len(words), unknown+1
			}
			want = append(want, int32(row))
		}
	}
	files := tree(t, folder)
	for _, shard := range m.Shards {
		rows := make([]int32, shard.Tokens)
		file := strings.NewReader(files[strings.TrimSuffix(shard.Name, filepath.Ext(shard.Name))+".rows.npy"])
		_, err := npy.ReadHeader(file)
		if _, readErr := file.Read(view.Bytes(rows)); err != nil || readErr != nil {
			t.Fatal(err, readErr)
		}
		got = append(got, rows...)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s: got the rows %v, want %v", folder, got, want)
	}
	return unknown
}

func TestBothSidesHaveTheRowsOfTheWordsThatAreTrainedOn(t *testing.T) {
	t.Parallel()
	o := trainingJob(t, dataset.DocBin)
	folder := convert(t, o, o.Inputs...)
	if train, dev := checkRows(t, filepath.Join(folder, dataset.Train)), checkRows(t, filepath.Join(folder, dataset.Dev)); train != 0 || dev == 0 {
		t.Errorf("%d tokens are unknown in train, and %d in dev", train, dev)
	}
	if files := tree(t, folder); files["train/vocabulary.jsonl"] != files["dev/vocabulary.jsonl"] || !strings.HasPrefix(files["dev/vocabulary.jsonl"], "\".\"\n\"Quill\"\n") {
		t.Errorf("dev has the words %.100q", files["dev/vocabulary.jsonl"])
	}
}

func TestVersion1TrainingSetOpens(t *testing.T) {
	const golden = "../testdata/golden/v1-training"
	d, err := dataset.Open(t.Context(), golden)
	if err != nil {
		t.Fatal(err)
	}
	if faults, m := d.Verify(t.Context()), d.Manifest(); len(faults) > 0 || len(m.Parts) != 2 || m.Labels.Cats["travel"] != 4 {
		t.Errorf("%v in %+v", faults, m)
	}
	checkRows(t, filepath.Join(golden, dataset.Dev))
	o := pipeline.Options{Holdout: 0.25, Shuffle: true, Seed: 3, MaxTokens: 12, Input: input.Options{CatsKey: "label", EntsKey: "spans"}}
	if got, want := printAs(t, "jsonl", convert(t, o, "../testdata/labelled.jsonl")), printAs(t, "jsonl", golden); got != want {
		t.Errorf("the same seed now gives\n%s\nand gave\n%s", got, want)
	}
}
