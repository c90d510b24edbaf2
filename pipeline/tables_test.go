package pipeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/export"
	"github.com/corpuspack/corpuspack/internal/testing/doctest"
	"github.com/corpuspack/corpuspack/pipeline"
)

var tableFormats = []string{"jsonl", "parquet"}

const labelledSample = "../testdata/labelled.jsonl"

var sampleLabels = input.Options{CatsKey: "label", EntsKey: "spans"}

func forEachTable(t *testing.T, test func(t *testing.T, format string)) {
	t.Helper()
	for _, format := range tableFormats {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			test(t, format)
		})
	}
}

// printLabelled returns what cat --as jsonl --with-labels prints.
func printLabelled(t *testing.T, path string) string {
	t.Helper()
	var printed []byte
	form := export.NewForm("jsonl", &export.TokenDetails{Labels: true})
	for _, doc := range readAll(t, path) {
		line, err := form(printed, doc)
		if err != nil {
			t.Fatal(err)
		}
		printed = append(line, '\n')
	}
	return string(printed)
}

// checkSameDocuments compares all that two datasets' documents have.
func checkSameDocuments(t *testing.T, got, want string) {
	t.Helper()
	describe := func(path string) (all []string) {
		for _, doc := range readAll(t, path) {
			all = append(all, doctest.Describe(doc))
		}
		return all
	}
	if got, want := describe(got), describe(want); !slices.Equal(got, want) || len(want) == 0 {
		t.Errorf("got\n%.3000s\nwant\n%.3000s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func checkSameLabelled(t *testing.T, got, want string) {
	t.Helper()
	if got, want := printLabelled(t, got), printLabelled(t, want); got != want || want == "" {
		t.Errorf("got\n%.3000s\nwant\n%.3000s", got, want)
	}
}

func checkVerifies(t *testing.T, path string) {
	t.Helper()
	d, err := dataset.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	if faults := d.Verify(t.Context()); len(faults) > 0 {
		t.Error(faults)
	}
}

func TestPrintedLabelsAreReadBack(t *testing.T) {
	readBack := func(path string) string {
		printed := writeFile(t, t.TempDir(), "printed.jsonl", printLabelled(t, path))
		return convert(t, pipeline.Options{Input: input.Options{Format: input.Labelled}}, printed)
	}
	labelled := convert(t, pipeline.Options{Input: sampleLabels}, labelledSample)
	checkSameDocuments(t, readBack(labelled), labelled)

	// These have span groups, and tokens that are not the tokenizer's.
	for _, path := range []string{spaCysFile, convert(t, pipeline.Options{}, sampleTreebank)} {
		checkSameLabelled(t, readBack(path), path)
	}
	again := readAll(t, readBack(spaCysFile))
	for i, doc := range readAll(t, spaCysFile) {
		for g, group := range doc.Extras().SpanGroups {
			if got := again[i].Extras().SpanGroups[g].Spans; !slices.Equal(got, group.Spans) {
				t.Errorf("got %+v, want %+v", got, group.Spans)
			}
		}
	}
}

func TestTablesHaveTheSameBytesForAnyWorkers(t *testing.T) {
	forEachTable(t, func(t *testing.T, format string) {
		o, _ := mixedJob(t)
		o.Format = format
		checkSameBytes(t, pipeline.Direct, o)
	})
}

func TestTablesResumeAfterAnyFileOperationFails(t *testing.T) {
	forEachTable(t, func(t *testing.T, format string) {
		o := smallJob(t, format)
		o.ShardSize = 4000
		checkEveryFailure(t, o, t.TempDir, func(string) {})
	})
}

func TestTablesAreInputAndKeepTheirLabels(t *testing.T) {
	forEachTable(t, func(t *testing.T, format string) {
		want := convert(t, pipeline.Options{Input: sampleLabels}, labelledSample)
		for _, attrs := range []string{"", "NORM,ENT_IOB,ENT_TYPE"} {
			table := convert(t, pipeline.Options{Format: format, Attrs: attrs, Input: sampleLabels, ShardSize: 1000}, labelledSample)
			checkVerifies(t, table)
			checkSameLabelled(t, table, want)
			checkSameDocuments(t, convert(t, pipeline.Options{}, table), want)
			checkSameDocuments(t, convert(t, pipeline.Options{Format: dataset.Pack}, filepath.Join(table, "part-*")), want)
			checkSameDocuments(t, convert(t, pipeline.Options{Input: input.Options{CatsKey: "label"}}, table), want)
			for _, other := range tableFormats {
				checkSameLabelled(t, convert(t, pipeline.Options{Format: other}, table), want)
			}
		}
	})
}

func TestTablesKeepEveryAttribute(t *testing.T) {
	forEachTable(t, func(t *testing.T, format string) {
		want := convert(t, pipeline.Options{}, sampleTreebank)
		table := convert(t, pipeline.Options{Format: format, Attrs: document.AllAttrs.String()}, sampleTreebank)
		checkSameDocuments(t, table, want)
		checkSameDocuments(t, mustMerge(t, "all.spacy", 0, table), want)
		checkSameLabelled(t, convert(t, pipeline.Options{Format: format}, spaCysFile), spaCysFile)
	})
}

func TestTablesHaveLabelColumnsOnlyForLabels(t *testing.T) {
	for name, c := range map[string]struct{ input, attrs, want string }{
		"text":             {sampleCorpus, "", "<nil>"},
		"plain DocBins":    {goldenFolder, "", "<nil>"},
		"a treebank":       {sampleTreebank, "", "[ents]"},
		"spaCy's DocBin":   {spaCysFile, "", "[cats ents spans]"},
		"without entities": {spaCysFile, "LEMMA", "[cats spans]"},
	} {
		m := mustRun(t, pipeline.Options{Inputs: []string{c.input}, Output: t.TempDir(), Format: "parquet", Attrs: c.attrs}).Manifest
		if got := fmt.Sprint(m.Options["label-columns"]); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestTablesAppendWithTheirColumns(t *testing.T) {
	forEachTable(t, func(t *testing.T, format string) {
		o := pipeline.Options{Format: format, Append: true}
		o.Output = convert(t, o, spaCysFile)
		_, checkPins := pinShards(t, o.Output)
		o.Inputs = []string{spaCysFile, sampleCorpus}
		mustRun(t, o)
		if !mustRun(t, o).AlreadyDone {
			t.Error("the files were added again")
		}
		checkPins()
		checkVerifies(t, o.Output)
		checkSameLabelled(t, o.Output, convert(t, pipeline.Options{Format: format}, o.Inputs...))
		// A merge copies a shard only if it has the columns of all.
		merged, err := dataset.Merge(t.Context(), dataset.MergeOptions{Inputs: []string{o.Output}, Output: t.TempDir()})
		if err != nil || merged.Copied != 2 {
			t.Errorf("got %+v, %v", merged, err)
		}

		o.Output = convert(t, o, sampleCorpus)
		if _, err := pipeline.Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), "no column") {
			t.Errorf("got %v", err)
		}
	})
}

func TestTablesMerge(t *testing.T) {
	forEachTable(t, func(t *testing.T, format string) {
		plain := convert(t, pipeline.Options{Format: format, ShardSize: 1000}, sampleCorpus)
		labelled := convert(t, pipeline.Options{Format: format, Input: sampleLabels}, labelledSample)
		want := printLabelled(t, plain) + printLabelled(t, labelled)
		for _, size := range []int64{1000, 0} {
			merged := mustMerge(t, "all", size, plain, labelled)
			checkVerifies(t, merged)
			if got := printLabelled(t, merged); got != want {
				t.Errorf("got\n%s", got)
			}
		}
		inOne := convert(t, pipeline.Options{Format: format, ShardSize: 1000, Merge: true}, sampleCorpus)
		checkSameDocuments(t, inOne, plain)

		converted := t.TempDir()
		if _, err := dataset.Merge(t.Context(), dataset.MergeOptions{Inputs: []string{spaCysFile}, Output: converted, Format: format}); err != nil {
			t.Fatal(err)
		}
		checkSameLabelled(t, converted, spaCysFile)
	})
}

func TestTablesGoWithTheStepsForTraining(t *testing.T) {
	forEachTable(t, func(t *testing.T, format string) {
		o := pipeline.Options{Input: sampleLabels, Holdout: 0.25, Shuffle: true, Seed: 3, MaxTokens: 12}
		o.Vectors.Path = "../testdata/vectors.txt"
		want := convert(t, o, labelledSample)
		o.Format = format
		got := convert(t, o, labelledSample)
		checkVerifies(t, got)
		for _, side := range []string{dataset.Train, dataset.Dev} {
			checkSameLabelled(t, filepath.Join(got, side), filepath.Join(want, side))
			for _, name := range []string{"part-00000000-00000.vectors.npy", "part-00000000-00000.ids.jsonl"} {
				if file := contents(t, filepath.Join(got, side))[name]; file == "" || file != contents(t, filepath.Join(want, side))[name] {
					t.Errorf("%s/%s differs from that beside a DocBin", side, name)
				}
			}
		}

		// Each step alone, on a table whose labels are not in its metadata.
		table := convert(t, pipeline.Options{Format: format}, spaCysFile, labelledSample)
		sortedLines := func(path string) []string { return slices.Sorted(strings.Lines(printLabelled(t, path))) }
		for _, o := range []pipeline.Options{{Format: format, Holdout: 0.5}, {Format: format, Shuffle: true}} {
			reordered := convert(t, o, table)
			if !slices.Equal(sortedLines(reordered), sortedLines(table)) || printLabelled(t, reordered) == printLabelled(t, table) {
				t.Errorf("got\n%s", printLabelled(t, reordered))
			}
		}
	})
}

func TestAShuffleKeepsATablesMetadataAndAttributes(t *testing.T) {
	const line = `{"id": "a", "text": "One. Two.", "x": 1.10, "y": 123456789012345678901234567890, "z": 1e2}` + "\n"
	forEachTable(t, func(t *testing.T, format string) {
		path := writeFile(t, t.TempDir(), "in.jsonl", line)
		if got := printAs(t, "jsonl", convert(t, pipeline.Options{Format: format, Shuffle: true}, path)); got != line {
			t.Errorf("got %s", got)
		}
		o := pipeline.Options{Format: format, Attrs: "SENT_START", Sentences: true}
		want := convert(t, o, path)
		o.Shuffle = true
		checkSameDocuments(t, convert(t, o, path), want)
		checkVerifies(t, convert(t, o, spaCysFile))
	})
}

// The golden folders are never written again: every later build has to open them, and append to them.
func TestGoldenTablesOpenAndTakeAnAppend(t *testing.T) {
	forEachTable(t, func(t *testing.T, format string) {
		golden := "../testdata/golden/v1-" + format
		checkVerifies(t, golden)
		if got, want := printAs(t, "jsonl", golden), printAs(t, "jsonl", goldenFolder); got != want {
			t.Errorf("got\n%s", got)
		}
		annotated := golden + "-annotated"
		checkVerifies(t, annotated)
		checkSameLabelled(t, annotated, "../testdata/golden/v1-annotated.pack")
		if got, want := printAs(t, "conllu", annotated), printAs(t, "conllu", "../testdata/golden/v1-annotated.pack"); got != want {
			t.Errorf("got\n%s", got)
		}

		for folder, attrs := range map[string]string{golden: "", annotated: document.AllAttrs.String()} {
			o := pipeline.Options{Inputs: []string{labelledSample}, Output: t.TempDir(), Format: format, Attrs: attrs, Append: true}
			if err := os.CopyFS(o.Output, os.DirFS(folder)); err != nil {
				t.Fatal(err)
			}
			mustRun(t, o)
			checkVerifies(t, o.Output)
			if got, want := printLabelled(t, o.Output), printLabelled(t, folder)+printLabelled(t, convert(t, pipeline.Options{}, labelledSample)); got != want {
				t.Errorf("got\n%s", got)
			}
		}
	})
}
