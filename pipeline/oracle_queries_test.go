//go:build oracle

package pipeline_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/testing/oracle"
	"github.com/corpuspack/corpuspack/internal/wordcount"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/transforms"
)

func TestOracleNGrams(t *testing.T) {
	t.Parallel()
	folder := convert(t, pipeline.Options{ShardSize: 500_000}, oracle.Data(t, "bench/web.jsonl.zst"), oracle.Data(t, "languages"))
	d, err := dataset.Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	for n, attr := range map[int]string{2: "ORTH", 4: "LOWER"} {
		var want []wordcount.NGram
		oracle.Ask(t, &want, "queries.py", "ngrams", folder, strconv.Itoa(n), attr)
		batches, i := d.Batches(t.Context()), 0
		if attr == "LOWER" {
			batches = wordcount.Lower(batches)
		}
		for got, err := range wordcount.NGrams(t.Context(), batches, n, math.MaxInt64) {
			if err != nil || i == len(want) {
				t.Fatalf("after %d of %d n-grams: %v, %v", i, len(want), got, err)
			}
			if w := want[i]; !slices.Equal(got.Words, w.Words) || got.Count != w.Count || got.Documents != w.Documents || math.Abs(got.PMI-w.PMI) > 1e-9 {
				t.Fatalf("n-gram %d is %#v, want %#v", i, got, w)
			}
			i++
		}
		if t.Logf("%d %d-grams of %s are equal", i, n, attr); i == 0 || i != len(want) {
			t.Errorf("want %d", len(want))
		}
	}
}

func TestOracleNearestDocuments(t *testing.T) {
	t.Parallel()
	o := pipeline.Options{ShardSize: 5_000_000, Vectors: transforms.VectorOptions{Path: oracle.Model(t, "en_core_web_md")}}
	folder := convert(t, o, oracle.Data(t, "bench/newswire.jsonl.zst"))
	d, err := dataset.Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	vectors, err := d.OpenVectors(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var want [][]int64
	oracle.Ask(t, &want, "queries.py", "nearest", folder, "0", "4000", "8000")
	for i, index := range []int64{0, 4000, 8000} {
		query, err := vectors.At(index)
		if err != nil {
			t.Fatal(err)
		}
		for _, n := range []int{10, math.MaxInt} {
			got, err := vectors.Nearest(t.Context(), query, n)
			hasIndex := func(neighbor dataset.Neighbor, index int64) bool { return neighbor.Index == index }
			if err != nil || !slices.EqualFunc(got, want[i][:min(n, len(want[i]))], hasIndex) {
				t.Errorf("the %d documents nearest to %d are not NumPy's; error: %v", len(got), index, err)
			}
		}
	}
}
