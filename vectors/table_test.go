package vectors_test

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"testing"

	"github.com/corpuspack/corpuspack/vectors"
	"github.com/corpuspack/corpuspack/vocab"
)

func TestTable(t *testing.T) {
	table, err := vectors.New([]string{"cat", "X"}, [][]float32{{1, 2}, {3, 4}})
	must(t, err, table.Link("kitten", 0), table.SetByID(vocab.ID("kitten"), []float32{5, 6}), table.SetByID(vocab.ID("dog"), []float32{7, 8}))
	if got := show(table); got != `"cat"[5 6] "X"[3 4] "kitten"[5 6] ""[7 8]` {
		t.Error(got)
	}
	must(t, table.Set("dog", []float32{8, 7}))
	if rows, width := table.Shape(); rows != 3 || width != 2 || !slices.Equal(keysOf(table), []string{"cat", "X", "kitten", "dog"}) || table.Len() != 4 {
		t.Errorf("%d by %d, with %q", rows, width, keysOf(table))
	}
	if row, found := table.RowByID(101); row != 1 || !found {
		t.Error("a symbol is not found under its number")
	}
	if _, found := table.Row("Cat"); found || !slices.Equal(table.Get("Cat"), []float32{0, 0}) {
		t.Error("an unknown word has a row or a vector")
	}
	must(t, table.SetUnknown([]float32{9, 9}))
	if got := table.GetAll([]string{"dog", "?", "cat"}); !slices.Equal(got, []float32{8, 7, 9, 9, 5, 6}) || table.GetByID(12345)[0] != 9 {
		t.Error(got)
	}
	wantError(t, table.Set("cat", []float32{1}), "1 dimensions")
	wantError(t, table.SetUnknown(nil), "0 dimensions")
	wantError(t, table.Link("x", 3), "no row 3")
}

func TestConstructorsRefuse(t *testing.T) {
	refusal := func(_ *vectors.Table, err error) error { return err }
	wantError(t, refusal(vectors.New([]string{"a", "b", "a"}, [][]float32{{1}, {2}, {3}})), `keys 0 and 2 are both "a"`)
	wantError(t, refusal(vectors.New([]string{"a", "b"}, [][]float32{{1}})), "2 keys and 1 rows")
	wantError(t, refusal(vectors.New([]string{"a", "b"}, [][]float32{{1}, {2, 3}})), `key 1, "b"`)
	wantError(t, refusal(vectors.Zeros([]string{"a", "a"}, 3)), "both")
	for _, width := range []int{-1, 0, vectors.MaxWidth + 1} {
		wantError(t, refusal(vectors.Zeros(nil, width)), "from 1 to 10000")
	}
}

func TestChangingAMappedTableLeavesItsFile(t *testing.T) {
	path := save(t, mustRead(t, "cat 1 2\n"), vectors.Native)
	table := mustOpen(t, path)
	before := table.Fingerprint()
	must(t, table.Set("cat", []float32{3, 4}), table.Set("dog", []float32{5, 6}))
	if got := show(table) + " " + show(mustOpen(t, path)); got != `"cat"[3 4] "dog"[5 6] "cat"[1 2]` || table.Fingerprint() == before {
		t.Error(got)
	}
}

func TestCut(t *testing.T) {
	table := mustRead(t, "the 1 1\nriver 2 2\nsea 3 3\nSea 4 4\n")
	must(t, table.Link("stream", 1), table.Link("brook", 1), table.SetUnknown([]float32{9, 9}))
	words := slices.Values([]string{"Sea", "stream", "zzqx", "The", "river", "Sea"})
	for lower, want := range map[bool]string{false: `"river"[2 2] "Sea"[4 4] "stream"[2 2]`, true: `"the"[1 1] "river"[2 2] "Sea"[4 4] "stream"[2 2]`} {
		cut, err := table.Cut(words, lower)
		must(t, err)
		if rows, _ := cut.Shape(); show(cut) != want || rows != cut.Len()-1 || cut.Unknown()[0] != 9 {
			t.Errorf("got %s in %d rows, want %s", show(cut), rows, want)
		}
	}
	floret := mustRead(t, floretText)
	cut, err := floret.Cut(words, false)
	if must(t, err); cut.Len() != 5 || cut.SubwordRows() != 0 || !slices.Equal(cut.Get("zzqx"), floret.Get("zzqx")) {
		t.Error(show(cut))
	}
}

func TestMostSimilarIsASortByCosine(t *testing.T) {
	const rows = 3000 // several blocks
	table := randomTable(t, rows, 101)
	queries := [][]float32{table.At(7), table.At(2999), randomTable(t, 1, 101).At(0)}
	for _, n := range []int{1, 10, rows + 1} {
		found, err := table.MostSimilar(n, queries...)
		must(t, err)
		for q, query := range queries {
			var want []float64
			for row := range rows {
				want = append(want, cosine(query, table.At(row)))
			}
			sort.Sort(sort.Reverse(sort.Float64Slice(want)))
			if !slices.EqualFunc(found[q], want[:min(n, rows)], func(got vectors.Neighbor, score float64) bool {
				return math.Abs(float64(got.Score)-score) < 1e-6 && math.Abs(cosine(query, table.Get(got.Key.Text))-score) < 1e-6
			}) {
				t.Errorf("query %d, %d neighbours: %v", q, n, found[q][:1])
			}
		}
	}
}

func TestSimilarTo(t *testing.T) {
	table := mustRead(t, "east 1 0\nnone 0 0\nbroken nan 1\nwest -1 0\nfar-east 8 0\nalso-east 2 0\n")
	must(t, table.Link("orient", 4))
	neighbors := func() (all []string) {
		found, err := table.SimilarTo("east", 10)
		must(t, err)
		for _, n := range found {
			all = append(all, fmt.Sprint(n.Key.Text, " ", n.Score))
		}
		return all
	}
	if got := neighbors(); !slices.Equal(got, []string{"far-east 1", "also-east 1", "none 0", "west -1"}) {
		t.Error(got)
	}
	if must(t, table.Set("none", []float32{4, 0})); neighbors()[0] != "none 1" {
		t.Error("a change went unseen:", neighbors())
	}
	_, err := table.SimilarTo("East", 1)
	wantError(t, err, `try "east"`)
	_, err = table.MostSimilar(1, []float32{1})
	wantError(t, err, "query 0", "1 dimensions")
	_, err = mustRead(t, floretText).SimilarTo("east", 1)
	wantError(t, err, "--only-corpus")
}
