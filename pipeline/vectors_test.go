package pipeline_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/npy"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/transforms"
	"github.com/corpuspack/corpuspack/vectors"
)

const sampleTable = "../testdata/vectors.txt"

var withTokenRows = transforms.VectorOptions{Path: sampleTable, AttachOptions: vectors.AttachOptions{TokenRows: true}}

func readArray[T any](t *testing.T, path string, want npy.Header) []T {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	file := bytes.NewBuffer(data)
	if h, err := npy.ReadHeader(file); err != nil || h != want {
		t.Fatalf("%s has the header %+v, %v; want %+v", path, h, err, want)
	}
	return view.As[T](file.Bytes())
}

// checkVectors works out from a folder's documents what must lie beside each shard.
func checkVectors(t *testing.T, folder string) {
	t.Helper()
	table, err := vectors.Open(sampleTable, vectors.Options{})
	if err != nil {
		t.Fatal(err)
	}
	m, err := dataset.ReadManifest(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	unknown, width := table.Shape()
	if v := m.Vectors; *v.UnknownRow != unknown || *v.PaddingRow != unknown+1 || v.Width != width {
		t.Errorf("the manifest says %+v", v)
	}
	for _, shard := range m.Shards {
		var means []float32
		var rows []int32
		offsets, ids := []int64{0}, ""
		for _, doc := range readAll(t, filepath.Join(folder, shard.Name)) {
			sum := make([]float32, width)
			for _, token := range doc.Tokens() {
				row, known := table.Row(token.Text)
				if !known {
					row = unknown
				}
				rows = append(rows, int32(row))
				for i, value := range table.Get(token.Text) {
					sum[i] += value
				}
			}
			for _, value := range sum {
				means = append(means, value/float32(max(doc.Len(), 1)))
			}
			id, _ := json.Marshal(doc.ID())
			offsets, ids = append(offsets, int64(len(rows))), ids+string(id)+"\n"
		}
		stem := filepath.Join(folder, strings.TrimSuffix(shard.Name, filepath.Ext(shard.Name)))
		storedIDs, _ := os.ReadFile(stem + ".ids.jsonl")
		if string(storedIDs) != ids ||
			!slices.Equal(readArray[float32](t, stem+".vectors.npy", npy.Header{Type: npy.Float32, Rows: shard.Documents, Width: int64(width)}), means) ||
			!slices.Equal(readArray[int32](t, stem+".rows.npy", npy.Header{Type: npy.Int32, Rows: shard.Tokens}), rows) ||
			!slices.Equal(readArray[int64](t, stem+".offsets.npy", npy.Header{Type: npy.Int64, Rows: shard.Documents + 1}), offsets) {
			t.Errorf("the files beside %s are not those of its documents", shard.Name)
		}
	}
}

func TestSampleCorpusWithVectors(t *testing.T) {
	for _, format := range []string{dataset.DocBin, dataset.Pack} {
		o := pipeline.Options{Inputs: []string{sampleCorpus}, Output: t.TempDir(), Format: format, ShardSize: 1000, Vectors: withTokenRows}
		result := mustRun(t, o)
		checkGolden(t, o.Output)
		checkVectors(t, o.Output)
		if c := result.Manifest.Vectors.Coverage; c.Tokens != 395 || c.KnownTokens != 267 || c.Types != 237 || c.KnownTypes != 120 || len(result.Warnings) > 0 {
			t.Errorf("the coverage is %+v, with the warnings %q", c, result.Warnings)
		}
		if names := slices.Sorted(maps.Keys(contents(t, o.Output))); strings.HasPrefix(names[0], ".") {
			t.Errorf("the folder still holds %s", names[0])
		}
	}
}

func TestVersion1VectorsOpen(t *testing.T) { checkVectors(t, "../testdata/golden/v1-vectors") }

func TestSameVectorsForAnyWorkers(t *testing.T) {
	o, _ := mixedJob(t)
	o.Vectors, o.ShardSize = withTokenRows, 200_000
	checkSameBytes(t, pipeline.Direct, o)
}

func TestVectorsOfShortDocumentsCloseAShardEarly(t *testing.T) {
	folder := t.TempDir()
	o := pipeline.Options{
		Inputs: []string{writeFile(t, folder, "a.txt", strings.Repeat("a\n", 10_000))}, Input: input.Options{DocPer: input.PerLine}, Output: t.TempDir(),
		Vectors: transforms.VectorOptions{Path: writeFile(t, folder, "table", "a"+strings.Repeat(" 1", 100)+"\n")}, ShardSize: 1_000_000,
	}
	if m := mustRun(t, o).Manifest; len(m.Shards) < 2 || m.Documents != 10_000 {
		t.Errorf("4 MB of vectors are in %d shards", len(m.Shards))
	}
}

func TestLowCoverageNamesItsCause(t *testing.T) {
	many := func(format string) (rows string) {
		for i := range 6000 {
			rows += fmt.Sprintf(format+" 1\n", i)
		}
		return rows
	}
	for _, c := range []struct {
		table   string
		maxRows int
		want    string
	}{
		{"river 1\n", 0, "25.0% of the tokens; many are there only in lower case, so pass --vectors-fallback lower, which would make that 75.0%"},
		{"a 1\nriver 1\n", 1, "--max-rows keeps only 1"},
		{"caf\xe9 1\n", 0, "not UTF-8"},
		{"a 1\n", 0, "only 1 keys"},
		{many("word%d_NOUN"), 0, `such as "word100_NOUN"`},
	} {
		folder := t.TempDir()
		o := pipeline.Options{Inputs: []string{writeFile(t, folder, "a.txt", "River RIVER river zzqx")}, Output: t.TempDir()}
		o.Vectors.Path, o.Vectors.MaxRows = writeFile(t, folder, "table", c.table), c.maxRows
		if warnings := mustRun(t, o).Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], c.want) {
			t.Errorf("got %q, want %q", warnings, c.want)
		}
	}
}
