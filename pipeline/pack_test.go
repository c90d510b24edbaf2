package pipeline_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/pipeline"
)

const goldenPacks = "../testdata/golden/v1-pack"

func sameDoc(a, b document.Doc) bool {
	return a.Record() == b.Record() && maps.Equal(maps.Collect(a.Tokens()), maps.Collect(b.Tokens()))
}

func TestSampleCorpusAsPacks(t *testing.T) {
	o := pipeline.Options{Inputs: []string{sampleCorpus}, Output: t.TempDir(), Format: dataset.Pack}
	m := mustRun(t, o).Manifest
	checkGolden(t, o.Output)
	names := slices.Sorted(maps.Keys(contents(t, o.Output)))
	if m.Format != "pack" || m.Fingerprints["codebook"] == "" || !slices.Equal(names, []string{"codebook", "manifest.json", "part-00000000-00000.pack"}) {
		t.Errorf("the folder holds %v, and its manifest is %+v", names, m)
	}
}

func TestPacksOfEachVersionOpen(t *testing.T) {
	for _, folder := range []string{goldenPacks, "../testdata/golden/v2-pack"} {
		checkGolden(t, folder)
		if !slices.EqualFunc(readAll(t, folder), readAll(t, goldenFolder), sameDoc) {
			t.Errorf("the norms of %s are not those of the DocBins", folder)
		}
	}
}

func TestAPackHasTheVersionOfItsCodebook(t *testing.T) {
	want := readAll(t, goldenPacks)
	converted := convert(t, pipeline.Options{Format: dataset.Pack}, goldenPacks)
	for _, c := range []struct {
		name, folder    string
		version, copies int
	}{
		{"converted", converted, 2, 1},
		{"under an old codebook", convert(t, pipeline.Options{Format: dataset.Pack, Codebook: filepath.Join(goldenPacks, "codebook")}, converted), 1, 1},
		{"merged", mustMerge(t, "old", 1e6, goldenPacks), 1, 1},
		{"merged with new ones", mustMerge(t, "both", 1e6, goldenPacks, converted), 2, 2},
	} {
		for name, content := range contents(t, c.folder) {
			if name != "manifest.json" && int(content[4]) != c.version {
				t.Errorf("%s: %s has version %d", c.name, name, content[4])
			}
		}
		if !slices.EqualFunc(readAll(t, c.folder), slices.Repeat(want, c.copies), sameDoc) {
			t.Errorf("%s: the documents differ", c.name)
		}
	}
}

func TestACodebookThatFitsBadlyIsNamed(t *testing.T) {
	inputs, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	write := func(name, word string) []string {
		var text strings.Builder
		for i := range 60_000 {
			fmt.Fprintf(&text, word+"%c", random.IntN(1<<random.IntN(10)), " \n"[i%200/199])
		}
		return []string{writeFile(t, inputs, name, text.String())}
	}
	warns := func(o pipeline.Options) bool {
		o.Format, o.Input.DocPer = dataset.Pack, "line"
		return strings.Contains(fmt.Sprint(mustRun(t, o).Warnings), "the codebook fits this text badly")
	}
	folder := t.TempDir()
	if warns(pipeline.Options{Inputs: write("first.txt", "w%d"), Output: folder}) {
		t.Error("a job warns of its own codebook")
	}
	for name, word := range map[string]string{"alike.txt": "w%d", "unlike.txt": "слово%d"} {
		given := warns(pipeline.Options{Inputs: write(name, word), Output: t.TempDir(), Codebook: dataset.CodebookPath(folder)})
		appended := warns(pipeline.Options{Inputs: write(name, word), Output: folder, Append: true})
		if want := name == "unlike.txt"; given != want || appended != want {
			t.Errorf("%s: a job warns: %v; an append: %v", name, given, appended)
		}
	}
}

func TestSamePacksForAnyWorkers(t *testing.T) {
	o, _ := mixedJob(t)
	o.Format = dataset.Pack
	checkSameBytes(t, pipeline.Direct, o)
}

func TestConvertingKeepsTheDocuments(t *testing.T) {
	o, _ := mixedJob(t)
	o.Output = t.TempDir()
	mustRun(t, o)
	want, from := readAll(t, o.Output), o.Output
	for _, step := range []pipeline.Options{
		{Format: dataset.Pack},
		{Format: dataset.Pack, Codebook: filepath.Join(goldenPacks, "codebook"), ShardSize: 20_000},
		{Format: dataset.DocBin},
	} {
		step.Inputs, step.Output = []string{from}, t.TempDir()
		for _, shard := range mustRun(t, step).Manifest.Shards {
			if step.ShardSize > 0 && shard.TextBytes > step.ShardSize {
				t.Errorf("%s holds %d bytes of text", shard.Name, shard.TextBytes)
			}
		}
		if from = step.Output; !slices.EqualFunc(readAll(t, from), want, sameDoc) {
			t.Fatalf("the documents changed in %+v", step)
		}
	}
}

func TestGetAndFindFromManyGoroutines(t *testing.T) {
	for _, folder := range []string{goldenFolder, goldenPacks} {
		want := readAll(t, folder)
		d, err := dataset.Open(t.Context(), folder)
		if err != nil {
			t.Fatal(err)
		}
		var readers sync.WaitGroup
		got := make([]document.Doc, len(want))
		for n := range want {
			readers.Go(func() {
				found, findErr := d.Find(t.Context(), want[n].ID())
				doc, err := d.Get(t.Context(), int64(n))
				if got[n] = doc; findErr != nil || err != nil || len(found) != 1 || !sameDoc(found[0], want[n]) {
					t.Errorf("%s, document %d: %v, %v", folder, n, findErr, err)
				}
			})
		}
		readers.Wait()
		if err := d.Close(); err != nil || !t.Failed() && !slices.EqualFunc(got, want, sameDoc) {
			t.Errorf("%s: after Close, which gave %v, the documents differ", folder, err)
		}
	}
}
