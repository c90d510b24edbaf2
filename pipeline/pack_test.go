package pipeline_test

import (
	"maps"
	"path/filepath"
	"slices"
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

func TestVersion1PacksOpen(t *testing.T) {
	checkGolden(t, goldenPacks)
	if !slices.EqualFunc(readAll(t, goldenPacks), readAll(t, goldenFolder), sameDoc) {
		t.Error("their norms are not those of the DocBins")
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
